"""Outputs arrive whole and together, and harm nothing that was there."""

import resource
import signal
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd
import processing
import pytest
from osgeo import gdal, ogr
from qgis.core import (
    QgsApplication,
    QgsFillSymbol,
    QgsProcessingModelChildParameterSource,
    QgsProcessingOutputLayerDefinition,
    QgsVectorLayer,
)

from cca_incidence.cca_qgis_plugin.layers.write import staging
from tests.support.frames import Log, run, squares, to_frame, to_layer
from tests.support.helpers import close, forms_parameters, legend, output, refused, water
from tools.headless import sample_parameters, thai_parameters


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def tables(path):
    with ogr.Open(str(path)) as opened:
        return {layer.GetName(): len(layer) for layer in opened if layer.GetGeomType() != 100}


@pytest.fixture
def database(data, tmp_path):
    """A user's GeoPackage, with the districts and a style of their own."""
    path = tmp_path / "study.gpkg"
    saved = {"INPUT": forms_parameters(data)["INPUT"], "OUTPUT": str(path), "LAYER_NAME": "mine"}
    processing.run("native:savefeatures", saved)
    QgsVectorLayer(str(path)).saveStyleToDatabaseV2("my style", "", True, "")
    return path


@pytest.mark.parametrize(
    ("spelling", "table"),
    [("{}|layername=rates", "rates"), ("ogr:dbname='{}' table=\"r\" (geom)", "r"), ("{}", "study")],
)
def test_only_the_outputs_own_layer_is_replaced(data, database, spelling, table):
    mine = f"{database}|layername=mine"
    parameters = forms_parameters(data) | {"INPUT": mine, "OUTPUT": spelling.format(database)}
    first, second = (output("asr", **parameters, STANDARD=standard) for standard in (0, 3))
    assert (second["asr"] != first["asr"]).all()
    assert tables(database) == {"mine": 3, table: 3}
    assert "No data" in legend(QgsVectorLayer(f"{database}|layername={table}"))
    assert QgsVectorLayer(mine).listStylesInDatabase()[2] == ["my style", "CCA Incidence"]


def test_hidden_counts_do_not_linger_in_a_replaced_layer(tmp_path):
    path = str(tmp_path / "d.gpkg")
    water(to_layer({"note": ["secret" * 50] * 900}, squares(900, 30, 0.01)), OUTPUT=path)
    water(to_layer({}, squares(1)), OUTPUT=path)
    assert b"secret" not in Path(path).read_bytes()


def test_an_input_is_never_overwritten(tmp_path):
    path = water(to_layer({}, squares(3)), OUTPUT=str(tmp_path / "d.gpkg"))
    for same in (path, path[:-5], f"ogr:dbname='{path}' table=\"d\" (geom)", f"{path}|layername=D"):
        with refused("would overwrite INPUT"):
            water(path, OUTPUT=same)
    water(path, OUTPUT=f"{path}|layername=other")
    with refused("would overwrite INPUT"):
        water(f"{path}|layername=other", OUTPUT=f"{path}|layername=other")
    assert tables(path) == {"d": 3, "other": 3}


def test_the_study_never_overwrites_another_steps_input(sample):
    parameters = sample_parameters(sample)
    with refused("would overwrite STATIONS"):
        run("study", **parameters, smoothed=parameters["STATIONS"], MODELS=[0])


def test_an_inputs_style_file_is_spared(data, tmp_path):
    (tmp_path / "d.geojson").write_bytes((data / "forms/districts.geojson").read_bytes())
    (tmp_path / "d.qml").write_text("mine")
    parameters, log = forms_parameters(data) | {"INPUT": str(tmp_path / "d.geojson")}, Log()
    run("asr", log, **parameters, OUTPUT=str(tmp_path / "d.shp"))
    assert (tmp_path / "d.qml").read_text() == "mine"
    assert "is not stored" in log


def test_a_shapefiles_own_style_and_index_are_renewed(data, tmp_path):
    files = {"OUTPUT": str(tmp_path / "r.shp"), "SUMMARY": str(tmp_path / "r.csv")}
    run("asr", **forms_parameters(data), **files)
    before = legend(QgsVectorLayer(files["OUTPUT"]))
    (tmp_path / "r.qix").write_text("an index of the earlier rows")
    run("asr", **forms_parameters(data), **files, STANDARD=3)
    assert legend(QgsVectorLayer(files["OUTPUT"])) != before
    assert not (tmp_path / "r.qix").exists()


def test_a_workbooks_other_sheets_are_spared(tmp_path):
    with pd.ExcelWriter(tmp_path / "b.xlsx") as book:
        for sheet in "ab":
            pd.DataFrame({"x": [1]}).to_excel(book, sheet_name=sheet)
    with refused("other layers or sheets"):
        water(to_layer({}, squares(1)), OUTPUT=str(tmp_path / "b.xlsx"))


@pytest.mark.parametrize("name", ["r.gpkg", "study.gpkg|layername=r", "r.shp", "r.geojson"])
def test_an_open_output_is_replaced_and_reloads(data, database, project, name):
    parameters = forms_parameters(data) | {"OUTPUT": f"{database.parent}/{name}"}
    mine = project.addMapLayer(QgsVectorLayer(f"{database}|layername=mine"))
    layer = project.addMapLayer(QgsVectorLayer(run("asr", **parameters)["OUTPUT"], "map"))
    before = legend(layer)
    wider = water(parameters["INPUT"])
    run("asr", **parameters | {"INPUT": wider}, STANDARD=3)
    wanted = output("asr", **forms_parameters(data) | {"INPUT": wider}, STANDARD=3)
    close(to_frame(layer)[["asr", "water_km"]], wanted[["asr", "water_km"]])
    assert legend(layer) != before
    assert len(to_frame(mine)) == 3

    layer.renderer().rootRule().children()[0].setSymbol(QgsFillSymbol.createSimple({}))
    restyled = layer.renderer().dump()
    run("asr", **parameters)
    assert layer.renderer().dump() == restyled

    layer.startEditing()
    layer.deleteFeature(1)
    with refused("'map' has unsaved edits"):
        run("asr", **parameters)
    layer.rollBack()


def test_a_model_never_reads_the_first_runs_rows(sample, project, tmp_path):
    parameters = sample_parameters(sample) | {"MODELS": [0], "rates": str(tmp_path / "rates.gpkg")}
    model = QgsApplication.processingRegistry().algorithmById("cca:study").as_model()
    quick = [QgsProcessingModelChildParameterSource.fromStaticValue([0])]
    model.childAlgorithm("train").addParameterSources("MODELS", quick)
    parameters["predictions"] = "memory:"
    first = to_frame(processing.run(model, parameters)["predictions"])
    project.addMapLayer(QgsVectorLayer(parameters["rates"], "earlier"))
    second = to_frame(processing.run(model, parameters | {"SITES": "C22.1"})["predictions"])
    assert second["observed"].mean() < 0.7 * first["observed"].mean()


def test_a_locked_file_is_refused_before_any_work(data, database):
    log = Log()
    with closing(sqlite3.connect(database, isolation_level=None)) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        with refused("is locked", "Close it"):
            run("asr", log, **forms_parameters(data), OUTPUT=f"{database}|layername=r")
    assert "cases read" not in log


STUDY_FILES = {"rates": "r.shp", "smoothed": "s.gpkg", "metrics": "m.csv", "report": "r.html"}


@pytest.fixture(scope="module")
def earlier_study(sample, tmp_path_factory):
    """The parameters of a study that has run once, and the folder of its files."""
    folder = tmp_path_factory.mktemp("earlier")
    files = {name: str(folder / file) for name, file in STUDY_FILES.items()}
    parameters = sample_parameters(sample) | files | {"MODELS": [0]}
    run("study", **parameters)
    return parameters | {"STANDARD": 3}, folder


@pytest.mark.parametrize("percent", [3, 30, 96, 98])
def test_a_cancelled_study_leaves_every_earlier_file(earlier_study, percent):
    (parameters, folder), log = earlier_study, Log()
    before = contents(folder)
    log.progressChanged.connect(lambda done: done > percent and log.cancel())
    with refused("Cancelled"):
        run("study", log, **parameters)
    assert contents(folder) == before
    assert len(list(folder.iterdir())) == len(before)


def test_earlier_files_stay_whole_until_the_end(earlier_study, tmp_path):
    """So a killed process loses nothing."""
    (parameters, folder), log, seen = earlier_study, Log(), []
    before = contents(folder)
    log.progressChanged.connect(lambda done: done < 100 and seen.append(contents(folder) == before))
    run("study", log, **parameters)
    assert all(seen)
    assert contents(folder) != before
    run("study", **parameters | {"STANDARD": 0})


def test_a_swap_that_fails_is_undone(earlier_study, monkeypatch):
    (parameters, folder), put = earlier_study, staging._put
    before, smoothed = contents(folder), to_frame(folder / "s.gpkg")

    def fail_last(source, destination):
        if destination.name == "z.ccamodel":
            raise PermissionError("in use")
        put(source, destination)

    monkeypatch.setattr(staging, "_put", fail_last)
    with refused("in use", "earlier file is kept"):
        run("study", **parameters, model_file=str(folder / "z.ccamodel"))
    assert contents(folder) | {"s.gpkg": 0} == before | {"s.gpkg": 0}
    assert to_frame(folder / "s.gpkg").equals(smoothed)


@contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("short_by", [0.5, 0.001])
@pytest.mark.parametrize(
    "suffix", ["gpkg", "shp", "csv", "geojson", "fgb", "sqlite", "ods", "xlsx", "kml"]
)
def test_a_full_disk_is_an_error_and_keeps_the_earlier_file(tmp_path, suffix, short_by):
    layer = to_layer({"text": [f"{n:x}" * 60 for n in range(900)]}, squares(900, 30, 0.01))
    (tmp_path / "whole").mkdir()
    assert len(to_frame(water(layer, OUTPUT=f"{tmp_path}/whole/out.{suffix}"))) == 900
    needed = max(map(len, contents(tmp_path / "whole").values()))
    water(to_layer({}, squares(2)), OUTPUT=f"{tmp_path}/out.{suffix}")
    before = contents(tmp_path)
    with room_for(int(needed * (1 - short_by)) - 20), refused("could not be written"):
        water(layer, OUTPUT=f"{tmp_path}/out.{suffix}")
    assert contents(tmp_path) == before


def test_text_stays_text_in_a_csv(tmp_path):
    names = ["=1+1", "@SUM(A1)", "-2+3", "ตำบล", "-5"]
    water(to_layer({"=name": names}, squares(5)), OUTPUT=str(tmp_path / "d.csv"))
    assert (tmp_path / "d.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    written = pd.read_csv(tmp_path / "d.csv")["'=name"]
    assert list(written) == ["'=1+1", "'@SUM(A1)", "'-2+3", "ตำบล", "-5"]


def test_a_blank_optional_output_is_skipped(data):
    blank = QgsProcessingOutputLayerDefinition("")  # as batch mode passes it
    assert "SUMMARY" not in run("asr", **forms_parameters(data), SUMMARY=blank)


@pytest.mark.parametrize("step", ["elevation", "waterdistance", "stationclimate", "asr", "train"])
def test_cancelling_writes_nothing(sample, train, tmp_path, step):
    log = Log()
    log.progressChanged.connect(lambda done: done > 20 and log.cancel())
    outputs = dict.fromkeys(("OUTPUT", "PREDICTIONS"), str(tmp_path / "out.gpkg"))
    with refused("Cancelled"):
        if step == "train":
            train(log=log, **outputs)
        else:
            output(step, log, **sample_parameters(sample), **outputs)
    assert not list(tmp_path.iterdir())


def test_the_layers_of_a_batch_get_names_that_tell_them_apart(project, tmp_path):
    well = to_layer({}, ["Point(100.05 15.05)"], kind="Point")
    for place in (tmp_path / "men.gpkg", tmp_path / "women.gpkg", "memory:", "memory:"):
        given = {"INPUT": to_layer({}, squares(2)), "WATER": [well], "OUTPUT": str(place)}
        processing.runAndLoadResults("cca:waterdistance", given)
    endings = {layer.name().partition("water")[2] for layer in project.mapLayers().values()}
    assert endings == {" – men", " – women", "", " (2)"}


def test_an_input_that_is_opened_by_its_path_is_not_taken_for_the_output(data, database, project):
    mine, log = project.addMapLayer(QgsVectorLayer(str(database), "mine")), Log()
    for given in (str(database), str(database), mine):
        into = {"INPUT": given, "OUTPUT": f"{database}|layername=rates"}
        run("asr", log, **forms_parameters(data) | into)
    assert tables(database) == {"mine": 3, "rates": 3}
    assert mine.renderer().type() == "singleSymbol"
    assert "Traceback" not in log


def test_a_sheet_or_raster_of_the_users_is_not_replaced(data, tmp_path):
    pd.DataFrame({"a": [1]}).to_excel(tmp_path / "book.xlsx", sheet_name="mine")
    gdal.Translate(
        str(tmp_path / "dem.gpkg"), str(data / "thailand/dem_srtm30plus_2km.tif")
    ).Close()
    before = contents(tmp_path)
    for place, words in (
        ("book.xlsx|layername=rates", "replace: mine"),
        ("dem.gpkg", "replace: dem"),
        ("folder.gdb", ".gdb"),
    ):
        with refused(words):
            run("asr", **forms_parameters(data), OUTPUT=str(tmp_path / place))
    assert contents(tmp_path) == before
    beside = {"RASTER": str(tmp_path / "dem.gpkg"), "OUTPUT": f"{tmp_path}/dem.gpkg|layername=e"}
    assert len(output("elevation", INPUT=thai_parameters()["INPUT"], **beside)) == 554
