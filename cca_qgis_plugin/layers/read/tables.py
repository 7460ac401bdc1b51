"""The one reader of case, population and station tables, by path or as a loaded layer.

QGIS guesses encodings and types, and misreads without a word. So a layer that is just its file
is read from that file. A selection, filter, join or edit makes the layer's features the table.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from qgis.core import Qgis, QgsFeatureRequest, QgsProviderRegistry, QgsVectorLayer, QgsWkbTypes
from qgis.PyQt.QtCore import QUrl, QUrlQuery

from ...core.errors import InputError
from ...core.feedback import Feedback
from ...core.i18n import tr
from ...core.tables.files import decode, read_grid
from ...core.tables.headers import Request
from ...core.tables.numbers import read_numbers
from ...core.tables.table import Table
from ..projection import WGS84, points_to_lonlat
from .formats import is_table_file
from .sources import Source, field_position, shapes_of
from .table_files import is_workbook, read_file, refuse_shifted_dates

_NUMBERED = re.compile(r"[Ff]ield_?\d+")  # what QGIS calls a column without a name


@dataclass(frozen=True)
class TableFile:
    path: Path
    encoding: str  # empty for the detected one
    sheet: str = ""
    has_points = False

    @property
    def name(self) -> str:
        return self.path.name

    def read(
        self, names: Sequence[str], feedback: Feedback, others: bool = False, private: bool = False
    ) -> Table:
        """The columns `names`, under those names, and with `others` the rest too."""
        request = Request(self.name, names, others, self.encoding, self._qgis_names)
        return _numbered(read_file(self.path, self.sheet, request, feedback), private)

    def _qgis_names(self) -> list[str]:
        uri = f"{self.path}|layername={self.sheet}" if self.sheet else str(self.path)
        return QgsVectorLayer(uri).fields().names()


class TableLayer:
    def __init__(self, layer: QgsVectorLayer, source: Source, encoding: str) -> None:
        """Takes all that it needs of `layer`, which it does not keep."""
        self.name, self.source = source.name, source
        self._provider, self._uri = layer.providerType(), layer.source()
        parts = QgsProviderRegistry.instance().decodeUri(self._provider, self._uri)
        self._file = None
        if is_table_file(parts.get("path")) and not parts.get("vsiPrefix"):
            self._file = TableFile(Path(parts["path"]), encoding, parts.get("layerName") or "")
        self._edits = layer.editBuffer().changedAttributeValues() if layer.isModified() else {}
        narrowed = source.ids is not None or layer.subsetString() or "skipLines=" in self._uri
        widened = len(source.fields) != len(layer.dataProvider().fields())
        self._is_its_file = not (narrowed or widened or layer.isModified())

    @property
    def has_points(self) -> bool:
        return QgsWkbTypes.geometryType(self.source.kind) == Qgis.GeometryType.Point

    def read(
        self, names: Sequence[str], feedback: Feedback, others: bool = False, private: bool = False
    ) -> Table:
        """As TableFile.read."""
        if self._file is None or not self._is_its_file:
            return _numbered(self._features(names, others, feedback), private)
        file = self._file
        request = Request(self.name, names, others, file.encoding, self.source.fields.names)
        return _numbered(read_file(file.path, file.sheet, request, feedback), private)

    def read_points(
        self,
        names: Sequence[str],
        feedback: Feedback,
        others: bool = False,
        private: bool = False,
        check_degrees: bool = True,
    ) -> tuple[Table, np.ndarray]:
        """The table of a point layer, with each row's longitude and latitude."""
        query = QUrlQuery(QUrl.fromEncoded(self._uri.encode()))
        decoded = QUrl.ComponentFormattingOption.FullyDecoded
        axes = [query.queryItemValue(key, decoded) for key in ("xField", "yField")]
        if self._file and all(axes) and not query.hasQueryItem("xyDms"):
            table = self.read([*names, *axes], feedback, others, private)
            points = np.column_stack([read_numbers(table, axis) for axis in axes])
        else:
            by_id = self._features(names, others, feedback)
            table = _numbered(by_id, private)
            points = self._points(feedback).loc[by_id.frame.index].to_numpy()
        if not check_degrees and self.source.crs == WGS84:
            return table, points
        return table, points_to_lonlat(points, self.source.crs, self.source.transforms, self.name)

    def _points(self, feedback: Feedback) -> pd.DataFrame:
        parts = []
        for batch in self.source.batches(QgsFeatureRequest().setNoAttributes(), feedback):
            centres = shapely.centroid(shapes_of([feature.geometry() for feature in batch]))
            parts.append(pd.DataFrame(shapely.bounds(centres)[:, :2], [f.id() for f in batch]))
        return pd.concat(parts)

    def _features(self, names: Sequence[str], others: bool, feedback: Feedback) -> Table:
        """The layer's own rows, by feature id."""
        fields = self.source.fields
        positions = {name: field_position(fields, name, self.name) for name in names}
        if self._file is None:
            taken = (*positions.values(), *self.source.keys)
            positions |= {
                n: at for at, n in enumerate(fields.names()) if others and at not in taken
            }
            cells = self.source.cells(list(positions.values()), feedback)
            return Table(
                self.name, cells[list(positions.values())].set_axis(list(positions), axis=1)
            )
        cells = self.source.cells(range(len(fields)), feedback)
        if not is_workbook(self._file.path):
            cells.update(self._as_saved(self._file, feedback))
        # It may have a title, empty rows and notes, like the file.
        top = ["" if _NUMBERED.fullmatch(n) and not names else n for n in fields.names()]
        grid = pd.DataFrame([top, *cells.to_numpy()], dtype=object)
        table = read_grid(grid, Request(self.name, names, others), feedback)
        refuse_shifted_dates(self._file.path, table)
        return replace(table, frame=table.frame.set_axis(cells.index[table.frame.index - 1]))

    def _as_saved(self, file: TableFile, feedback: Feedback) -> pd.DataFrame:
        """The cells that nobody edited, as text in the right encoding, under the same ids."""
        _, encoding = decode(file.path.read_bytes(), Request(self.name, [], False, file.encoding))
        codec = encoding.replace("cp", "windows-").replace("_", "-")  # as Qt spells it
        uri = str(file.path) if self._provider == "ogr" else _as_text(self._uri, codec)
        layer = QgsVectorLayer(uri, self.name, self._provider)
        layer.setProviderEncoding(codec)
        fields = self.source.fields
        origins = {
            position: fields.fieldOriginIndex(position)
            for position in range(len(fields))
            if fields.fieldOrigin(position) == Qgis.FieldOrigin.Provider
        }
        cells = Source(layer, self.source.transforms).cells(list(origins.values()), feedback)
        cells.columns = list(origins)
        for feature, changed in self._edits.items():
            cells.loc[feature, cells.columns.intersection(list(changed))] = None
        return cells


def _as_text(uri: str, codec: str) -> str:
    """A delimited text layer's source with every row, and no guessing of types."""
    url = QUrl.fromEncoded(uri.encode())
    query = QUrlQuery(url)
    for key in ("subset", "field", "detectTypes", "encoding"):
        query.removeAllQueryItems(key)
    query.addQueryItem("detectTypes", "no")
    query.addQueryItem("encoding", codec)
    url.setQuery(query)
    return bytes(url.toEncoded()).decode()


def _numbered(table: Table, private: bool) -> Table:
    if not len(table):
        raise InputError(
            tr(
                "'{table}' has no rows. Check the file, its filter and its selection.",
                table=table.name,
            )
        )
    frame = table.frame.set_axis(pd.RangeIndex(1, len(table) + 1))
    return replace(table, frame=frame, private=private)
