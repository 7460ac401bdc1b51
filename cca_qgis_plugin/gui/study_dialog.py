"""The study's dialog: Processing's own, made to fit one screen."""

from __future__ import annotations

import re

from processing.gui.AlgorithmDialog import AlgorithmDialog
from processing.gui.ParametersPanel import ParametersPanel
from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingParameterDefinition,
    QgsProject,
)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtWidgets import QFormLayout, QLabel, QWidget

# What the layers of a study are usually called.
_NAMES = {
    "INPUT": "district|tambon|adm|ตำบล|พื้นที่",
    "CASES": "case|registry|ผู้ป่วย",
    "POPULATION": "pop|ประชากร",
    "STATIONS": "station|สถานี",
    "WATER": "river|lake|water|น้ำ|ทะเลสาบ",
}


class _Panel(ParametersPanel):
    """Main parameters have their labels beside them, and advanced outputs go under Advanced."""

    def initWidgets(self) -> None:
        self._form, self._label = QFormLayout(QWidget(self)), QLabel()
        self._form.setContentsMargins(0, 0, 0, 0)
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
        self._form.addRow(label, widget)


class StudyDialog(AlgorithmDialog):
    def __init__(self, algorithm: QgsProcessingAlgorithm, parent: QWidget | None = None) -> None:
        super().__init__(algorithm, parent=parent)
        self.resize(self.size().expandedTo(QSize(1060, 660)))

    def getParametersPanel(self, algorithm: QgsProcessingAlgorithm, parent: QWidget) -> _Panel:
        panel = _Panel(parent, algorithm)
        panel.setParameters(_likely_layers())
        return panel


def _likely_layers() -> dict[str, object]:
    """Layers by their names, other than the plugin's own results."""
    layers = [
        layer
        for layer in QgsProject.instance().mapLayers().values()
        if layer.type() == Qgis.LayerType.Vector and layer.fields().lookupField("pyears") < 0
    ]
    likely: dict[str, object] = {}
    for name, usual in _NAMES.items():
        found = [layer.id() for layer in layers if re.search(usual, layer.name().lower())]
        if found and (name == "WATER" or len(found) == 1):
            likely[name] = found if name == "WATER" else found[0]
    return likely
