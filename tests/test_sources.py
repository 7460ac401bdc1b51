"""Files as their sources give them: the right value, or the true cause and a remedy that works."""

import numpy as np
import pandas as pd
import processing
import pytest
from qgis.core import QgsRasterLayer, QgsVectorLayer

from tests.support.frames import Log, run, squares, to_frame, to_layer
from tests.support.helpers import close, forms_parameters, output, refused, water
from tools.headless import sample_parameters, thai_parameters

BANDS = [*(f"{age}-{age + 4}" for age in range(0, 85, 5)), "85+"]
WIDE = dict.fromkeys(("POP_AGE", "POP_COUNT"))


@pytest.fixture
def sources(data):
    return lambda name: str(data / "sources" / name)


@pytest.fixture
def on_forms(data):
    return lambda algorithm, **given: output(algorithm, **forms_parameters(data) | given)


@pytest.fixture
def check(data, on_forms):
    expected = pd.read_csv(data / "forms/expected.csv")
    return lambda fields=("cases", "asr", "asr_m", "asr_f"), **parameters: close(
        on_forms("asr", **parameters)[list(fields)], expected[list(fields)]
    )


def test_stata(check, sources):
    check(CASES=sources("cases/cases.dta"))


def test_two_digit_years(check, sources):
    names = {"CASE_AREA": "ADDR", "CASE_DATE": "INCID", "CASE_SITE": "TOP"}
    check(CASES=sources("cases/canreg_short_years.csv"), **names)


def test_place_names(check, sources):
    files = {"INPUT": "districts.geojson", "CASES": "cases.csv", "POPULATION": "population.csv"}
    check(AREA_FIELD="ADM3_TH", **{key: sources(f"names/{name}") for key, name in files.items()})


def test_a_tag_row(check, sources):
    path = sources("population/hxl_tags.csv")
    ages = list(pd.read_csv(path))[2:]
    check(POPULATION=path, POP_AREA="ADM3_PCODE", POP_SEX=None, POP_COLUMNS=ages, **WIDE)


def test_eurostat(check, sources):
    names = {"POP_AREA": "geo", "POP_YEAR": "TIME_PERIOD", "POP_COUNT": "OBS_VALUE"}
    check(POPULATION=sources("population/eurostat.csv"), **names)


def test_tabnet(check, sources):
    path = sources("population/tabnet.csv")
    ages = list(pd.read_csv(path, sep=";", skiprows=3, encoding="cp1252"))[1:]  # with the total
    unset = WIDE | dict.fromkeys(("POP_SEX", "POP_YEAR"))
    given = {"POP_AREA": "Município", "POP_COLUMNS": ages, "PERSON_YEARS": True}
    check(("cases", "asr"), POPULATION=path, **given, **unset)


@pytest.mark.parametrize("how", ["file", "sheet", "layer", "opened"])
def test_a_formatted_workbook(check, sources, how):
    path = sources("population/formatted.xls")
    table = {
        "file": lambda: path,
        "sheet": lambda: f"{path}|layername=Persons",
        "layer": lambda: QgsVectorLayer(f"{path}|layername=Persons"),
        "opened": lambda: run("readtable", TABLE=path)["OUTPUT"],
    }[how]()
    check(POPULATION=table, POP_COLUMNS=BANDS, **WIDE)


def test_subtotals_marked_in_another_column(data, check, tmp_path):
    people = pd.read_csv(data / "forms/population.csv")
    levels = (["year", "code", "sex"], ["year", "code"], ["year"])
    sums = [people.groupby(keys, as_index=False)["population"].sum() for keys in levels]
    both = people.groupby(["year", "code", "age"], as_index=False)["population"].sum()
    parts = [people, *(part.assign(notes="Total") for part in sums), both.assign(sex="Both sexes")]
    pd.concat(parts).to_csv(tmp_path / "p.csv", index=False)
    check(POPULATION=str(tmp_path / "p.csv"))


def test_a_bad_count_is_mended_as_told(data, check, tmp_path):
    text = (data / "forms/population.csv").read_text()
    (tmp_path / "p.csv").write_text(text + "2012,400101,male,unknown,Suppressed\n")
    with refused("'Suppressed'", "0 for none"):
        check(POPULATION=str(tmp_path / "p.csv"))
    (tmp_path / "p.csv").write_text(text + "2012,400101,male,unknown,0\n")
    check(POPULATION=str(tmp_path / "p.csv"))


def test_opening_a_table_keeps_its_first_row(sources):
    table = output("readtable", TABLE=sources("tmd/rain.csv"))
    assert (len(table), table["เดือน/ปี"][0], list(table)[3]) == (48, "Jan-18", "วันที่ 1")
    assert len(output("readtable", TABLE=sources("dopa/5512cc40.txt"))) == 6


def test_a_dash_in_rain_is_asked_about(on_forms, sources):
    stations = sources("stations/dash_is_dry.csv")
    with refused("'-'", "no rain", "DASH"):
        on_forms("stationclimate", STATIONS=stations)
    close(on_forms("stationclimate", STATIONS=stations, DASH=1)["rain_mm"], [1250] * 3, 1e-3)
    close(on_forms("stationclimate", STATIONS=stations, DASH=2)["rain_mm"], [1739] * 3, 1e-3)


def test_ghcn(on_forms, sources):
    stations = sources("stations/ghcn_tenths.csv")
    with refused("PRCP", "tenths of mm", "RAIN_UNIT"):
        on_forms("stationclimate", STATIONS=stations)
    with refused("TAVG", "tenths of °C", "TEMP_UNIT"):
        on_forms("stationclimate", STATIONS=stations, RAIN_UNIT=1)
    result = on_forms("stationclimate", STATIONS=stations, RAIN_UNIT=1, TEMP_UNIT=1)
    close(result[["rain_mm", "temp_c"]], [[1264.5, 27]] * 3, 1e-4)


def test_year_and_month(on_forms, sources):
    result = on_forms("stationclimate", STATIONS=sources("stations/year_and_month.csv"))
    close(result["rain_mm"], [1250] * 3)


def test_the_sample_and_the_thai_normals_need_only_their_layers(data, sample):
    for chosen in (sample_parameters(sample), thai_parameters()):
        layers = {name: chosen[name] for name in ("INPUT", "STATIONS")}
        fields = {"RAIN_FIELD": "rain_mm", "TEMP_FIELD": "temp_c"} | chosen
        pd.testing.assert_frame_equal(
            output("stationclimate", **layers), output("stationclimate", **fields)
        )


@pytest.mark.parametrize("name", ["minus_99999.tif", "float_min_declared_rounded.tif"])
def test_fill_values(on_forms, sources, name):
    result = on_forms("elevation", RASTER=sources(f"rasters/{name}"))
    close(result["elev_mean"], [200] * 3)
    close(result["elev_cover"].min(), 0.9375)


@pytest.mark.parametrize("load", [str, QgsRasterLayer])
def test_a_zipped_srtm_tile(on_forms, sources, load):
    zipped = load(sources("rasters/N16E102.SRTMGL3.hgt.zip"))
    close(on_forms("elevation", RASTER=zipped)["elev_mean"], [100, np.nan, np.nan])
    result = on_forms("elevation", RASTER=sources("rasters/N16E104.tif"), TILES=[zipped])
    close(result["elev_mean"], [100, np.nan, 300], 1e-3)


def test_tiles(on_forms, sources):
    first, *others = (sources(f"rasters/N16E10{n}.tif") for n in (2, 3, 4))
    close(on_forms("elevation", RASTER=first, TILES=others)["elev_mean"], [100, 200, 300])


def test_every_layer_of_a_water_file_counts_under_any_prefix(on_forms, sources):
    result = on_forms("waterdistance", WATER=[sources("water/water.osm")], PREFIX="river")
    close(result["river_ctr"], [53.38, 53.38, 0], 0.002)
    assert "water_km" not in result


def test_a_file_with_several_district_layers_is_asked_about(tmp_path):
    path = str(tmp_path / "admin.gpkg")
    layers = [to_layer({}, squares(n), name=f"adm{n}") for n in (1, 3)]
    processing.run("native:package", {"LAYERS": layers, "OUTPUT": path})
    with refused("adm1, adm3", "|layername="):
        water(path)
    assert len(to_frame(water(f"{path}|layername=adm3"))) == 3


@pytest.mark.parametrize("field", ["a", "asr"])
def test_a_fill_value_in_a_predictor_or_target_is_null(train, small_study, field):
    def predicted(value, log=None):
        frame = small_study.copy()
        frame.loc[:2, field] = value
        return to_frame(train(frame, log, MODELS=[0])["PREDICTIONS"])["pred"]

    log = Log()
    close(predicted(-9999, log), predicted(np.nan))
    assert "3 values of -9999" in log
