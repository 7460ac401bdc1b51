"""cca:layout: what the page says and shows, and what it does to the project."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest
import shapely
from qgis.core import (
    QgsApplication,
    QgsDistanceArea,
    QgsGraduatedSymbolRenderer,
    QgsLayoutExporter,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsPalLayerSettings,
    QgsProcessingContext,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QImage

from cca_incidence.cca_qgis_plugin.core.geometry.panels import far_apart
from cca_incidence.cca_qgis_plugin.layers import styles
from cca_incidence.cca_qgis_plugin.layers.layouts import page as page
from tests.support.frames import Log, run, squares, to_layer
from tests.support.helpers import legend, refused
from tests.support.profiles import Profile
from tools.headless import ROOT

REGIONS = ["ขอนแก่น", "South [% 6 * 7 %]"]


def rates(field="asr_sm", alias="Smoothed ASR, 2012–2021 (per 100,000)"):
    """Two far-apart regions of 20 districts, in one of our styles."""
    shapes = np.r_[squares(20, 5), shapely.transform(squares(20, 5), lambda xy: xy - (1, 6))]
    values = np.linspace(1.2345, 30, 40)
    frame = pd.DataFrame({"region": np.repeat(REGIONS, 20), field: values, "cases": 777})
    layer = to_layer(frame.assign(expected=777.0), shapes)
    layer.setFieldAlias(1, alias)
    styles.sequential(field, values, "")(layer)
    return layer


@pytest.fixture
def printed(needs, tmp_path, project):
    """The text of the page, as a reader of the PDF finds it."""
    needs("pdftotext")

    def text_of(*layers, **parameters):
        run("layout", LAYERS=list(layers), OUTPUT=str(tmp_path / "page.pdf"), **parameters)
        command = ["pdftotext", "-raw", tmp_path / "page.pdf", "-"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    return text_of


def items(project, kind):
    (layout,) = project.layoutManager().layouts()
    return [item for item in layout.items() if isinstance(item, kind)]


def numbers(text):
    return set(re.findall(r"\d[\d.,]*\d|\d", text))


def test_the_page_prints_no_number_but_the_legends_and_the_scales(printed, project):
    layer, labels = rates(), QgsPalLayerSettings()
    labels.fieldName = "cases"
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)
    text = printed(layer, SOURCE="The registry")
    scales = {f"{bar.unitsPerSegment():g}" for bar in items(project, QgsLayoutItemScaleBar)}
    shown = " ".join([layer.attributeAlias(1), *legend(layer), *REGIONS])
    assert numbers(text) == numbers(shown) | scales | {"0"}
    assert all(words in text for words in ("spatial count model", "Source: The registry"))
    assert layer.labelsEnabled()


def test_text_stays_text(printed):
    title = "<b>A</b> [% 6 * 7 %] $CURRENT_DATE [%]"
    text = printed(rates(alias="B [% 6 * 7 %]"), TITLE=title, REGION="region", SOURCE="C [%6*7%]")
    assert all(each in text for each in (title, REGIONS[1], "B [% 6 * 7 %]", "C [%6*7%]"))
    assert "42" not in text
    assert "ขอนแก" in text


@pytest.mark.parametrize("count", [1, 2, 3])
def test_items_lie_apart_on_an_a4_page_and_frames_hold_their_districts(project, count):
    alias = "Observed minus predicted – ASR, both sexes, 2012–2021 (per 100,000) " * (count - 1)
    layers = [rates(field, alias) for field in ("asr", "pred", "res")[:count]]
    run("layout", LAYERS=layers, REGION="region", TITLE="มะเร็ง" * 20, OUTPUT=None)
    (layout,) = project.layoutManager().layouts()
    QgsLayoutExporter(layout).renderPageToImage(0, dpi=100)  # which gives the legend its true size
    paper = layout.pageCollection().page(0).rect()
    assert sorted([paper.width(), paper.height()]) == [210, 297]
    boxes = [
        item.sceneBoundingRect().adjusted(0.6, 0.6, -0.6, -0.6)
        for item in layout.items()
        if type(item).__name__ in ("QgsLayoutItemLabel", "QgsLayoutItemMap", "QgsLayoutItemLegend")
    ]
    assert all(paper.adjusted(14, 14, -14, -14).contains(box) for box in boxes)
    assert not any(a.intersects(b) for n, a in enumerate(boxes) for b in boxes[:n])
    assert len(items(project, QgsLayoutItemLegend)) == 1
    bars = items(project, QgsLayoutItemScaleBar)
    assert len(bars) == len(items(project, QgsLayoutItemMap)) == 2 * count
    for view in (bar.linkedMap() for bar in bars):
        within = QgsDistanceArea()
        within.setSourceCrs(view.crs(), project.transformContext())
        within.setEllipsoid("WGS84")
        west, east = (view.extent().center() for _ in range(2))
        east.setX(east.x() + 10_000)
        assert within.measureLine(west, east) == pytest.approx(10_000, rel=1e-3)
        assert min(view.extent().width() / 53_000, view.extent().height() / 44_000) > 1
        assert min(view.extent().width() / 53_000, view.extent().height() / 44_000) < 1.5


def test_a_restyled_layer_is_described_by_what_it_now_shows(printed):
    layer = rates()
    layer.setFieldAlias(2, "Cases in all")
    renderer = QgsGraduatedSymbolRenderer("cases")
    renderer.setSourceSymbol(layer.renderer().rootRule().descendants()[1].symbol().clone())
    renderer.addClassLowerUpper(0, 1000)
    layer.setRenderer(renderer)
    text = printed(layer)
    assert "Cases in all" in text
    assert "Smoothed" not in text


def test_one_period_of_several_is_named(printed):
    layer = to_layer({"period": np.repeat([2015, 2020], 4), "rr": 1.0}, np.tile(squares(4), 2))
    styles.sequential("rr", np.arange(9.0), "")(layer)
    layer.setSubsetString("period = 2020")
    assert "Period from 2020" in printed(layer)


@pytest.mark.parametrize(
    ("field", "method"), [("asr", "without smoothing"), ("asr_sm", "count model")]
)
def test_a_public_layer_has_the_note_of_the_rate_that_it_classes(printed, field, method):
    assert method in printed(run("suppress", INPUT=rates(field))["OUTPUT"])


def test_a_rerun_keeps_the_earlier_layout_and_the_project_reopens(project, tmp_path):
    path = run("scan", INPUT=rates(), OUTPUT=str(tmp_path / "scan.gpkg"))["OUTPUT"]
    first = run("layout", LAYERS=[path], TITLE="Map", OUTPUT=None)["LAYOUT"]
    project.layoutManager().layoutByName(first).itemById("Title").setText("Edited")
    assert run("layout", LAYERS=[path], TITLE="Map", OUTPUT=None)["LAYOUT"] == "Map (2)"
    assert project.write(str(tmp_path / "p.qgz"))
    project.clear()
    assert project.read(str(tmp_path / "p.qgz"))
    (layer,) = project.mapLayers().values()
    layout = project.layoutManager().layoutByName("Map")
    assert layout.itemById("Title").text() == "Edited"
    assert layout.referenceMap().layers() == [layer]
    assert layout.itemById("Legend").model().rootGroup().findLayerIds() == [layer.id()]
    assert "In no significant cluster" in legend(layer)


def test_without_a_project_a_png_has_every_colour_of_the_legend(tmp_path):
    layer, path = rates(), tmp_path / "page.png"
    algorithm = QgsApplication.processingRegistry().createAlgorithmById("cca:layout")
    given = {"LAYERS": [layer], "OUTPUT": str(path)}
    assert algorithm.run(given, QgsProcessingContext(), Log())[1]
    image = QImage(str(path))
    assert sorted([image.width(), image.height()]) == [2480, 3507]
    above_legend = range(0, image.height() * 2 // 3, 20)
    seen = {
        image.pixelColor(x, y).name() for x in range(0, image.width(), 20) for y in above_legend
    }
    classes = layer.renderer().rootRule().descendants()[1:-1]
    assert {rule.symbol().color().name() for rule in classes} <= seen
    assert [file.name for file in tmp_path.iterdir()] == ["page.png"]


def test_qgis_process_exports_a_layer_given_by_path(tmp_path):
    path = run("scan", INPUT=rates(), OUTPUT=str(tmp_path / "scan.gpkg"))["OUTPUT"]
    profile = Profile(tmp_path)
    (profile.plugins / "cca_incidence").symlink_to(ROOT)
    profile.enable()
    profile.run("layout", LAYERS=path, OUTPUT=tmp_path / "page.svg")
    in_two_frames_and_the_legend = 3
    svg = (tmp_path / "page.svg").read_text()
    assert svg.count('fill="#f5f5f5"') == in_two_frames_and_the_legend


def test_a_failed_export_keeps_the_earlier_file_and_adds_nothing(project, tmp_path, monkeypatch):
    def fail(layout, path):
        path.write_text("half")
        raise OSError("disk full")

    monkeypatch.setattr(page, "export", fail)
    (tmp_path / "page.pdf").write_text("earlier")
    with refused("disk full"):
        run("layout", LAYERS=[rates()], OUTPUT=str(tmp_path / "page.pdf"))
    assert (tmp_path / "page.pdf").read_text() == "earlier"
    assert not project.layoutManager().layouts()
    assert not project.mapLayers()


def test_what_a_page_cannot_show_is_refused(project, tmp_path):
    periods = to_layer({"period": np.repeat([1, 2], 4)}, np.tile(squares(4), 2))
    for words, parameters in [
        ("one to three", {"LAYERS": [rates() for _ in range(4)]}),
        ("no field 'zone'", {"REGION": "zone"}),
        (".pdf, .png or .svg", {"OUTPUT": str(tmp_path / "page.docx")}),
        ("Filter it to one period", {"LAYERS": [periods]}),
        ("has no districts", {"LAYERS": [QgsVectorLayer("Polygon?crs=EPSG:4326", "x", "memory")]}),
    ]:
        with refused(words):
            run("layout", **{"LAYERS": [rates()], "OUTPUT": None} | parameters)


@pytest.mark.parametrize("seed", range(5))
def test_far_regions_get_a_panel_and_those_that_touch_share_one(seed):
    rng = np.random.default_rng(seed)
    block = shapely.bounds(squares(16, 4))
    shifts = [(0, 0), (0.4, 0), rng.uniform(3, 5, 2), -rng.uniform(3, 5, 2)]
    bounds = np.vstack([*(block + np.tile(shift, 2) for shift in shifts), [[np.nan] * 4]])
    region, order = np.r_[np.repeat(range(4), 16), 0], rng.permutation(65)
    areas = far_apart(bounds[order], region[order], list("ABCD"))
    assert [(title, len(rows)) for title, rows in areas] == [("A, B", 32), ("C", 16), ("D", 16)]
    assert len(far_apart(bounds, np.zeros(65, int), [])) == 3
    assert len(far_apart(bounds[:32], region[:32], list("AB"))) == 1


def test_an_island_stays_in_the_frame_of_its_mainland(project):
    land = rates()
    shapes = [shapely.from_wkt(feature.geometry().asWkt()) for feature in land.getFeatures()]
    west, south, _, _ = shapely.total_bounds(shapes[20:])
    island = shapely.box(west - 0.2, south, west - 0.18, south + 0.02)
    run("layout", LAYERS=[to_layer({"asr": np.arange(41.0)}, [*shapes, island])], OUTPUT=None)
    assert len(items(project, QgsLayoutItemMap)) == 2
