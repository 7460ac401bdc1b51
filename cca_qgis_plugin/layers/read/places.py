"""Districts as places, for a step that needs only their centres and so takes points too."""

from __future__ import annotations

import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
import shapely
from qgis.core import Qgis, QgsWkbTypes

from ...core.clusters.scan import Places
from ...core.feedback import Feedback
from ..projection import points_to_lonlat
from .districts import Districts
from .sources import Source, shapes_of


def read_districts(source: Source | Districts, feedback: Feedback) -> Districts:
    """Districts from polygons or from points."""
    if isinstance(source, Districts):
        return source
    is_points = QgsWkbTypes.geometryType(source.kind) == Qgis.GeometryType.Point
    return PointDistricts(source, feedback) if is_points else Districts(source, feedback)


def places_of(districts: Districts, region_field: str) -> Places:
    """Districts are named by their row where no field names them."""
    names, regions = np.arange(1, len(districts) + 1).astype(str), np.full(len(districts), None)
    if name_field := districts.name_field():
        names = districts.texts(name_field).fillna("?").to_numpy()
    if region_field:
        regions = districts.texts(region_field).to_numpy()
    return Places(districts.centres, names, regions)


class PointDistricts(Districts):
    """They have fields and centres, and no polygons."""

    def __init__(self, source: Source, feedback: Feedback) -> None:
        of_any_kind = copy.copy(source)
        of_any_kind.kind = Qgis.WkbType.Unknown  # which `Districts` does not refuse
        super().__init__(of_any_kind, feedback)
        self.features = replace(self.features, kind=source.kind)

    @cached_property
    def centres(self) -> np.ndarray:
        """In longitude and latitude; NaN where there is no point."""
        points = shapely.centroid(shapes_of(self.features.geometries))
        own = np.column_stack([shapely.get_x(points), shapely.get_y(points)])
        return points_to_lonlat(own, self.features.crs, self._transforms, self.name)
