"""Where parameter values point on disk, and guards against a harmful destination."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsProviderRegistry,
)

from ..core.errors import InputError
from ..core.i18n import tr

_INPUT_TYPES = ("source", "vector", "raster", "multilayer", "file")
_IN_DATABASE = re.compile(r"ogr:dbname='(.*)' table=\"(.*?)\"")


class Location(NamedTuple):
    path: Path | None
    table: str  # empty for the whole file

    def overlaps(self, other: Location) -> bool:
        if self.path is None or other.path is None:
            return False
        both_exist = self.path.exists() and other.path.exists()
        same_file = (
            self.path.samefile(other.path)
            if both_exist
            else self.path.resolve() == other.path.resolve()
        )
        return same_file and (
            not self.table or not other.table or self.table.lower() == other.table.lower()
        )


def unwrap(value: Any, context: QgsProcessingContext) -> Any:
    """The layer or text within a parameter value."""
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        value = value.source
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink
    if isinstance(value, QgsProperty):
        value = value.value(context.expressionContext())[0]
    return value


def destination_of(value: Any, context: QgsProcessingContext, extension: str = "") -> Location:
    text = str(unwrap(value, context) or "")
    if found := _IN_DATABASE.match(text):
        return Location(Path(found.group(1)), found.group(2))
    if not text or text == "TEMPORARY_OUTPUT" or re.match(r"\w{2,}:", text):
        return Location(None, "")
    return Location(Path(text if Path(text).suffix or not extension else f"{text}.{extension}"), "")


def _sources_of(value: Any, context: QgsProcessingContext) -> list[Location]:
    """A GeoPackage without a layer name stands for all its layers."""
    value = unwrap(value, context)
    if isinstance(value, str) and value:
        loaded = QgsProcessingUtils.mapLayerFromString(value, context, allowLoadingNewLayers=False)
        value = value if loaded is None else loaded
    provider, uri = (
        (value.providerType(), value.source())
        if isinstance(value, QgsMapLayer)
        else ("ogr", str(value or ""))
    )
    parts = QgsProviderRegistry.instance().decodeUri(provider, uri)
    path = Path(parts["path"]) if parts.get("path") else None
    tables = [parts.get("layerName") or ""]
    if not tables[0] and path and path.suffix.lower() == ".gpkg" and path.is_file():
        found = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(str(path))
        tables = [details.name() for details in found] or tables
    return [Location(path, table) for table in tables]


def check_destinations(
    algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any], context: QgsProcessingContext
) -> None:
    taken: list[tuple[str, Location]] = []
    for definition in algorithm.parameterDefinitions():
        if definition.type() in _INPUT_TYPES:
            value = parameters.get(definition.name())
            values = value if isinstance(value, list) else [value]
            taken += [
                (definition.name(), at) for each in values for at in _sources_of(each, context)
            ]
    for definition in algorithm.destinationParameterDefinitions():
        location = destination_of(
            parameters.get(definition.name()), context, definition.defaultFileExtension()
        )
        for name, other in taken:
            if location.overlaps(other):
                raise InputError(
                    tr(
                        "{output} would overwrite {other} in '{path}'. Choose another file, or "
                        "another layer of a GeoPackage.",
                        output=definition.name(),
                        other=name,
                        path=location.path,
                    )
                )
        _refuse_open_layer(location, context)
        _refuse_format(definition, location)
        taken.append((definition.name(), location))


def _refuse_format(output: QgsProcessingParameterDefinition, location: Location) -> None:
    """MapInfo turns NULL into 0, and the others cannot hold a table without geometry."""
    unfit = [".tab", ".mif", ".dbf"]
    if output.type() == "sink" and not output.hasGeometry():
        unfit += [".shp", ".fgb"]
    if location.path and location.path.suffix.lower() in unfit:
        raise InputError(
            tr(
                "{output} cannot be stored faithfully as {suffix}. Choose a GeoPackage or CSV.",
                output=output.name(),
                suffix=location.path.suffix,
            )
        )


def _refuse_open_layer(location: Location, context: QgsProcessingContext) -> None:
    """QGIS would go on showing the old rows, and would hand them to the next step of a model."""
    layers = context.project().mapLayers().values() if location.path and context.project() else []
    for layer in layers:
        if any(map(location.overlaps, _sources_of(layer, context))):
            raise InputError(
                tr(
                    "'{path}' is open in the project as '{layer}'. Remove that layer, or choose "
                    "another file.",
                    path=location.path,
                    layer=layer.name(),
                )
            )
