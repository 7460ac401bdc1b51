"""Write one layer and its style into a file, and be sure that all of it arrived."""

from __future__ import annotations

import csv
import re
import sqlite3
import uuid
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsCoordinateTransformContext,
    QgsFeatureSink,
    QgsFileUtils,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QDateTime, Qt, QTime, QVariant
from qgis.PyQt.QtXml import QDomDocument

from ...core.feedback import Feedback
from ...core.i18n import tr
from ...core.tables.table import inert
from ..features import Features
from ..locations import Location, layers_in
from ..read.sources import plain
from ..styles import Style
from .staging import Staging

_STYLE = "CCA Incidence"
_OWN_TABLES = ("gpkg_", "rtree_", "sqlite_")  # of the format itself
_OWNER = "cca/file"  # a style's property: the name of the file that it was written for
_DATASET = re.compile(r"\.(gpkg|sqlite|shp|geojson|json|fgb|kml|gml|csv|xlsx|ods|tiff?|vrt)", re.I)


def fill(sink: QgsFeatureSink, features: Features, feedback: Feedback) -> None:
    """Add every feature, and close the sink."""
    try:
        for count, feature in enumerate(features):
            if count % 1000 == 0:
                feedback.check()
            if not sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert):
                raise OSError(sink.lastError())
        sink.flushBuffer()
    finally:
        sip.delete(sink)  # closes the file, even while a traceback refers to the sink


def write_layer(
    features: Features, style: Style | None, at: Location, staging: Staging, feedback: Feedback
) -> str:
    """Stage the layer, and return the source under which it will be found."""
    staged = Location(staging.file(at.path, afresh=_is_alone(at)), at.table)
    if at.in_database:
        write_into_database(features, style, staged, feedback)
        alone = at.table == at.path.stem and len(layers_in(staged.path)) == 1
        return str(at.path) if alone else f"{at.path}|layername={at.table}"
    if at.path.suffix.lower() == ".csv":
        _write_csv(features, staged.path)
        return str(at.path)
    _write_file(features, staged, feedback)
    if at.path.suffix.lower() == ".shp":
        for part in QgsFileUtils.sidecarFilesForPath(str(at.path)):
            staging.retire(Path(part))
    if style:
        _write_style_file(style, staged.path, at.path, feedback)
    return str(at.path)


def _is_alone(at: Location) -> bool:
    """Whether a GeoPackage holds this layer with our style and no more, and so needs no copy."""
    if at.path.suffix.lower() != ".gpkg" or not at.path.is_file():
        return False
    with closing(sqlite3.connect(at.path)) as database:
        listed = database.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
        tables = {name for (name,) in listed if not name.startswith(_OWN_TABLES)}
        others = "SELECT 1 FROM layer_styles WHERE styleName != ?"
        if "layer_styles" in tables and database.execute(others, [_STYLE]).fetchone():
            return False
    return tables - {"layer_styles"} == {at.table}


def _write(features: Features, at: Location, feedback: Feedback) -> None:
    options = QgsVectorFileWriter.SaveVectorOptions()
    driver = options.driverName = QgsVectorFileWriter.driverForExtension(at.path.suffix.lower())
    options.layerName, options.fileEncoding = at.table, "UTF-8"
    options.datasourceOptions = QgsVectorFileWriter.defaultDatasetOptions(driver)
    own = _free_key(features) if driver == "GPKG" else []
    options.layerOptions = own + QgsVectorFileWriter.defaultLayerOptions(driver)  # the first wins
    if at.path.exists():
        options.actionOnExistingFile = (
            QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
        )
    writer = QgsVectorFileWriter.create(
        at.path.as_posix(),
        features.fields,
        features.kind,
        features.crs,
        QgsCoordinateTransformContext(),
        options,
    )
    if writer.hasError() != QgsVectorFileWriter.WriterError.NoError:
        raise OSError(writer.errorMessage())
    fill(writer, features, feedback)


def _write_file(features: Features, at: Location, feedback: Feedback) -> None:
    """GDAL's drivers overlook a full disk, so they write to memory and Python copies the bytes."""
    memory = f"/vsimem/{uuid.uuid4().hex}"
    gdal.Mkdir(memory, 0o700)
    try:
        _write(features, Location(Path(memory, at.path.name), at.table), feedback)
        for name in gdal.ReadDir(memory):
            content = gdal.VSIGetMemFileBuffer_unsafe(f"{memory}/{name}")
            at.path.with_name(name).write_bytes(content or b"")
    finally:
        gdal.RmdirRecursive(memory)


def write_into_database(
    features: Features, style: Style | None, at: Location, feedback: Feedback
) -> None:
    replacing = at.path.exists() and _rows_in(at) is not None
    _write(features, at, feedback)
    if _rows_in(at) != len(features.rows):
        raise OSError(tr("rows are missing"))  # closing a file reports no error
    layer = _open(f"{at.path}|layername={at.table}")
    try:
        unindexed = layer.hasSpatialIndex() == Qgis.SpatialIndexPresence.NotPresent
        if unindexed and layer.isSpatial() and layer.storageType() == "GPKG":
            raise OSError(tr("its index is missing"))
        if style and layer.isSpatial():
            style(layer)
            save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)  # 3.44 on
            save(_STYLE, "", True, "")
            if not layer.listStylesInDatabase()[0] > 0:
                raise OSError(tr("its style is missing"))
    finally:
        sip.delete(layer)
    if replacing:  # or the earlier rows, which may have been hidden since, would linger unseen
        with closing(sqlite3.connect(at.path)) as database:
            database.executescript("PRAGMA synchronous = OFF; VACUUM")


def _rows_in(at: Location) -> int | None:
    """None if there is no such table. QGIS would keep the file open after reading its rows."""
    quoted = at.table.replace('"', '""')
    with closing(sqlite3.connect(at.path)) as database, suppress(sqlite3.OperationalError):
        return database.execute(f'SELECT count(*) FROM "{quoted}"').fetchone()[0]  # nosec B608
    return None


def _open(source: str) -> QgsVectorLayer:
    return QgsVectorLayer(source, "", "ogr", QgsVectorLayer.LayerOptions(loadDefaultStyle=False))


def _write_style_file(style: Style, staged: Path, destination: Path, feedback: Feedback) -> None:
    if not _owns_style_file(destination):
        feedback.warn(
            tr(
                "The style of '{name}' is not stored, since another file of that name would "
                "share it. Choose another name to keep the style.",
                name=destination.name,
            )
        )
        return
    layer, document = _open(str(staged)), QDomDocument()
    if layer.isSpatial():
        style(layer)
        layer.setCustomProperty(_OWNER, _mark(destination))
        layer.exportNamedStyle(document)
        staged.with_suffix(".qml").write_text(document.toString(), "utf-8")
    sip.delete(layer)


def _mark(path: Path) -> str:
    return f"written for {path.suffix.lower()}"


def _owns_style_file(path: Path) -> bool:
    """d.shp and d.gpkg both load d.qml."""
    style = path.with_suffix(".qml")
    if style.is_file() and _mark(path).encode() in style.read_bytes():
        return True
    namesakes = [other for other in path.parent.iterdir() if other.stem == path.stem]
    return not any(other != path and _DATASET.fullmatch(other.suffix) for other in namesakes)


def _write_csv(features: Features, path: Path) -> None:
    """With a byte order mark, for Excel, and with no text that it would run as a formula."""
    columns = [
        cells if field.isNumeric() and QVariant not in map(type, cells) else map(_csv_cell, cells)
        for field, cells in zip(features.fields, zip(*features.rows))
    ]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([map(inert, features.fields.names()), *zip(*columns)])


def _csv_cell(value: object) -> object:
    if isinstance(value, (QDateTime, QTime)):
        return value.toString(Qt.DateFormat.ISODate)
    return inert(plain(value))


def _free_key(features: Features) -> list[str]:
    """A GeoPackage drops a row whose `fid` repeats, and sorts by it. If ours cannot serve, it
    stays an ordinary field and the key gets another name."""
    fields, place = features.fields, features.fields.lookupField("fid")
    fids = [row[place] for row in features.rows] if place >= 0 else []
    if all(isinstance(fid, int) and fid >= 0 for fid in fids) and (np.diff(fids) > 0).all():
        return []
    names = (f"fid_{number}" for number in range(1, len(fields) + 1))
    return [f"FID={next(name for name in names if fields.lookupField(name) < 0)}"]
