"""What holds for every algorithm's input and output."""

import numpy as np
import pandas as pd
import processing
import pytest
import shapely
from pyproj import Geod
from qgis.core import (
    QgsApplication,
    QgsExpression,
    QgsExpressionContext,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingModelChildParameterSource,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)

from cca_incidence.cca_qgis_plugin.core.geometry import area_means, ground, shapes
from tests.support.frames import Log, run, squares, to_frame, to_layer
from tests.support.helpers import (
    close,
    drawn_colours,
    forms_parameters,
    legend,
    output,
    refused,
    water,
)
from tools.headless import sample_parameters


def test_random_polygons_are_measured_as_geographiclib_does():
    random = np.random.default_rng(1)
    corners = random.uniform((-170, -70), (170, 70), (60, 1, 2)) + random.normal(0, 0.2, (60, 8, 2))
    polygons, _ = shapes.repair_polygons(shapely.polygons(corners))  # most cross themselves
    dense = shapely.orient_polygons(shapely.segmentize(polygons, 0.001))
    close(
        ground.areas_km2(polygons),
        [Geod(ellps="WGS84").geometry_area_perimeter(p)[0] / 1e6 for p in dense],
        1e-5,
    )
    points = area_means.spread_points(polygons, 256)
    assert shapely.intersects_xy(polygons[points.owner], *points.lonlat.T).all()
    means = [
        np.bincount(points.owner, points.weight * axis) / np.bincount(points.owner, points.weight)
        for axis in points.lonlat.T
    ]
    close(ground.centroids(polygons), np.transpose(means), 0, 0.004)
    chords = np.linalg.norm(ground.to_xyz(corners[:, 0]) - ground.to_xyz(corners[:, 1]), axis=1)
    close(
        ground.arc_km(chords),
        Geod(ellps="WGS84").inv(*corners[:, 0].T, *corners[:, 1].T)[2] / 1000,
        1e-5,
    )


@pytest.mark.parametrize(
    ("kind", "wkt"),
    [
        ("Polygon", "Polygon((100 15, 100.1 15.1, 100.1 15, 100 15.1, 100 15))"),
        (
            "PolygonZM",
            "PolygonZM((100 15 1 2, 100.1 15 1 2, 100.1 15.1 1 2, 100 15.1 1 2, 100 15 1 2))",
        ),
        ("CurvePolygon", "CurvePolygon(CircularString(100 15.05, 100.1 15.05, 100 15.05))"),
        (
            "MultiPolygon",
            "MultiPolygon(((100 15, 100.08 15, 100.08 15.1, 100 15.1, 100 15)), ((100.02 15, "
            "100.1 15, 100.1 15.1, 100.02 15.1, 100.02 15)))",
        ),
    ],
    ids=["bow tie", "ZM", "curved", "overlapping parts"],
)
def test_odd_geometry_is_used_and_written_back_unchanged(kind, wkt):
    layer = to_layer({}, [wkt, None, f"{kind} EMPTY", "Polygon((1 1, 2 2, 1 1))"], kind=kind)
    result = water(layer)
    close(to_frame(result)["water_ctr"], [0, np.nan, np.nan, np.nan], atol=0.01)
    assert [f.geometry().asWkt() for f in result.getFeatures()] == [
        f.geometry().asWkt() for f in layer.getFeatures()
    ]


@pytest.mark.parametrize("fids", [[7, 7, 7], [9, 2, 5], [2, 5, 9], ["x", "y", "y"]])
@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_every_row_arrives_in_order(tmp_path, fids, suffix):
    layer = to_layer({"fid": fids, "name": ["ก", "ข", "ค"]}, squares(3))
    result = to_frame(water(layer, OUTPUT=str(tmp_path / f"ผล ลัพธ์.{suffix}")))
    assert list(result["name"]) == ["ก", "ข", "ค"]
    assert result["water_ctr"].is_monotonic_increasing
    assert list(result["fid"]) == fids


def test_a_step_can_run_again():
    log = Log()
    again = water(to_layer({"WATER_KM": ["old"], "name": ["a"]}, squares(1)), log)
    assert again.fields().names() == ["name", "water_km", "water_ctr"]
    assert again.attributeAlias(1) == "Distance to water, mean (km)"
    assert "Replaced fields: WATER_KM" in log


def test_a_selection_keeps_its_order():
    layer = QgsProject.instance().addMapLayer(to_layer({"n": range(60)}, squares(60)))
    layer.selectByExpression("n % 2")
    assert list(
        to_frame(water(QgsProcessingFeatureSourceDefinition(layer.id(), True)))["n"]
    ) == list(range(1, 60, 2))
    QgsProject.instance().clear()


def test_unusable_districts():
    bare = to_layer({}, squares(2), name="tambons")
    bare.setCrs(type(bare.crs())())
    with refused("tambons", "no CRS"):
        water(bare)
    with refused("cannot belong", "EPSG:32647"):
        water(to_layer({}, squares(2), "EPSG:32647"))
    with refused("cannot belong", "EPSG:4326"):
        water(to_layer({}, [shapely.box(5e5, 17e5, 6e5, 18e5)]))
    with refused("not a polygon"):
        water(to_layer({}, ["Point(1 1)"], kind="Point"))
    with refused("no districts"):
        water(to_layer({}, []))
    with refused("100,001", "limit"):
        water(to_layer({}, [None] * 100_001))


@pytest.mark.parametrize("name", ["rates.gpkg", "rates.shp"])
def test_a_style_is_stored_and_also_applied_on_loading(data, tmp_path, name):
    processing.runAndLoadResults(
        "cca:asr", forms_parameters(data) | {"OUTPUT": str(tmp_path / name)}
    )
    (loaded,) = QgsProject.instance().mapLayers().values()
    for layer in (loaded, QgsVectorLayer(str(tmp_path / name))):
        assert legend(layer)[-2:] == ["No data", "Unstable: under 16 cases"]
        assert [len(colours) for colours in drawn_colours(layer)] == [2, 2, 2]
        alias = layer.attributeAlias(layer.fields().indexOf("asr"))
        assert alias == "ASR (per 100,000) – both sexes, 2012–2021"
    QgsProject.instance().clear()


def test_map_tips_and_the_report_show_text_as_typed(train, small_study, tmp_path):
    typed = '<b>x</b> & "y"'
    frame = small_study.rename(columns={"a": typed}).replace(
        {"north": typed, "ตำบล 0": typed, "south": "ภาคใต้"}
    )
    layer = train(frame, PREDICTORS=[typed], MODELS=[0], REPORT=str(tmp_path / "r.html"))[
        "PREDICTIONS"
    ]
    context, first = QgsExpressionContext(), next(layer.getFeatures())
    context.setFeature(first)
    tip = QgsExpression.replaceExpressionText(layer.mapTipTemplate(), context)
    assert tip.startswith('<b>&lt;b>x&lt;/b> &amp; "y"</b>')
    assert f"{first['pred_lo']:.2f} to {first['pred_hi']:.2f}" in tip
    report = (tmp_path / "r.html").read_text("utf-8")
    assert "<b>x" not in report
    assert "&lt;b&gt;x&lt;/b&gt;" in report
    assert "ภาคใต้" in report
    assert "http" not in report


def test_the_modeler_is_told_the_new_fields():
    source = QgsProcessingAlgorithm.VectorProperties()
    source.fields = to_layer({"code": ["a"]}, squares(1)).fields()
    algorithm = QgsApplication.processingRegistry().algorithmById("cca:elevation")
    told = algorithm.sinkProperties(
        "OUTPUT", {"PREFIX": "ndvi"}, QgsProcessingContext(), {"INPUT": source}
    )
    assert told.fields.names()[:2] == ["code", "ndvi_mean"]


@pytest.mark.parametrize("step", ["waterdistance", "asr", "study"])
def test_layers_may_be_removed_once_a_run_has_begun(sample, project, step):
    parameters = sample_parameters(sample) | {"MODELS": [0]}
    wanted = to_frame(run(step, **parameters)["predictions" if step == "study" else "OUTPUT"])

    def loaded(path):
        kind = QgsRasterLayer if path.endswith(".tif") else QgsVectorLayer
        return project.addMapLayer(kind(path, "input")).id()

    for name in ("INPUT", "RASTER", "STATIONS", "CASES", "POPULATION"):
        parameters[name] = loaded(parameters[name])
    parameters |= {"WATER": list(map(loaded, parameters["WATER"])), "OUTPUT": "memory:"}
    context, log = QgsProcessingContext(), Log()
    context.setProject(project)
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"cca:{step}")
    assert algorithm.prepare(parameters, context, log)
    project.removeAllMapLayers()
    results = algorithm.runPrepared(parameters, context, log)
    algorithm.postProcess(context, log)
    result = context.getMapLayer(results["predictions" if step == "study" else "OUTPUT"])
    pd.testing.assert_frame_equal(to_frame(result), wanted)


def test_fields_that_came_from_replaced_ones_are_dropped(sample):
    parameters, log = sample_parameters(sample), Log()
    smoothed = run("smoothrates", INPUT=run("asr", **parameters)["OUTPUT"])["OUTPUT"]
    assert "asr_sm" in water(smoothed).fields().names()  # nothing is replaced
    again = output("asr", log, **parameters | {"INPUT": smoothed, "STANDARD": 3})
    assert not {"asr_sm", "asr_sm_hi", "rr", "p_exceed"} & set(again)
    assert "came from the replaced ones: rr, " in log


def test_the_designers_copy_gives_the_studys_numbers(sample):
    parameters = sample_parameters(sample) | {"MODELS": [0], "predictions": "memory:"}
    model = QgsApplication.processingRegistry().algorithmById("cca:study").as_model()
    assert len(model.parameterComponents()) == 9
    quick = [QgsProcessingModelChildParameterSource.fromStaticValue([0])]
    model.childAlgorithm("train").addParameterSources("MODELS", quick)
    close(
        to_frame(processing.run(model, parameters)["predictions"])[["asr", "pred"]],
        to_frame(run("study", **parameters)["predictions"])[["asr", "pred"]],
    )


def test_the_sample_is_a_believable_study(sample, tmp_path):
    rates = output("asr", **sample_parameters(sample))
    assert dict(rates["region"].value_counts()) == {
        "Synthetic Northeast": 199,
        "Synthetic South": 131,
        "Synthetic Central": 124,
        "Synthetic North": 100,
    }
    assert 6200 < rates["cases"].sum() < 6600
    assert shapely.is_valid(to_frame(sample / "districts.gpkg", geometry=True)["geometry"]).all()
    project = QgsProject()
    assert project.read(str(sample / "synthetic_study.qgz"))
    assert [
        layer.isValid() and "synthetic" in layer.name() for layer in project.mapLayers().values()
    ] == [True] * 7
    (tmp_path / "cases.csv").write_text("a real registry")
    with refused("cases.csv", "empty folder"):
        run("sampledata", FOLDER=str(tmp_path))
