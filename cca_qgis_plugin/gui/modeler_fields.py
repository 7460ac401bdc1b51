"""Offer the fields that earlier steps add, where the model designer asks for a field name.

QGIS shows a bare text box there, so a completer is attached to the box when it gets the focus.
"""

from __future__ import annotations

from qgis.core import Qgis, QgsProcessingContext, QgsProcessingModelAlgorithm
from qgis.gui import QgsProcessingModelerParameterWidget
from qgis.PyQt.QtCore import QModelIndex
from qgis.PyQt.QtWidgets import QCompleter, QLineEdit, QWidget


class _FieldCompleter(QCompleter):
    """Completes the last name of a list that semicolons separate."""

    def splitPath(self, path: str) -> list[str]:
        return [path.split(";")[-1].strip()]

    def pathFromIndex(self, index: QModelIndex) -> str:
        return ";".join([*self.widget().text().split(";")[:-1], index.data()])


def offer_fields(_: QWidget | None, focused: QWidget | None) -> None:
    """A slot for QApplication.focusChanged."""
    if not isinstance(focused, QLineEdit) or focused.completer():
        return
    model, parameter = getattr(focused.window(), "model", None), focused.parent()
    if not isinstance(model, QgsProcessingModelAlgorithm):
        return
    while parameter and not isinstance(parameter, QgsProcessingModelerParameterWidget):
        parameter = parameter.parent()
    if parameter and parameter.parameterDefinition().type() == "field":
        names = _added_fields(model, getattr(focused.window(), "childId", None) or "")
        focused.setCompleter(_FieldCompleter(names, focused))
        if not focused.text():
            focused.completer().complete()


def _added_fields(model: QgsProcessingModelAlgorithm, step_id: str) -> list[str]:
    """The new fields of our steps that can come before the one being edited."""
    later, names = {step_id, *model.dependentChildAlgorithms(step_id)}, set()
    for key, step in model.childAlgorithms().items():
        algorithm = step.algorithm()
        if key in later or not step.algorithmId().startswith("cca:") or algorithm is None:
            continue
        values = {
            name: sources[0].staticValue()
            for name, sources in step.parameterSources().items()
            if sources
            and sources[0].source() == Qgis.ProcessingModelChildParameterSource.StaticValue
        }
        for sink in algorithm.destinationParameterDefinitions():
            if sink.type() == "sink" and sink.hasGeometry():
                told = algorithm.sinkProperties(sink.name(), values, QgsProcessingContext(), {})
                names.update(told.fields.names())
    return sorted(names)
