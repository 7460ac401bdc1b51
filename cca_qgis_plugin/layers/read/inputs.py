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
    QgsProcessingParameters,
    QgsProcessingUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...core.errors import InputError
from ...core.i18n import tr
from ..locations import Location, destination_of, layers_in, locations_of, unwrap
from .formats import is_file, is_table_file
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
            "multilayer": self._several,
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

    def _outputs(self) -> list[Location]:
        definitions = self._algorithm.destinationParameterDefinitions()
        given = (unwrap(self._parameters.get(each.name()), self._context) for each in definitions)
        return list(filter(None, (destination_of(str(each), "gpkg") for each in given if each)))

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
            text = _one_layer_of(str(layer), not is_table, self._outputs())
            layer = QgsProcessingUtils.mapLayerFromString(text, self._context, True, hint)
            if layer is None and is_file(text):
                raise InputError(
                    tr(
                        "'{file}' is damaged, or in a format that QGIS cannot read. Save a table "
                        "as CSV, and a map as a GeoPackage.",
                        file=Path(text).name,
                    )
                )
        if not isinstance(layer, QgsVectorLayer):
            raise InputError(self._algorithm.invalidSourceError(self._parameters, name))
        self._note(name, layer)
        ids = list(self._value("Source", name).allFeatureIds()) if narrowed else None
        source = Source(layer, self._context.transformContext(), ids)
        return TableLayer(layer, source, encoding) if is_table else source

    def _raster(self, name: str) -> RasterBand:
        return self._band(name, self._parameters.get(name))

    def _band(self, name: str, value: Any) -> RasterBand:
        layer = QgsProcessingParameters.parameterAsRasterLayer(
            self._algorithm.parameterDefinition(name), value, self._context
        )
        if layer is None:
            message = tr(
                "The raster '{layer}' cannot be opened. Check its path and format.",
                layer=unwrap(value, self._context),
            )
            raise InputError(message, [name])
        self._note(name, layer)
        return RasterBand(layer, self._value("Int", "BAND") or 1)

    def _several(self, name: str) -> list[Path] | list[RasterBand] | list[Source]:
        kind, value = (
            self._algorithm.parameterDefinition(name).layerType(),
            self._parameters.get(name),
        )
        values = value if isinstance(value, list) else [value]
        if kind == Qgis.ProcessingSourceType.Raster:
            return [self._band(name, each) for each in values]
        if kind != Qgis.ProcessingSourceType.File:
            return self._layers(name, values)
        paths = self._value("FileList", name)
        for path in paths:
            self._note(name, path)
        return list(map(Path, paths))

    def _layers(self, name: str, values: list[Any]) -> list[Source]:
        """QGIS silently drops a layer that it cannot open, and reads one layer of a file."""
        layers = []
        for value in values:
            found = self._algorithm.parameterAsLayerList({name: [value]}, name, self._context)
            if is_file(value) and len(within := layers_in(value)) > 1:
                found = [QgsVectorLayer(details.uri(), details.name()) for details in within]
                found = [layer for layer in found if layer.isSpatial() or not layer.isValid()]
            if not found or not all(
                isinstance(f, QgsVectorLayer) and f.isValid() and f.isSpatial() for f in found
            ):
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


def _one_layer_of(source: str, polygons: bool, outputs: list[Location]) -> str:
    """QGIS would take the first layer of a file that has several, without a word.

    What an earlier run wrote into the file, at the place of one of the `outputs`, is not meant.
    """
    layers = layers_in(source) if is_file(source) else []
    if len(layers) < 2:
        return source
    kinds = (Qgis.GeometryType.Polygon, Qgis.GeometryType.Unknown)
    fitting = [d for d in layers if not polygons or QgsWkbTypes.geometryType(d.wkbType()) in kinds]
    written = {
        d.name() for d in layers if any(map(Location(Path(source), d.name()).overlaps, outputs))
    }
    fitting = [details for details in fitting if details.name() not in written] or fitting
    meant = [details for details in fitting if details.name() == Path(source).stem] or fitting
    if len(meant) > 1:
        raise InputError(
            tr(
                "'{file}' has several layers ({layers}). Load the one you mean and choose it, or "
                "add |layername={first} or another to the path.",
                file=Path(source).name,
                layers=", ".join(details.name() for details in meant),
                first=meant[0].name(),
            )
        )
    return meant[0].uri() if meant else source
