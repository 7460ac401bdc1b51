"""Run the whole study on synthetic data, and save a project with its maps and a print layout."""

import sys
from pathlib import Path

from qgis.core import QgsProject, QgsVectorLayer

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
    run(
        "layout",
        LAYERS=[layers[key] for key in ("observed", "predictions", "residuals")],
        REGION="region",
        TITLE=title,
        SOURCE="Synthetic data, which say nothing about real risk.",
        OUTPUT=str(folder / "maps.png"),
    )
    assert project.write(str(folder / "demo.qgz"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
