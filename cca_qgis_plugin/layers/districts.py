"""The district layer that every step takes and gives back."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeatureRequest,
    QgsFeatureSource,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType

from ..core.errors import MAX_DISTRICTS, InputError, check_limit
from ..core.feedback import Feedback
from ..core.geometry.ground import centroids
from ..core.geometry.shapes import repair_polygons
from ..core.i18n import tr
from ..core.tables.numbers import read_numbers
from ..core.tables.table import Table, as_text, find_name
from .projection import WGS84, placed, reproject, require_crs
from .sources import batches, field_places, plain, shapes_of


class Districts:
    def __init__(
        self,
        source: QgsFeatureSource,
        context: QgsCoordinateTransformContext,
        feedback: Feedback,
        selection: bool = False,
    ) -> None:
        self.source, self.name, self.fields = source, source.sourceName(), source.fields()
        self._context, self._feedback = context, feedback
        kind = QgsWkbTypes.geometryType(source.wkbType())
        if kind not in (Qgis.GeometryType.Polygon, Qgis.GeometryType.Unknown):
            raise InputError(
                tr(
                    "'{layer}' is not a polygon layer. Choose the districts' polygons.",
                    layer=self.name,
                )
            )
        require_crs(source.sourceCrs(), self.name)
        check_limit(source.featureCount(), MAX_DISTRICTS, self.name, tr("districts"))
        self.features = [
            f for batch in batches(source, QgsFeatureRequest(), feedback) for f in batch
        ]
        if selection:  # QGIS returns a selection in no fixed order
            self.features.sort(key=lambda feature: feature.id())
        if not self.features:
            raise InputError(
                tr("'{layer}' has no districts. Check its filter and selection.", layer=self.name)
            )

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def polygons(self) -> np.ndarray:
        """In longitude and latitude."""
        return self.polygons_in(WGS84)

    def polygons_in(self, crs: QgsCoordinateReferenceSystem) -> np.ndarray:
        """Valid polygons and multipolygons; None where a district has no area."""
        return reproject(self._repaired, self.source.sourceCrs(), crs, self._context)

    @cached_property
    def _repaired(self) -> np.ndarray:
        shapes = placed(shapes_of(self.features), self.source.sourceCrs(), self._context, self.name)
        polygons, repaired = repair_polygons(shapes)
        absent = shapely.is_missing(polygons)
        if absent.all():
            raise InputError(
                tr("'{layer}' has no polygon with an area. Check its geometry.", layer=self.name)
            )
        if repaired:
            self._feedback.info(
                tr("Invalid polygons, repaired for the calculation only: {count}.", count=repaired)
            )
        if absent.any():
            self._feedback.warn(
                tr(
                    "Districts without a polygon, where what needs one is NULL: {count}.",
                    count=absent.sum(),
                )
            )
        return polygons

    @cached_property
    def centres(self) -> np.ndarray:
        return centroids(self.polygons)

    def has(self, name: str) -> bool:
        return bool(name) and find_name(name, self.fields.names()) is not None

    def alias(self, name: str) -> str:
        return self.fields.at(field_places(self.source, [name], self.name)[name]).displayName()

    def table(self, name: str) -> Table:
        place = field_places(self.source, [name], self.name)[name]
        cells = np.array([plain(feature.attribute(place)) for feature in self.features], object)
        if self.fields.at(place).type() == QMetaType.Type.Double:
            cells = cells.astype(float)
        return Table(self.name, pd.DataFrame({name: cells}, pd.RangeIndex(1, len(self) + 1)))

    def numbers(self, name: str) -> np.ndarray:
        """A field's numbers; all NaN if `name` is empty."""
        return read_numbers(self.table(name), name) if name else np.full(len(self), np.nan)

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        return (
            np.array([self.numbers(name) for name in names]).reshape(len(names), len(self)).T.copy()
        )

    def texts(self, name: str) -> pd.Series:
        """A field as labels. Spellings that differ only in case or spacing become the first."""
        column = self.table(name).column(name)
        spelling: dict[str, str | None] = {"": None}
        labels = [
            spelling.setdefault(text, as_text(value))
            for value, text in zip(column.values, column.texts)
        ]
        return pd.Series(column.rows(labels, object), dtype=object)

    def name_field(self) -> str:
        """The field most likely to name a district to a reader; empty if there is none."""
        texts = [field.name() for field in self.fields if not field.isNumeric()]
        hinted = [n for n in texts if "name" in n.lower() or n.lower().endswith(("_en", "_th"))]
        varied = (n for n in hinted + texts if self.texts(n).nunique() > len(self) / 2)
        return next(varied, "")
