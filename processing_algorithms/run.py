"""One run of an algorithm: its parameter values as Python objects, and its outputs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ..cca_qgis_plugin.core.errors import InputError
from ..cca_qgis_plugin.core.feedback import Feedback
from ..cca_qgis_plugin.core.i18n import tr
from ..cca_qgis_plugin.layers.destinations import check_destinations, unwrap
from ..cca_qgis_plugin.layers.districts import Districts
from ..cca_qgis_plugin.layers.formats import is_table_file
from ..cca_qgis_plugin.layers.outputs import Outputs
from ..cca_qgis_plugin.layers.sources import all_layers_of, plain
from ..cca_qgis_plugin.layers.tables import TableInput, file_behind


class Run:
    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self._algorithm, self._parameters, self.context = algorithm, parameters, context
        self.feedback = Feedback(
            feedback.pushInfo,
            feedback.pushWarning,
            lambda share: feedback.setProgress(100 * share),
            feedback.isCanceled,
        )
        self.outputs = Outputs(algorithm, parameters, context, self.feedback)

    def __enter__(self) -> Run:
        check_destinations(self._algorithm, self._parameters, self.context)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        committed = False
        try:
            if failure is None:
                self.outputs.commit()
                committed = True
                self.feedback.show_progress(1)
        finally:
            if not committed:
                self.outputs.discard()

    def value(self, kind: str, name: str) -> Any:
        """The result of the algorithm's parameterAs<kind>."""
        return getattr(self._algorithm, f"parameterAs{kind}")(self._parameters, name, self.context)

    def given(self, name: str) -> bool:
        return plain(unwrap(self._parameters.get(name), self.context)) not in (None, "")

    def text(self, name: str) -> str:
        return self.value("String", name)

    def names(self, name: str) -> list[str]:
        return list(dict.fromkeys(filter(None, self.value("Strings", name))))

    def whole(self, name: str) -> int:
        return self.value("Int", name)

    def number(self, name: str) -> float:
        return self.value("Double", name)

    def districts(self) -> Districts:
        return Districts(
            self._source("INPUT"),
            self.context.transformContext(),
            self.feedback,
            self._is_subset("INPUT"),
        )

    def table(self, name: str) -> TableInput:
        value = unwrap(self._parameters.get(name), self.context)

        def open_layer() -> QgsVectorLayer | None:
            if isinstance(value, QgsVectorLayer):
                return value
            return QgsProcessingUtils.mapLayerFromString(
                str(value), self.context, True, QgsProcessingUtils.LayerHint.Vector
            )

        if is_table_file(value) and not self._is_subset(name):
            return TableInput(Path(value), open_layer)
        source = self._source(name)
        return TableInput(file_behind(open_layer()), open_layer, source, self._is_subset(name))

    def vector_layers(self, name: str) -> list[QgsVectorLayer]:
        """QGIS silently drops a layer that it cannot open, and reads one layer of a file."""
        values = self._parameters[name]
        layers: list[QgsVectorLayer] = []
        for value in values if isinstance(values, list) else [values]:
            found = self._algorithm.parameterAsLayerList({name: [value]}, name, self.context)
            if not found or not all(isinstance(f, QgsVectorLayer) and f.isSpatial() for f in found):
                raise InputError(
                    tr(
                        "'{layer}' cannot be opened as a layer with geometry. Check its path.",
                        layer=unwrap(value, self.context),
                    )
                )
            layers += (
                all_layers_of(value, found[0], self.feedback) if isinstance(value, str) else found
            )
        return layers

    def _source(self, name: str) -> QgsProcessingFeatureSource:
        source = self.value("Source", name)
        if source is None:
            raise InputError(self._algorithm.invalidSourceError(self._parameters, name))
        return source

    def _is_subset(self, name: str) -> bool:
        value = self._parameters.get(name)
        return isinstance(value, QgsProcessingFeatureSourceDefinition) and bool(
            value.selectedFeaturesOnly or value.featureLimit >= 0 or value.filterExpression
        )
