"""cca:importtmd, on an invented table and on the Department's own."""

import re

import numpy as np
import pandas as pd
import pytest
import shapely

from tests.support.frames import Log, run, to_frame, to_layer
from tests.support.helpers import close, forms_parameters, output, refused


@pytest.fixture
def folder(data):
    return data / "sources/tmd"


@pytest.fixture
def edited(folder, tmp_path):
    def go(pattern, replacement):
        text = re.sub(pattern, replacement, (folder / "rain.csv").read_text("utf-8"))
        (tmp_path / "edited.csv").write_text(text, "utf-8")
        return str(tmp_path / "edited.csv")

    return go


def test_the_result_is_ready_to_interpolate(data, folder):
    files = {"FILES": [str(folder / "rain.csv")], "STATIONS": str(folder / "stations.csv")}
    layer = run("importtmd", **files)["OUTPUT"]
    (row,) = to_frame(layer, geometry=True).itertuples()
    assert (row.station, row.name) == ("999201", "สถานีสมมุติ จ.สมมุติ")
    assert row.geometry == shapely.Point(103.5, 16.5)
    result = output("stationclimate", **forms_parameters(data), STATIONS=layer)
    close(result["rain_mm"], [1250] * 3)


def test_the_real_tables_agree_with_their_own_monthly_figures(folder):
    files = [folder / f"real_{name}_north.csv" for name in ("rain", "temperature")]
    listed, log = to_layer({"station": [328201]}, ["Point(99.5 18.3)"], kind="Point"), Log()
    layer = run("importtmd", log, FILES=list(map(str, files)), STATIONS=listed)["OUTPUT"]
    result = to_frame(layer, geometry=True).set_index("station")
    close(result.loc["328201", "rain_mm"], 1159, 0, 0.5)
    assert list(result.index[result["geometry"].notna()]) == ["328201"]
    assert "19 stations are not in" in log
    assert np.isnan(result.loc["327301", "rain_mm"])  # Mae Jo has only dashes
    for file, field, months, tolerance in zip(files, ("rain_mm", "temp_c"), (12, 1), (0.5, 0.02)):
        rows = pd.read_csv(file, skiprows=5, header=None, thousands=",", na_values=["-", "T"])[:-4]
        theirs = rows[34].fillna(0).groupby(rows[1].str[:6]).mean().drop("327301") * months
        close(result.loc[theirs.index, field], theirs, 0, tolerance)


@pytest.mark.parametrize(("month", "rain"), [("Aug-19", 1250), (r"\w+-20", 1245)])
def test_dashes_for_a_wet_month_or_a_year_are_a_gap(edited, month, rain):
    """The four years have 1,265, 1,235, 1,265 and 1,235 mm."""
    path = edited(rf"({month}),.*", r"\1" + ",-" * 32)
    close(output("importtmd", FILES=[path])["rain_mm"], [rain], 1e-3)


def test_files_may_overlap_but_not_disagree(folder, edited):
    rain = str(folder / "rain.csv")
    close(output("importtmd", FILES=[rain, edited("Jan-18", "ม.ค.-61")])["rain_mm"], [1250], 1e-3)
    with refused("999201", "two values"):
        run("importtmd", FILES=[rain, edited("Jan-18,-", "Jan-18,5")])


@pytest.mark.parametrize(
    ("pattern", "replacement", "words"),
    [
        ("ปริมาณฝน", "อุณหภูมิสูงสุด", ["title", "mean temperature"]),
        (",30,31,", ",30,32,", ["days 1 to 31"]),
        ("Mar-18,-", "Mar-18,-3", ["row 3", "'-3'", "empty"]),
        ("999201-", "", ["not a station"]),
    ],
)
def test_refusals(edited, pattern, replacement, words):
    with refused(*words):
        run("importtmd", FILES=[edited(pattern, replacement)])


def test_a_list_with_other_codes_is_refused(data, folder):
    normals = str(data / "thailand/stations_normals_1991_2020.csv")
    with refused("wmo_id", "STATION_FIELD"):
        run("importtmd", FILES=[str(folder / "rain.csv")], STATIONS=normals)
