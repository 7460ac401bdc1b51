"""Run the whole study on synthetic data, and save a project with its maps and a print layout."""

import sys
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsLayoutExporter,
    QgsLayoutItemLabel,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsLegendRenderer,
    QgsPrintLayout,
    QgsProject,
    QgsTextFormat,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QRectF

from tests.support.frames import Log, run

from . import headless

MAPS = {
    "predictions": "Predicted ASR",
    "observed": "Observed ASR",
    "residuals": "Observed minus predicted",
    "smoothed": "Smoothed ASR",
    "rates": "Age-standardised rates",
}
TABLES = {"metrics": "Scores", "importance": "Importance", "summary": "Rates by region"}


def main(folder):
    headless.start()
    sample = run("sampledata", FOLDER=str(folder / "data"))
    outputs = {name: str(folder / f"{name}.gpkg") for name in MAPS | TABLES}
    files = {"report": str(folder / "report.html"), "model_file": str(folder / "model.ccamodel")}
    print("Running the study on synthetic data…", flush=True)
    log = Log()
    run("study", log, **headless.sample_parameters(folder / "data"), **outputs, **files)
    print(*(line for line in log.textLog().splitlines() if "R²" in line), sep="\n")
    save_project(
        sample["PROJECT"], outputs, folder, "Synthetic study: invented places and patients"
    )
    print(f"\nLayers:  {folder}/*.gpkg\nMaps:    {folder}/maps.png\nReport:  {files['report']}")
    print(f"Project: {folder}/demo.qgz (`make qgis` opens it)")


def save_project(inputs, outputs, folder, title):
    project = QgsProject.instance()
    project.read(inputs)
    root = project.layerTreeRoot()
    given = list(root.children())
    results, sources = root.insertGroup(0, "Results (synthetic)"), root.addGroup("Inputs")
    for node in given:
        sources.addChildNode(node.clone())
        root.removeChildNode(node)
    sources.setItemVisibilityChecked(False)
    layers = {key: QgsVectorLayer(outputs[key], name) for key, name in (MAPS | TABLES).items()}
    for key, layer in layers.items():
        node = results.addLayer(project.addMapLayer(layer, addToLegend=False))
        node.setItemVisibilityChecked(key == "predictions")
        node.setExpanded(key == "predictions")
    layout = print_layout(
        project, [layers[k] for k in ("observed", "predictions", "residuals")], title
    )
    picture = QgsLayoutExporter(layout).renderPageToImage(0, dpi=130)
    assert picture.save(str(folder / "maps.png"))
    assert project.write(str(folder / "demo.qgz"))


def print_layout(project, layers, title):
    layout = QgsPrintLayout(project)
    layout.initializeDefaults()
    layout.setName("Observed, predicted and residual")
    _label(layout, title, 16, QRectF(8, 8, 280, 10))
    for column, layer in enumerate(layers):
        left = 8 + column * 95
        _label(layout, f"{layer.name()} (per 100,000)", 11, QRectF(left, 22, 92, 7))
        view = _place(layout, QgsLayoutItemMap(layout), QRectF(left, 29, 92, 92))
        view.setLayers([layer])
        view.setKeepLayerSet(True)
        view.setFrameEnabled(True)
        view.setCrs(layer.crs())
        view.zoomToExtent(layer.extent().buffered(layer.extent().width() / 40))
        legend = _place(layout, QgsLayoutItemLegend(layout), QRectF(left, 123, 90, 60))
        legend.setAutoUpdateModel(False)
        legend.model().rootGroup().clear()
        node = legend.model().rootGroup().addLayer(layer)
        QgsLegendRenderer.setNodeLegendStyle(node, Qgis.LegendComponent.Hidden)
        legend.setLinkedMap(view)
    bar = _place(layout, QgsLayoutItemScaleBar(layout), QRectF(225, 6, 60, 10))
    bar.setLinkedMap(view)
    bar.applyDefaultSize(Qgis.DistanceUnit.Kilometers)
    bar.setUnitsPerSegment(50)
    project.layoutManager().addLayout(layout)
    return layout


def _place(layout, item, where):
    layout.addLayoutItem(item)
    item.attemptSetSceneRect(where)
    return item


def _label(layout, text, size, where):
    label, style = _place(layout, QgsLayoutItemLabel(layout), where), QgsTextFormat()
    style.setSize(size)
    label.setTextFormat(style)
    label.setText(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
