"""An algorithm's parameter values as Python objects. It needs no library beyond QGIS."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingAlgorithm, QgsProcessingContext, QgsProcessingFeedback
from qgis.PyQt.QtCore import QVariant

from ...cca_qgis_plugin.core.feedback import Feedback
from ...cca_qgis_plugin.layers.locations import unwrap


class Values:
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
    ) -> None:
        self._algorithm, self._parameters, self._context = algorithm, parameters, context

    def value(self, kind: str, name: str) -> Any:
        """The result of the algorithm's parameterAs<kind>."""
        return getattr(self._algorithm, f"parameterAs{kind}")(self._parameters, name, self._context)

    def given(self, name: str) -> bool:
        value = unwrap(self._parameters.get(name), self._context)
        return not isinstance(value, QVariant) and value not in (None, "", [])

    def text(self, name: str) -> str:
        return self.value("String", name)

    def names(self, name: str) -> list[str]:
        return list(dict.fromkeys(filter(None, self.value("Strings", name))))

    def whole(self, name: str) -> int:
        return self.value("Int", name)

    def number(self, name: str) -> float:
        return self.value("Double", name)

    def ticked(self, name: str) -> bool:
        return self.value("Boolean", name)

    def choice(self, name: str) -> int:
        return self.value("Enum", name)

    def choices(self, name: str) -> list[int]:
        return sorted(set(self.value("Enums", name))) if self.given(name) else []


def core_feedback(feedback: QgsProcessingFeedback) -> Feedback:
    return Feedback(
        feedback.pushInfo,
        feedback.pushWarning,
        lambda share: feedback.setProgress(100 * share),
        feedback.isCanceled,
    )
