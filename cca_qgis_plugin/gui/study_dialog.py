"""The study's dialog: Processing's own, made to fit one screen."""

from __future__ import annotations

import re

from processing.gui.AlgorithmDialog import AlgorithmDialog
from processing.gui.ParametersPanel import ParametersPanel
from qgis.core import (
    Qgis,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingParameterDefinition,
    QgsProject,
)
from qgis.PyQt.QtCore import QMargins, QSize
from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QFormLayout, QLabel, QWidget

# What the layers of a study are usually called.
_NAMES = {
    "INPUT": "district|tambon|adm|ตำบล|พื้นที่",
    "CASES": "case|registry|ผู้ป่วย",
    "POPULATION": "pop|ประชากร",
    "STATIONS": "station|สถานี",
    "RASTER": "elev|dem|srtm|ความสูง",
    "WATER": "river|lake|water|แม่น้ำ|แหล่งน้ำ|ลำน้ำ|ทางน้ำ|ทะเลสาบ",
}


class _Panel(ParametersPanel):
    """Main parameters have their labels beside them, and advanced outputs go under Advanced."""

    def initWidgets(self) -> None:
        self._form, self._label = QFormLayout(QWidget(self)), QLabel()
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(4)
        super().initWidgets()

    def addParameterLabel(self, parameter: QgsProcessingParameterDefinition, label: QLabel) -> None:
        self._label = label

    def addOutputLabel(self, label: QLabel) -> None:
        self._label = label

    def addOutputWidget(self, widget: QWidget, stretch: int = 0) -> None:
        latest = list(self.wrappers.values())[-1]
        self.addParameterWidget(latest.parameterDefinition(), widget, stretch)

    def addParameterWidget(
        self, parameter: QgsProcessingParameterDefinition, widget: QWidget, stretch: int = 0
    ) -> None:
        label, self._label = self._label, None  # a check box has none
        if parameter.flags() & Qgis.ProcessingParameterFlag.Advanced:
            if label:
                super().addParameterLabel(parameter, label)
            super().addParameterWidget(parameter, widget, stretch)
            return
        if not self._form.rowCount():
            super().addParameterWidget(parameter, self._form.parentWidget())
        label.setText(parameter.description())
        label.setWordWrap(False)
        self._form.addRow(label, widget)


class StudyDialog(AlgorithmDialog):
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        room = self.screen().availableGeometry().size().shrunkBy(QMargins(0, 40, 0, 0))
        self.resize(self.size().expandedTo(QSize(1060, 620)).boundedTo(room))

    def getParametersPanel(self, algorithm: QgsProcessingAlgorithm, parent: QWidget) -> _Panel:
        panel = _Panel(parent, algorithm)
        panel.setParameters(_likely_layers())
        return panel


def _is_result(layer: QgsMapLayer) -> bool:
    names = layer.fields().names() if layer.type() == Qgis.LayerType.Vector else []
    return bool({"pyears", "reason"} & set(names))


def _likely_layers() -> dict[str, object]:
    """Layers by their names, other than the plugin's own results."""
    layers = [
        layer for layer in QgsProject.instance().mapLayers().values() if not _is_result(layer)
    ]
    likely: dict[str, object] = {}
    for name, usual in _NAMES.items():
        found = [layer.id() for layer in layers if re.search(usual, layer.name().lower())]
        if found and (name == "WATER" or len(found) == 1):
            likely[name] = found if name == "WATER" else found[0]
    return likely
