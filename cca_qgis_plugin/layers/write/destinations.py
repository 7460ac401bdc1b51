"""Where a run's outputs go, checked before any work so that no harm can come of writing them."""

from __future__ import annotations

import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingDestinationParameter,
    QgsProcessingOutputLayerDefinition,
    QgsVectorFileWriter,
)

from ...core.errors import InputError
from ...core.i18n import first_few, tr
from ..locations import Location, destination_of, layers_in, locations_of, rasters_in, unwrap


@dataclass(frozen=True)
class Destination:
    parameter: QgsProcessingDestinationParameter
    value: Any
    location: Location | None  # None for what Processing writes itself: memory, a server, a merge
    shown_by: list[str]  # the ids of its open layers, found before writing reorders a database


def plan_destinations(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    context: QgsProcessingContext,
    inputs: list[tuple[str, Location]],
) -> dict[str, Destination]:
    """The outputs that are wanted, by parameter. Call it on the project's thread."""
    planned, taken = {}, list(inputs)
    for parameter in algorithm.destinationParameterDefinitions():
        name, value = parameter.name(), parameters.get(parameter.name())
        if not unwrap(value, context):  # batch mode wraps a blank cell in a definition
            if parameter.flags() & Qgis.ProcessingParameterFlag.Optional:
                continue
            value = "TEMPORARY_OUTPUT"
        if parameter.type() != "sink":
            path = algorithm.parameterAsFileOutput({name: value}, name, context)
            location: Location | None = Location(Path(path))
        elif isinstance(value, QgsProcessingOutputLayerDefinition) and value.useRemapping():
            location = None
        else:
            location = destination_of(str(unwrap(value, context)), parameter.defaultFileExtension())
        shown_by = layers_at(location, context) if location else []
        if location and parameter.type() != "folderDestination":
            _check_destination(name, location, taken, shown_by)
            taken.append((name, location))
        if location and parameter.type() == "sink":
            _refuse_format(parameter, location)
        planned[name] = Destination(parameter, value, location, [each.id() for each in shown_by])
    return planned


def _check_destination(
    name: str, location: Location, taken: list[tuple[str, Location]], shown_by: list[QgsMapLayer]
) -> None:
    """Refuse a place that another parameter has `taken`, or that cannot be replaced now."""
    path = location.path
    for other, its_location in taken:
        if location.overlaps(its_location):
            raise InputError(
                tr(
                    "{output} would overwrite {other} in '{path}'. Choose another file, or name "
                    "a layer of a GeoPackage for each, as in study.gpkg|layername=rates.",
                    output=name,
                    other=other,
                    path=path,
                )
            )
    if path.exists() and not path.is_file():
        raise InputError(tr("'{path}' is not a file. Choose a file name.", path=path))
    for layer in shown_by:
        if layer.isModified():
            raise InputError(
                tr(
                    "'{layer}' has unsaved edits, and would be replaced. Save or discard them, or "
                    "choose another file.",
                    layer=layer.name(),
                )
            )
    _refuse_locked(location)


def layers_at(location: Location, context: QgsProcessingContext) -> list[QgsMapLayer]:
    """The open layers that show what is at `location`."""
    stores = [store for store in (context.project(), context.temporaryLayerStore()) if store]
    layers = [layer for store in stores for layer in store.mapLayers().values()]
    return [layer for layer in layers if any(map(location.overlaps, locations_of(layer)))]


def _refuse_locked(location: Location) -> None:
    path = location.path.resolve()
    try:
        tempfile.TemporaryFile(dir=next(p for p in path.parents if p.exists())).close()
        if location.in_database and path.exists():
            with closing(sqlite3.connect(path, timeout=2, isolation_level=None)) as database:
                database.execute("BEGIN IMMEDIATE")
        elif path.exists():
            path.open("r+b").close()
            path.rename(path)  # Windows refuses this while any program has the file open
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            tr(
                "'{path}' is locked or cannot be written ({reason}). Close it in other programs "
                "and remove its layers from the project, or choose another file.",
                path=location.path,
                reason=error,
            )
        ) from error


def _refuse_format(parameter: QgsProcessingDestinationParameter, location: Location) -> None:
    """MapInfo turns NULL into 0, and some formats cannot hold a table without geometry."""
    path, suffix = location.path, location.path.suffix.lower()
    unfit = [".tab", ".mif", ".dbf", ".gdb", *([] if parameter.hasGeometry() else [".shp", ".fgb"])]
    if suffix in unfit or not QgsVectorFileWriter.driverForExtension(suffix):
        raise InputError(
            tr(
                "{output} cannot be stored faithfully as {suffix}. Choose a GeoPackage or CSV.",
                output=parameter.name(),
                suffix=path.suffix,
            )
        )
    if lost := _others_replaced(location):
        raise InputError(
            tr(
                "'{path}' holds other layers or sheets, which {output} would replace: {names}. "
                "Choose another file, or a new layer of a GeoPackage.",
                path=path,
                output=parameter.name(),
                names=first_few(lost),
            )
        )


def _others_replaced(location: Location) -> list[str]:
    """What would be lost beside an earlier output. A plain path asks for a file of one layer."""
    path, table = location
    if location.in_database:
        return [name for name in rasters_in(path) if name.lower() == table.lower()]
    names = list(dict.fromkeys(layer.name() for layer in layers_in(path))) if path.exists() else []
    is_meant = len(names) == 1 and (table == path.stem or names[0] in (table, path.stem))
    return [] if is_meant else names
