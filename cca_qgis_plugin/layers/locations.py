"""Where layers and parameter values point on disk. Light enough to import at start-up."""

from __future__ import annotations

import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsProviderRegistry,
    QgsProviderSublayerDetails,
    QgsRasterLayer,
)

DATABASES = (".gpkg", ".sqlite")

_IN_DATABASE = re.compile(r"ogr:dbname='(.*)' table=\"(.*?)\".*|(.*)\|layername=([^|]*).*")


class Location(NamedTuple):
    path: Path
    table: str = ""  # empty for the whole file

    @property
    def in_database(self) -> bool:
        return self.path.suffix.lower() in DATABASES

    def overlaps(self, other: Location) -> bool:
        if self.path.exists() and other.path.exists():
            same_file = self.path.samefile(other.path)
        else:
            same_file = self.path.resolve() == other.path.resolve()
        apart = self.in_database and self.table and other.table
        return same_file and not (apart and self.table.lower() != other.table.lower())


def unwrap(value: Any, context: QgsProcessingContext) -> Any:
    """The layer or text within a parameter value."""
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        value = value.source
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink
    if isinstance(value, QgsProperty):
        value = value.value(context.expressionContext())[0]
    return value


def destination_of(text: str, extension: str) -> Location | None:
    """Where an output layer goes; None unless that is a file."""
    if found := _IN_DATABASE.fullmatch(text):
        text, table = found.group(1) or found.group(3), found.group(2) or found.group(4)
    elif text == "TEMPORARY_OUTPUT" or re.match(r"\w{2,}:", text):
        return None
    else:
        table = ""
    path = Path(text if Path(text).suffix else f"{text}.{extension}")
    return Location(path, table or path.stem)


def layers_in(path: Path | str) -> list[QgsProviderSublayerDetails]:
    return QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(str(path))


def rasters_in(path: Path) -> list[str]:
    """The names of a GeoPackage's rasters."""
    query = "SELECT table_name FROM gpkg_contents WHERE data_type NOT IN ('features', 'attributes')"
    if path.suffix.lower() == ".gpkg" and path.is_file():
        with closing(sqlite3.connect(path)) as database, suppress(sqlite3.Error):
            return [name for (name,) in database.execute(query)]
    return []


def locations_of(source: QgsMapLayer | str) -> list[Location]:
    """The path of a database stands for all its layers, but a layer opened by it shows one."""
    if isinstance(source, str):
        parts = QgsProviderRegistry.instance().decodeUri("ogr", source)
    else:
        parts = QgsProviderRegistry.instance().decodeUri(source.providerType(), source.source())
    if not parts.get("path"):
        return []
    whole = Location(Path(parts["path"]), parts.get("layerName") or "")
    if whole.table or not whole.in_database or not whole.path.is_file():
        return [whole]
    tables = [layer.name() for layer in layers_in(whole.path)]
    if isinstance(source, QgsRasterLayer):
        tables = rasters_in(whole.path)
    elif not isinstance(source, str):
        tables = tables[parts.get("layerId") or 0 :][:1]
    return [Location(whole.path, table) for table in tables] or [whole]
