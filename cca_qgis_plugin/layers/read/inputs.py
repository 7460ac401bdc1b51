"""Take what a run needs from the project, on the thread that owns its layers."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ...core.errors import InputError
from ...core.i18n import tr
from ..locations import Location, layers_in, locations_of, unwrap
from .formats import is_table_file
from .raster import RasterBand
from .sources import Source
from .tables import TableFile, TableLayer


class Inputs:
    """Each input that was given, by parameter, as an object that a worker thread may read."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
    ) -> None:
        self._algorithm, self._parameters, self._context = algorithm, parameters, context
        self.taken: dict[str, Any] = {}
        self.locations: list[tuple[str, Location]] = []
        takers = {
            "source": self._source,
            "raster": self._raster,
            "multilayer": self._layers,
            "file": self._file,
        }
        for definition in algorithm.parameterDefinitions():
            name, take = definition.name(), takers.get(definition.type())
            optional = definition.flags() & Qgis.ProcessingParameterFlag.Optional
            if take and (unwrap(parameters.get(name), context) or not optional):
                self.taken[name] = take(name)
        del self._context  # it stays with this thread

    def _value(self, kind: str, name: str) -> Any:
        return getattr(self._algorithm, f"parameterAs{kind}")(self._parameters, name, self._context)

    def _note(self, name: str, source: QgsMapLayer | str) -> None:
        self.locations += [(name, location) for location in locations_of(source)]

    def _file(self, name: str) -> Path:
        self._note(name, path := self._value("File", name))
        return Path(path)

    def _source(self, name: str) -> Source | TableFile | TableLayer:
        definition, value = self._algorithm.parameterDefinition(name), self._parameters.get(name)
        is_table = int(Qgis.ProcessingSourceType.Vector) in definition.dataTypes()
        narrowed = isinstance(value, QgsProcessingFeatureSourceDefinition) and bool(
            value.selectedFeaturesOnly or value.featureLimit >= 0 or value.filterExpression
        )
        encoding = self._value("String", "ENCODING").strip()
        layer = unwrap(value, self._context)
        if is_table and is_table_file(layer) and not narrowed:
            self._note(name, layer)
            return TableFile(Path(layer), encoding)
        if not isinstance(layer, QgsMapLayer):
            hint = QgsProcessingUtils.LayerHint.Vector
            layer = QgsProcessingUtils.mapLayerFromString(str(layer), self._context, True, hint)
        if not isinstance(layer, QgsVectorLayer):
            raise InputError(self._algorithm.invalidSourceError(self._parameters, name))
        self._note(name, layer)
        ids = list(self._value("Source", name).allFeatureIds()) if narrowed else None
        source = Source(layer, self._context.transformContext(), ids)
        return TableLayer(layer, source, encoding) if is_table else source

    def _raster(self, name: str) -> RasterBand:
        layer = self._value("RasterLayer", name)
        if layer is None:
            raise InputError(tr("The raster cannot be opened. Check its path and format."), [name])
        self._note(name, layer)
        return RasterBand(layer, self._value("Int", "BAND") or 1)

    def _layers(self, name: str) -> list[Source]:
        """QGIS silently drops a layer that it cannot open, and reads one layer of a file."""
        values, layers = self._parameters.get(name), []
        for value in values if isinstance(values, list) else [values]:
            found = self._algorithm.parameterAsLayerList({name: [value]}, name, self._context)
            if isinstance(value, str) and value.lower().endswith(".gpkg"):
                spatial = [d for d in layers_in(value) if d.wkbType() != Qgis.WkbType.NoGeometry]
                found = [QgsVectorLayer(details.uri(), details.name()) for details in spatial]
            if not found or not all(isinstance(f, QgsVectorLayer) and f.isSpatial() for f in found):
                raise InputError(
                    tr(
                        "'{layer}' cannot be opened as a layer with geometry. Check its path.",
                        layer=unwrap(value, self._context),
                    )
                )
            layers += found
        for layer in layers:
            self._note(name, layer)
        return [Source(layer, self._context.transformContext()) for layer in layers]
