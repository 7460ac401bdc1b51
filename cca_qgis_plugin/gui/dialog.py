"""The dialog for exploring results: the models' evaluation, and each district's trend."""

from __future__ import annotations

import html
from pathlib import Path

from qgis.core import Qgis, QgsVectorLayer
from qgis.gui import QgsMapLayerComboBox, QgsMessageBar
from qgis.PyQt.QtCore import QSignalBlocker, Qt
from qgis.PyQt.QtWidgets import (
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from .. import resources
from ..core.errors import InputError
from ..core.evaluation.results import Evaluation
from ..core.i18n import tr
from ..core.storage import model_file
from ..core.tables.table import inert
from .map_link import MapLink, likely_layer
from .pages import Page, evaluation_pages, rich_label
from .project_layers import polygon_layers
from .scored_layer import with_districts
from .trend_page import TrendPage


class EvaluationDialog(QDialog):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle(tr("Explore results"))
        self.setWindowIcon(resources.icon("plugin"))
        self.resize(1120, 660)
        self.evaluation: Evaluation | None = None
        self._given: Evaluation | None = None  # before any layer lent it districts
        self.link: MapLink | None = None
        self.messages, self.tabs, self.layers = QgsMessageBar(), QTabWidget(), QgsMapLayerComboBox()
        self.layers.setFilters(Qgis.LayerFilter.PolygonLayer)
        self.layers.setAllowEmptyLayer(True)
        self.layers.setMinimumWidth(240)
        self.layers.layerChanged.connect(self._choose_layer)
        self._linked = QLabel()
        hint = rich_label(
            html.escape(
                tr("Train models, or open a model file, to see how far they can be trusted.")
            )
        )
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.tabs.addTab(hint, tr("Verdict"))
        self.trend = TrendPage()
        self.tabs.addTab(self.trend, tr("District trend"))
        layout = QVBoxLayout(self)
        layout.addWidget(self.messages)
        layout.addWidget(self.tabs, 1)
        layout.addLayout(self._footer())
        self.tabs.currentChanged.connect(self._enable_export)
        if self.trend.has_trends:
            self.tabs.setCurrentWidget(self.trend)

    def _footer(self) -> QHBoxLayout:
        row = QHBoxLayout()
        for widget in (QLabel(tr("Linked layer")), self.layers, self._linked):
            row.addWidget(widget)
        row.addStretch()
        actions = {
            tr("Open model file…"): self._ask_to_open,
            tr("Export PNG…"): lambda: self._ask_to_export("png"),
            tr("Export CSV…"): lambda: self._ask_to_export("csv"),
            tr("Close"): self.close,
        }
        self._buttons = [
            QPushButton(text, autoDefault=False, clicked=slot) for text, slot in actions.items()
        ]
        for button in self._buttons:
            row.addWidget(button)
        self._enable_export()
        return row

    def _enable_export(self) -> None:
        for button in self._buttons[1:3]:
            button.setEnabled(isinstance(self.tabs.currentWidget(), Page))

    def show_evaluation(self, evaluation: Evaluation) -> None:
        if evaluation is not self._given:
            self._given = evaluation
            with QSignalBlocker(self.layers):
                self.layers.setLayer(likely_layer())
            self._show(with_districts(evaluation, polygon_layers()), tab=0)

    def _show(self, evaluation: Evaluation, tab: int) -> None:
        while self.tabs.widget(0) is not self.trend:
            self.tabs.widget(0).deleteLater()
            self.tabs.removeTab(0)
        if self.link:
            self.link.set_layer(None)
            self.link.deleteLater()
        self.evaluation, self.link = evaluation, MapLink(evaluation, self)
        self._link_layer(self.layers.currentLayer())
        for place, (title, page) in enumerate(evaluation_pages(evaluation, self.link).items()):
            self.tabs.insertTab(place, page, title)
        self.tabs.setCurrentIndex(tab)
        self.setWindowTitle(
            tr("Explore results: {target}", target=evaluation.label(evaluation.target))
        )

    def _choose_layer(self, layer: QgsVectorLayer | None) -> None:
        if self.evaluation is None:
            return
        fuller = with_districts(self.evaluation, [layer] if layer else [])
        if fuller is self.evaluation:
            self._link_layer(layer)
        else:
            self._show(fuller, self.tabs.currentIndex())

    def _link_layer(self, layer: QgsVectorLayer | None) -> None:
        if self.link:
            self.link.set_layer(layer)
            count = len(self.link.selected)
            self._linked.setText(
                tr("{found} of {all} districts found", found=self.link.matched, all=count)
                if count
                else tr("Link its predicted layer to see districts")
            )

    def done(self, result: int) -> None:
        self._link_layer(None)
        super().done(result)

    def open_file(self, path: Path) -> None:
        try:
            self.show_evaluation(model_file.load(path).evaluation)
        except InputError as error:
            self._warn(str(error))

    def export(self, path: Path) -> None:
        """Save the current page as a picture or, for .csv, as the numbers behind it."""
        page = self.tabs.currentWidget()
        try:
            if path.suffix.lower() == ".csv":
                # The mark lets Excel read Thai names.
                page.figure.table.map(inert).to_csv(path, index=False, encoding="utf-8-sig")
            elif not page.grab().save(str(path), "PNG"):
                raise OSError(path)
        except OSError:
            self._warn(tr("'{path}' could not be written. Choose another place.", path=path))

    def _warn(self, message: str) -> None:
        self.messages.pushWarning("", html.escape(message))

    def _ask_to_open(self) -> None:
        path, _ = QFileDialog.getOpenFileName(
            self, tr("Open model file"), "", tr("Model files") + " (*.ccamodel)"
        )
        if path:
            self.open_file(Path(path))

    def _ask_to_export(self, suffix: str) -> None:
        chooser = QFileDialog(self, tr("Export"), "", f"*.{suffix}")
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chooser.setDefaultSuffix(suffix)
        if chooser.exec():
            self.export(Path(chooser.selectedFiles()[0]))
