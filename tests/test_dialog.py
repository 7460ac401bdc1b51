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

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton


@pytest.fixture
def layer(small_study):
    """The districts in another order, with other feature ids than in training."""
    yield QgsProject.instance().addMapLayer(to_layer(small_study[::-1], squares(120)[::-1]))
    QgsProject.instance().clear()


@pytest.fixture
def dialog(trained, layer):
    dialog = EvaluationDialog()
    dialog.open_file(Path(trained["MODEL_FILE"]))
    dialog.show()
    yield dialog
    dialog.close()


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


def test_every_choice_draws_and_every_page_exports(dialog, tmp_path):
    for tab in range(dialog.tabs.count()):
        page = show(dialog, tab)
        for box in page.findChildren(QComboBox):
            for index in reversed(range(box.count())):
                box.setCurrentIndex(index)
                assert page.canvas.ci.items
        for suffix in ("png", "csv"):
            dialog.export(tmp_path / f"{tab}.{suffix}")
        assert QImage(str(tmp_path / f"{tab}.png")).width() > 900
        assert len(pd.read_csv(tmp_path / f"{tab}.csv")) > 1
    assert dialog.minimumSizeHint().width() < 1300


def test_the_export_has_the_layers_predictions(dialog, trained, tmp_path):
    show(dialog, 1).boxes["region"].setCurrentText("south")
    dialog.export(tmp_path / "south.csv")
    exported, rows = pd.read_csv(tmp_path / "south.csv"), to_frame(trained["PREDICTIONS"])[80:]
    assert list(exported["name"]) == list(rows["name"])
    close(exported["pred_xgb"], rows["pred_xgb"])


def test_hovering_dragging_and_the_map(dialog, layer, small_study):
    page, top = show(dialog, 1), small_study["asr"].nlargest(3).index
    view = page.canvas.views[0]
    move(page, point_in(view, top[0]))
    assert small_study["name"][top[0]] in QToolTip.text()
    assert f"Observed: {small_study['asr'][top[0]]:.3g}<br>Predicted: " in QToolTip.text()

    frame = page.canvas.mapFromScene(view.sceneBoundingRect()).boundingRect()
    start = QPoint((point_in(view, top[1]).x() + point_in(view, top[2]).x()) // 2, frame.top() + 2)
    end = frame.bottomRight() - QPoint(2, 2)
    move(page, start)
    QTest.mousePress(page.canvas.viewport(), LEFT, pos=start)
    move(page, end, LEFT)
    QTest.mouseRelease(page.canvas.viewport(), LEFT, pos=end)
    assert {f["name"] for f in layer.selectedFeatures()} == set(small_study["name"][top[:2]])

    layer.selectByExpression("region = 'north'")
    close(page.canvas.views[1].highlight.getData()[0], small_study["asr"][:40])


def test_the_dialog_outlives_its_layer_and_a_bad_file(dialog, tmp_path):
    QgsProject.instance().clear()
    dialog.link.select(dialog.evaluation.observed > 20)
    assert dialog.link.selected.any()
    (tmp_path / "x.ccamodel").write_text("no")
    dialog.open_file(tmp_path / "x.ccamodel")
    assert "damaged" in dialog.messages.currentItem().text()
