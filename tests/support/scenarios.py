"""What test_desktop.py has the real QGIS desktop do."""

import gc
import sys
from pathlib import Path
from unittest import mock

import processing
import qgis.utils
from qgis.core import QgsApplication, QgsProcessingOutputLayerDefinition, QgsProject, QgsVectorLayer
from qgis.gui import QgsGui
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QLineEdit, QScrollArea, QToolBar

from tests.support import desktop
from tools.headless import sample_parameters

HEAVY = {"sklearn", "xgboost", "torch", "pyqtgraph", "pandas", "scipy", "matplotlib"}
QUICK = {"MODELS": [0]}


def traces():
    iface = qgis.utils.iface
    return {
        "menu": any("CCA" in action.text() for action in iface.pluginMenu().actions()),
        "toolbar": any(
            "Explore" in a.text()
            for bar in iface.mainWindow().findChildren(QToolBar)
            for a in bar.actions()
        ),
        "provider": bool(QgsApplication.processingRegistry().providerById("cca")),
        "dialog": any(type(w).__name__ == "EvaluationDialog" for w in QApplication.allWidgets()),
        "modules": any(name.startswith("cca_incidence") for name in sys.modules),
    }


def run_study(**parameters):
    yield from desktop.fill_study(**parameters)
    yield from desktop.press_run()
    assert desktop.plugin().desktop.dialog


def whole_visit():
    assert not HEAVY & set(sys.modules), HEAVY & set(sys.modules)
    assert len(desktop.menu_entries()) == 5  # each is pressed below
    yield from desktop.open_sample(Path.cwd() / "sample")
    yield from no_dialog_for_scripts_or_batches()
    yield from the_study_fits_one_screen()
    for _ in range(2):  # the second time onto the same files, which are open
        yield from run_study(FOLDER=str(Path.cwd() / "results"), **QUICK)
        only_the_smoothed_rates_show()
    yield from click_selects_the_district()
    history_can_reopen_the_study()
    yield from the_designer_offers_earlier_fields()
    yield from without_a_designer_the_model_goes_to_the_toolbox()
    yield from libraries_are_listed()

    yield from desktop.choose(desktop.EVALUATE)
    assert all(traces().values()), traces()
    qgis.utils.unloadPlugin("cca_incidence")
    yield 500
    gc.collect()
    assert not any(traces().values()), traces()
    qgis.utils.loadPlugin("cca_incidence")
    qgis.utils.startPlugin("cca_incidence")
    yield from run_study(**QUICK)


def the_study_fits_one_screen():
    yield from desktop.choose(desktop.STUDY)
    form = desktop.form()
    assert form.frameGeometry().height() <= 768
    assert not form.mainWidget().findChild(QScrollArea).verticalScrollBar().maximum()
    form.close()
    del form
    yield 300


def only_the_smoothed_rates_show():
    root = QgsProject.instance().layerTreeRoot()
    results = [node for node in root.findLayers() if "study.gpkg" in node.layer().source()]
    assert len(results) == 17
    assert [node.name() for node in results if node.isVisible()] == ["Smoothed rates"]
    maps = [node.layer() for node in results if node.layer().isSpatial()]
    assert {layer.renderer().type() for layer in maps} == {"RuleRenderer"}


def no_dialog_for_scripts_or_batches():
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog

    parameters = sample_parameters(Path.cwd() / "sample") | QUICK
    processing.run("cca:study", parameters | {"predictions": "memory:"})
    batch = BatchAlgorithmDialog(
        QgsApplication.processingRegistry().createAlgorithmById("cca:study")
    )
    files = [Path.cwd() / f"batch{row}.gpkg" for row in range(2)]
    blank = {"summary": QgsProcessingOutputLayerDefinition(""), "report": ""}
    batch.execute([parameters | blank | {"predictions": str(file)} for file in files])
    yield files[1].exists
    yield 3000
    assert [QgsVectorLayer(str(file)).featureCount() for file in files] == [554, 554]
    assert desktop.plugin().desktop.dialog is None


def click_selects_the_district():
    dialog = desktop.plugin().desktop.dialog
    layer = dialog.layers.currentLayer()
    assert layer is desktop.layer_named("Smoothed rates"), layer.name()
    dialog.tabs.setCurrentIndex(1)
    yield 500
    page, highest = dialog.tabs.currentWidget(), dialog.evaluation.observed.argmax()
    where = desktop.point_in(page.canvas.views[1], highest)
    QTest.mouseClick(page.canvas.viewport(), Qt.MouseButton.LeftButton, pos=where)
    yield 100
    (chosen,) = layer.selectedFeatures()
    assert chosen["asr"] == max(feature["asr"] for feature in layer.getFeatures())
    dialog.close()
    yield 100


def history_can_reopen_the_study():
    entry = QgsGui.historyProviderRegistry().queryEntries()[-1].entry
    assert entry["python_command"].startswith('processing.run("cca:study", {')


def libraries_are_listed():
    told = []

    def read_and_close():
        if box := desktop.window("QMessageBox"):
            told.append(box.text())
            box.accept()

    timer = QTimer(interval=200, timeout=read_and_close)
    timer.start()
    yield from desktop.choose(desktop.LIBRARIES)
    timer.stop()
    assert told[0].count("is present") == 10, told


def without_a_designer_the_model_goes_to_the_toolbox():
    with mock.patch.dict(sys.modules, {"processing.modeler.ModelerDialog": None}):
        yield from desktop.choose(desktop.DESIGNER)
    assert "Edit Model" in qgis.utils.iface.messageBar().currentItem().text()
    assert QgsApplication.processingRegistry().algorithmById("model:cca_study_1")


def the_designer_offers_earlier_fields():
    from processing.modeler.ModelerParametersDialog import ModelerParametersDialog

    yield from desktop.choose(desktop.DESIGNER)
    model = desktop.window("ModelerDialog").model()
    assert not model.sourceFilePath()
    editor = ModelerParametersDialog(model.childAlgorithm("train").algorithm(), model, "train")
    editor.show()
    editor.activateWindow()
    yield 500
    box = next(box for box in editor.findChildren(QLineEdit) if box.text() == "asr")
    box.setFocus()
    yield 200
    offered = box.completer().model().stringList()
    assert {"elev_mean", "water_km", "rain_mm", "asr"} <= set(offered), offered
    assert "pred" not in offered
    editor.close()
    desktop.window("ModelerDialog").close()
