"""The district layer that every step takes and gives back."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsFields,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType

from ...core.covariates.fills import without_fills
from ...core.errors import MAX_DISTRICTS, InputError, check_limit
from ...core.feedback import Feedback
from ...core.geometry.ground import centroids
from ...core.geometry.shapes import repair_polygons
from ...core.i18n import tr
from ...core.tables.numbers import read_numbers
from ...core.tables.table import Table, as_text, find_name
from ..features import Features
from ..projection import WGS84, checked, reproject, require_crs
from .sources import Source, field_position, plain, shapes_of


class Districts:
    def __init__(self, source: Source, feedback: Feedback) -> None:
        self.name = source.name
        self._transforms = source.transforms
        self._feedback = feedback
        kind = QgsWkbTypes.geometryType(source.kind)
        if kind not in (Qgis.GeometryType.Polygon, Qgis.GeometryType.Unknown):
            raise InputError(
                tr(
                    "'{layer}' is not a polygon layer. Choose the districts' polygons.",
                    layer=self.name,
                )
            )
        require_crs(source.crs, self.name)
        check_limit(source.count, MAX_DISTRICTS, self.name, tr("districts"))
        read = [f for batch in source.batches(QgsFeatureRequest(), feedback) for f in batch]
        if source.ids is not None:
            read.sort(key=lambda feature: feature.id())
        if not read:
            raise InputError(
                tr("'{layer}' has no districts. Check its filter and selection.", layer=self.name)
            )
        self.ids = [feature.id() for feature in read]
        geometries = [feature.geometry() for feature in read]
        multipart = any(geometry.isMultipart() for geometry in geometries)
        self.features = Features(
            source.fields,
            [feature.attributes() for feature in read],
            geometries,
            QgsWkbTypes.multiType(source.kind) if multipart else source.kind,
            source.crs,
        )

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def fields(self) -> QgsFields:
        return self.features.fields

    def with_features(self, features: Features) -> Districts:
        """The same districts with other fields. What is known of their geometry carries over."""
        other = copy.copy(self)
        other.features = features
        return other

    @cached_property
    def polygons(self) -> np.ndarray:
        """In longitude and latitude."""
        return self.polygons_in(WGS84)

    def polygons_in(self, crs: QgsCoordinateReferenceSystem) -> np.ndarray:
        """Valid polygons and multipolygons; None where a district has no area."""
        return reproject(self._repaired, self.features.crs, crs, self._transforms)

    @cached_property
    def _repaired(self) -> np.ndarray:
        shapes = shapes_of(self.features.geometries)
        shapes = checked(shapes, self.features.crs, self._transforms, self.name)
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
        replace(self._feedback, districts=self.named).warn_of(
            absent, tr("Some districts have no polygon, so what needs one is NULL.")
        )
        return polygons

    @cached_property
    def centres(self) -> np.ndarray:
        return centroids(self.polygons)

    def has(self, name: str) -> bool:
        return bool(name) and find_name(name, self.fields.names()) is not None

    def alias(self, name: str) -> str:
        return self.fields.at(field_position(self.fields, name, self.name)).displayName()

    def table(self, name: str) -> Table:
        position = field_position(self.fields, name, self.name)
        cells = np.array([plain(row[position]) for row in self.features.rows], object)
        if self.fields.at(position).type() == QMetaType.Type.Double:
            cells = cells.astype(float)
        return Table(self.name, pd.DataFrame({name: cells}, pd.RangeIndex(1, len(self) + 1)))

    def numbers(self, name: str) -> np.ndarray:
        """A field's numbers; all NaN if `name` is empty."""
        return read_numbers(self.table(name), name) if name else np.full(len(self), np.nan)

    def measurements(self, name: str) -> np.ndarray:
        """As `numbers`, with NaN for fill values such as -9999."""
        return without_fills(self.numbers(name), self.name, name, self._feedback)

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        columns = np.array([self.measurements(name) for name in names])
        return columns.reshape(len(names), len(self)).T.copy()

    def texts(self, name: str) -> pd.Series:
        """A field as labels. Spellings that differ only in case or spacing become the first."""
        column = self.table(name).column(name)
        spelling: dict[str, str | None] = {"": None}
        labels = [
            spelling.setdefault(text, as_text(value))
            for value, text in zip(column.values, column.texts)
        ]
        return pd.Series(column.rows(labels, object), dtype=object)

    def names(self, field: str = "") -> np.ndarray:
        """By `field`, or the likeliest one. A district without a name goes by its number."""
        field = field or self.name_field()
        names = self.texts(field) if field else [None] * len(self)
        numbered = (name or tr("District {number}", number=n) for n, name in enumerate(names, 1))
        return np.array(list(numbered), object)

    def named(self) -> tuple[str, list[str]]:
        """For `Feedback.districts`."""
        return self.name, list(self.names())

    def name_field(self) -> str:
        """The field most likely to name a district to a reader; empty if there is none."""
        texts = [field.name() for field in self.fields if not field.isNumeric()]
        hinted = [n for n in texts if "name" in n.lower() or n.lower().endswith(("_en", "_th"))]
        varied = (n for n in hinted + texts if self.table(n).frame[n].nunique() > len(self) / 2)
        return next(varied, "")
