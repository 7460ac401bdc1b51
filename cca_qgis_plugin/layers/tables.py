"""The one reader of case, population and station tables, by path or as a loaded layer.

QGIS guesses encodings and types, and misreads without a word. So the cells of a text file or
workbook always come from the file, and a layer only says which rows count and what was edited.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from qgis.core import (
    Qgis,
    QgsFeatureRequest,
    QgsFeatureSource,
    QgsProcessingContext,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QUrl, QUrlQuery

from ..core.errors import MAX_ROWS, InputError, check_limit
from ..core.feedback import Feedback
from ..core.i18n import tr
from ..core.tables.files import Sheet, read_file, read_grid
from ..core.tables.headers import Request
from ..core.tables.numbers import read_numbers
from ..core.tables.table import Table, find_name
from .formats import is_table_file
from .projection import WGS84, points_to_lonlat
from .sources import batches, field_places, plain, shapes_of


@dataclass
class TableInput:
    path: Path | None  # the text file or workbook behind it
    open_layer: Callable[[], QgsVectorLayer | None]
    source: QgsFeatureSource | None = None  # None where only a path was given
    subset: bool = False  # Processing passes on only some of the layer's features

    @property
    def name(self) -> str:
        return self.source.sourceName() if self.source is not None else Path(self.path or "").name

    @cached_property
    def layer(self) -> QgsVectorLayer:
        layer = self.open_layer()
        return QgsVectorLayer() if layer is None else layer

    def read(
        self, names: Sequence[str], feedback: Feedback, others: bool = False, private: bool = False
    ) -> Table:
        """The columns `names`, under those names, and with `others` the rest too."""
        request = Request(
            self.name, list(dict.fromkeys(names)), others, lambda: self.layer.fields().names()
        )
        return self._table(self._cells(request, feedback, self._differs_from_file()), private)

    def read_points(
        self,
        names: Sequence[str],
        context: QgsProcessingContext,
        feedback: Feedback,
        private: bool = False,
        check_degrees: bool = True,
    ) -> tuple[Table, np.ndarray] | None:
        """The table with each row's longitude and latitude; None unless it is a point layer."""
        if (
            self.source is None
            or QgsWkbTypes.geometryType(self.source.wkbType()) != Qgis.GeometryType.Point
        ):
            return None
        query = QUrlQuery(QUrl.fromEncoded(self.layer.source().encode()))
        axes = [
            query.queryItemValue(key, QUrl.ComponentFormattingOption.FullyDecoded)
            for key in ("xField", "yField")
        ]
        if self.path and all(axes) and not query.hasQueryItem("xyDms"):
            table = self.read([*names, *axes], feedback, private=private)
            points = np.column_stack([read_numbers(table, axis) for axis in axes])
        else:
            frame = self._cells(
                Request(self.name, list(dict.fromkeys(names))), feedback, by_feature=True
            )
            table, points = self._table(frame, private), self._points(frame.index, feedback)
        if not check_degrees and self.source.sourceCrs() == WGS84:
            return table, points
        return table, points_to_lonlat(
            points, self.source.sourceCrs(), context.transformContext(), self.name
        )

    def _table(self, frame: pd.DataFrame, private: bool) -> Table:
        if not len(frame):
            raise InputError(
                tr(
                    "'{table}' has no rows. Check the file, its filter and its selection.",
                    table=self.name,
                )
            )
        return Table(self.name, frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), private)

    def _points(self, ids: pd.Index, feedback: Feedback) -> np.ndarray:
        parts = [
            pd.DataFrame(
                shapely.bounds(shapely.centroid(shapes_of(batch)))[:, :2], [f.id() for f in batch]
            )
            for batch in batches(self.source, QgsFeatureRequest().setNoAttributes(), feedback)
        ]
        return pd.concat(parts).loc[ids].to_numpy()

    def _differs_from_file(self) -> bool:
        if self.source is None:
            return False
        own = len(self.layer.fields()) == len(self.layer.dataProvider().fields())
        narrowed = self.subset or self.layer.subsetString() or "skipLines=" in self.layer.source()
        return bool(narrowed or self.layer.isModified() or not own)

    def _cells(self, request: Request, feedback: Feedback, by_feature: bool) -> pd.DataFrame:
        if self.path is None:
            return self._layer_cells(request, feedback)
        sheet_name = None
        if self.source is not None:
            sheet_name = _decode(self.layer).get("layerName") or None
        if not by_feature:
            return read_file(self.path, sheet_name, request, feedback).frame
        fields = self.layer.fields()
        in_file = self.layer.dataProvider().fields()
        added = [  # joined, computed, new or renamed
            name
            for place, name in enumerate(fields.names())
            if fields.fieldOrigin(place) != Qgis.FieldOrigin.Provider
            or in_file.at(fields.fieldOriginIndex(place)).name() != name
        ]
        stored = [name for name in request.names if find_name(name, added) is None]
        sheet = read_file(
            self.path,
            sheet_name,
            replace(request, names=stored, others=request.others or not stored),
            feedback,
        )
        return self._overlay(
            sheet, [name for name in request.names if name not in stored], feedback
        )

    def _layer_cells(self, request: Request, feedback: Feedback) -> pd.DataFrame:
        fields = self.layer.fields().names()
        if self.layer.storageType() in (
            "ODS",
            "XLS",
        ):  # these too may have a title above the header
            cells = _features(
                self.source, dict(zip(fields, range(len(fields)))), self.name, feedback
            )
            grid = np.vstack([np.array(fields, object), cells.to_numpy(object)])
            return read_grid(pd.DataFrame(grid, dtype=object), request, feedback).frame
        places = field_places(self.source, request.names, self.name)
        if request.others:
            keys = self.layer.primaryKeyAttributes()
            places |= {n: i for i, n in enumerate(fields) if i not in (*places.values(), *keys)}
        cells = _features(self.source, places, self.name, feedback)
        return cells.sort_index() if self.subset else cells

    def _overlay(self, sheet: Sheet, computed: list[str], feedback: Feedback) -> pd.DataFrame:
        """The file's cells for the features that the source yields, with edits and joins."""
        fields = self.layer.fields().names()
        places = {
            n: at for n in [*sheet.frame, *computed] if (at := find_name(n, fields)) is not None
        }
        shown = _features(self.source, places, self.name, feedback).sort_index()
        record = self._records(sheet, feedback).reindex(shown.index)
        is_new = shown.index < 0
        shown, record = (part[is_new | record.isin(sheet.frame.index)] for part in (shown, record))
        cells = sheet.frame.reindex(record.to_numpy()).set_axis(shown.index).astype(object)
        edits = self.layer.editBuffer().changedAttributeValues() if self.layer.isModified() else {}
        for name, place in places.items():
            edited = shown.index.isin([fid for fid, changes in edits.items() if place in changes])
            kept = ~(edited | (shown.index < 0) | (name in computed))
            cells[name] = (
                cells[name].where(kept, shown[name].astype(object))
                if name in cells
                else shown[name]
            )
        return cells

    def _records(self, sheet: Sheet, feedback: Feedback) -> pd.Series:
        """The file's record for each feature id. QGIS may take other rows for the header than we
        do, so its filled rows are lined up with ours from the end."""
        twin = QgsVectorLayer(_unfiltered(self.layer), "", self.layer.providerType())
        ids = [
            feature.id()
            for batch in batches(twin, QgsFeatureRequest(), feedback)
            for feature in batch
            if any(
                plain(cell) is not None and str(cell).strip(' ,;\t|"')
                for cell in feature.attributes()
            )
        ]
        below_header = (sheet.filled >= sheet.frame.index.min()).sum()
        if not below_header <= len(ids) <= len(sheet.filled):
            raise InputError(
                tr(
                    "QGIS has misread '{table}', so its selection, filter or edits cannot be "
                    "trusted. Choose the file itself, or open it with the tool Open a table.",
                    table=self.name,
                )
            )
        return pd.Series(sheet.filled[len(sheet.filled) - len(ids) :], ids)


def _decode(layer: QgsVectorLayer) -> dict[str, Any]:
    return QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())


def file_behind(layer: QgsVectorLayer) -> Path | None:
    parts = _decode(layer)
    path = parts.get("path") or ""
    return Path(path) if is_table_file(path) and not parts.get("vsiPrefix") else None


def _unfiltered(layer: QgsVectorLayer) -> str:
    """The layer's source with every row, and as text where QGIS would otherwise guess types."""
    if layer.providerType() != "delimitedtext":
        parts = {key: value for key, value in _decode(layer).items() if key != "subset"}
        return QgsProviderRegistry.instance().encodeUri(layer.providerType(), parts)
    url = QUrl.fromEncoded(layer.source().encode())
    query = QUrlQuery(url)
    for key in ("subset", "xField", "yField", "wktField", "geomType", "detectTypes", "field"):
        query.removeAllQueryItems(key)
    query.addQueryItem("geomType", "none")
    query.addQueryItem("detectTypes", "no")
    url.setQuery(query)
    return bytes(url.toEncoded()).decode()


def _features(
    source: QgsFeatureSource, places: dict[str, int], name: str, feedback: Feedback
) -> pd.DataFrame:
    """Fields by feature id. Each distinct value is held once, so millions of rows stay small."""
    check_limit(source.featureCount(), MAX_ROWS, name, tr("rows"))
    request = QgsFeatureRequest().setFlags(Qgis.FeatureRequestFlag.NoGeometry)
    request.setSubsetOfAttributes(list(places.values()))
    distinct: dict[str, dict[Any, int]] = {name: {} for name in places}
    blocks = [np.empty((len(places) + 1, 0), np.int64)]
    for batch in batches(source, request, feedback):
        rows = [feature.attributes() for feature in batch]
        codes = [
            [seen.setdefault(plain(row[place]), len(seen)) for row in rows]
            for seen, place in zip(distinct.values(), places.values())
        ]
        blocks.append(np.array([[feature.id() for feature in batch], *codes]))
    ids, *columns = np.hstack(blocks)
    cells = {
        name: np.array(list(seen), object)[codes]
        for (name, seen), codes in zip(distinct.items(), columns)
    }
    return pd.DataFrame(cells, ids, dtype=object)
