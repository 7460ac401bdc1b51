"""Snapshots of QGIS layers, and their features as Python values and shapely geometry."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureRequest,
    QgsFields,
    QgsGeometry,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QVariant

from ...core.errors import MAX_ROWS, MAX_WATER_FEATURES, check_limit
from ...core.feedback import Feedback
from ...core.i18n import tr
from ...core.tables.table import find_name, missing_field
from ..projection import WGS84, checked, reproject, require_crs

_BATCH = 5000
_PLAIN_TYPES = (str, int, float, bool, type(None))


class Source:
    """A layer as it was when a run began. Any thread may read it, even once the layer is gone."""

    def __init__(
        self,
        layer: QgsVectorLayer,
        transforms: QgsCoordinateTransformContext,
        ids: list[int] | None = None,
    ) -> None:
        """`ids` narrows it to a selection."""
        self.name = layer.name()
        self.fields = layer.fields()
        self.keys = layer.primaryKeyAttributes()
        self.crs = layer.crs()
        self.kind = layer.wkbType()
        self.count = layer.featureCount() if ids is None else len(ids)
        self.transforms = transforms
        self.ids = ids
        self._features = QgsVectorLayerFeatureSource(layer)

    def batches(self, request: QgsFeatureRequest, feedback: Feedback) -> Iterator[list[QgsFeature]]:
        """A selection comes in no fixed order."""
        if self.ids is not None:
            request.setFilterFids(self.ids)
        features = self._features.getFeatures(request)
        while batch := list(itertools.islice(features, _BATCH)):
            feedback.check()
            yield batch

    def cells(self, positions: Sequence[int], feedback: Feedback) -> pd.DataFrame:
        """Fields by their position and feature id. Each distinct value is held once, so that
        millions of rows stay small."""
        check_limit(self.count, MAX_ROWS, self.name, tr("rows"))
        request = QgsFeatureRequest().setFlags(Qgis.FeatureRequestFlag.NoGeometry)
        request.setSubsetOfAttributes(list(positions))
        distinct: dict[int, dict[Any, int]] = {position: {} for position in positions}
        blocks = [np.empty((len(distinct) + 1, 0), np.int64)]
        for batch in self.batches(request, feedback):
            rows = [feature.attributes() for feature in batch]
            codes = [
                [seen.setdefault(plain(row[position]), len(seen)) for row in rows]
                for position, seen in distinct.items()
            ]
            blocks.append(np.array([[feature.id() for feature in batch], *codes]))
        ids, *columns = np.hstack(blocks)
        cells = {
            position: np.array(list(seen), object)[codes]
            for (position, seen), codes in zip(distinct.items(), columns)
        }
        frame = pd.DataFrame(cells, ids, dtype=object)
        return frame if self.ids is None else frame.sort_index()


def plain(value: Any) -> Any:
    """A Qt value as a hashable Python one."""
    if isinstance(value, _PLAIN_TYPES):
        return value
    if isinstance(value, QDateTime):
        value = value.date()
    if isinstance(value, QDate):
        return value.toString("yyyy-MM-dd") or None
    return None if isinstance(value, QVariant) else str(value)


def field_position(fields: QgsFields, name: str, layer: str) -> int:
    position = find_name(name, fields.names())
    if position is None:
        raise missing_field(layer, name, fields.names())
    return position


@cache
def _is_flat(kind: Qgis.WkbType) -> bool:
    return kind == QgsWkbTypes.linearType(QgsWkbTypes.flatType(kind))


def _flat_wkb(geometry: QgsGeometry) -> bytes | None:
    if geometry.isEmpty():
        return None
    if not _is_flat(geometry.wkbType()):
        geometry = QgsGeometry(geometry.constGet().segmentize())
        geometry.get().dropZValue()
        geometry.get().dropMValue()
    return geometry.asWkb().data()


def shapes_of(geometries: Sequence[QgsGeometry]) -> np.ndarray:
    """Flat, straight-edged geometry in the same CRS; None where there is none."""
    wkb = np.array([_flat_wkb(geometry) for geometry in geometries], object)
    shapes = shapely.from_wkb(wkb, on_invalid="ignore")
    # GEOS rejects an unclosed ring or a line of one point, which QGIS can mend.
    for position in np.flatnonzero(shapely.is_missing(shapes) & wkb.astype(bool)).tolist():
        shapes[position] = shapely.from_wkb(
            _flat_wkb(geometries[position].makeValid()), on_invalid="ignore"
        )
    return shapes


def lonlat_batches(sources: Sequence[Source], feedback: Feedback) -> Iterator[np.ndarray]:
    """The geometry of large layers, a little at a time."""
    total, done = sum(max(source.count, 0) for source in sources), 0
    names = ", ".join(source.name for source in sources)
    check_limit(total, MAX_WATER_FEATURES, names, tr("features"))
    feedback.info(tr("Layers read: {names}.", names=names))
    for source in sources:
        require_crs(source.crs, source.name)
        for batch in source.batches(QgsFeatureRequest().setNoAttributes(), feedback):
            done += len(batch)
            feedback.progress(done / max(total, done))
            shapes = shapes_of([feature.geometry() for feature in batch])
            shapes = checked(shapes, source.crs, source.transforms, source.name)
            yield reproject(shapes, source.crs, WGS84, source.transforms)
