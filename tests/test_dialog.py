from pathlib import Path

import pandas as pd
import pytest
from qgis.core import QgsProject
from qgis.PyQt.QtCore import QEvent, QPoint, QPointF, Qt
from qgis.PyQt.QtGui import QImage, QMouseEvent
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QComboBox, QToolTip

from cca_incidence.cca_qgis_plugin.gui.dialog import EvaluationDialog
from tests.support.desktop import point_in
from tests.support.frames import squares, to_frame, to_layer
from tests.support.helpers import close
from tests.support.qt_errors import no_qt_errors  # noqa: F401

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton

pytestmark = pytest.mark.usefixtures("no_qt_errors")


@pytest.fixture
def layer(trained):
    """The predicted districts in another order, with other feature ids than in training."""
    rows = to_frame(trained["PREDICTIONS"])[::-1]
    yield QgsProject.instance().addMapLayer(to_layer(rows, squares(120)[::-1]))
    QgsProject.instance().clear()


@pytest.fixture
def alone(trained):
    dialog = EvaluationDialog()
    dialog.open_file(Path(trained["MODEL_FILE"]))
    dialog.show()
    yield dialog
    dialog.close()


@pytest.fixture
def dialog(layer, alone):
    return alone


def show(dialog, tab):
    dialog.tabs.setCurrentIndex(tab)
    QTest.qWait(30)
    return dialog.tabs.currentWidget()


def move(page, point, buttons=NONE):
    QTest.qWait(20)  # pyqtgraph drops moves that come too quickly
    on_screen = QPointF(page.canvas.viewport().mapToGlobal(point))
    event = QMouseEvent(
        QEvent.Type.MouseMove,
        QPointF(point),
        on_screen,
        NONE,
        buttons,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(page.canvas.viewport(), event)


@pytest.mark.parametrize("source", ["file", "file and layer", "format 1"])
def test_every_choice_draws_and_every_page_exports(source, request, tmp_path):
    dialog = request.getfixturevalue("dialog" if source == "file and layer" else "alone")
    if source == "format 1":
        dialog.open_file(Path(__file__).parent / "data/format-1.ccamodel")
    for tab in range(dialog.tabs.indexOf(dialog.trend)):
        page = show(dialog, tab)
        for box in page.findChildren(QComboBox):
            for index in reversed(range(box.count())):
                box.setCurrentIndex(index)
                assert page.canvas.ci.items or "there is none" in page.caption.text()
        for suffix in ("png", "csv"):
            dialog.export(tmp_path / f"{tab}.{suffix}")
        assert QImage(str(tmp_path / f"{tab}.png")).width() > 900
        assert len(pd.read_csv(tmp_path / f"{tab}.csv")) > 1
    assert dialog.minimumSizeHint().width() < 1300


def test_the_export_has_the_layers_predictions(dialog, trained, tmp_path):
    show(dialog, 1).boxes["region"].setCurrentText("south")
    dialog.export(tmp_path / "south.csv")
    exported, rows = pd.read_csv(tmp_path / "south.csv"), to_frame(trained["PREDICTIONS"])[:79:-1]
    assert list(exported["name"]) == list(rows["name"])
    close(exported["pred_xgb"], rows["pred_xgb"])


def test_hovering_dragging_and_the_map(dialog, layer, small_study):
    page, top = show(dialog, 1), small_study["asr"].nlargest(3).index
    view, rows = page.canvas.views[0], 119 - top  # the layer is in reverse
    move(page, point_in(view, rows[0]))
    assert small_study["name"][top[0]] in QToolTip.text()
    assert f"Observed: {small_study['asr'][top[0]]:.3g}<br>Predicted: " in QToolTip.text()

    frame = page.canvas.mapFromScene(view.sceneBoundingRect()).boundingRect()
    start = QPoint(
        (point_in(view, rows[1]).x() + point_in(view, rows[2]).x()) // 2, frame.top() + 2
    )
    end = frame.bottomRight() - QPoint(2, 2)
    move(page, start)
    QTest.mousePress(page.canvas.viewport(), LEFT, pos=start)
    move(page, end, LEFT)
    QTest.mouseRelease(page.canvas.viewport(), LEFT, pos=end)
    assert {f["name"] for f in layer.selectedFeatures()} == set(small_study["name"][top[:2]])

    layer.selectByExpression("region = 'north'")
    close(page.canvas.views[1].highlight.getData()[0], small_study["asr"][39::-1])


def test_only_the_models_own_layer_lends_it_districts(alone, trained, train, project):
    other = project.addMapLayer(train(SEED=2)["PREDICTIONS"])
    alone.layers.setLayer(other)
    assert not show(alone, 1).canvas.views
    assert "group of at least ten" in alone.tabs.currentWidget().caption.text()
    alone.layers.setLayer(project.addMapLayer(trained["PREDICTIONS"].clone()))
    QTest.qWait(30)
    assert len(alone.tabs.currentWidget().canvas.views) == 6
    alone.layers.setLayer(other)  # the selection can now follow any copy of the districts
    assert alone.link.matched == 120


def test_the_dialog_outlives_its_layer_and_a_bad_file(dialog, tmp_path):
    QgsProject.instance().clear()
    dialog.link.select(dialog.evaluation.observed > 20)
    assert dialog.link.selected.any()
    (tmp_path / "x.ccamodel").write_text("no")
    dialog.open_file(tmp_path / "x.ccamodel")
    assert "damaged" in dialog.messages.currentItem().text()
