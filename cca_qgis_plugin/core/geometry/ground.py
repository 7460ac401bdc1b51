"""Distance, area and centroids on the WGS 84 ellipsoid, free of any map projection."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely

from ..arrays import divide
from .shapes import simple_parts

EQUATOR_KM = 6378.137
MEAN_RADIUS_KM = 6371.0088
_E2 = 0.00669437999014  # squared eccentricity


class Edges(NamedTuple):
    """Polygon edges. Shells run anticlockwise and holes clockwise, so signed sums give areas."""

    start: np.ndarray
    end: np.ndarray
    owner: np.ndarray  # the polygon of each edge


def to_xyz(lonlat: np.ndarray) -> np.ndarray:
    """Earth-centred coordinates in km, in which the nearest point is nearest on the ground too."""
    lon, lat = np.radians(lonlat[:, 0]), np.radians(lonlat[:, 1])
    sine = np.sin(lat)
    normal = EQUATOR_KM / np.sqrt(1 - _E2 * sine * sine)
    across = normal * np.cos(lat)
    return np.column_stack([across * np.cos(lon), across * np.sin(lon), normal * (1 - _E2) * sine])


def arc_km(chord: np.ndarray) -> np.ndarray:
    """The distance over the surface between points a straight `chord` apart."""
    return 2 * MEAN_RADIUS_KM * np.arcsin(np.minimum(chord / (2 * MEAN_RADIUS_KM), 1))


def edges_of(polygons: np.ndarray) -> Edges:
    parts, polygon_of_part = simple_parts(polygons)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    is_shell = np.diff(part_of_ring, prepend=-1) != 0
    first = np.flatnonzero(ring[:-1] == ring[1:])
    ring = ring[first]
    backwards = (shapely.is_ccw(rings) != is_shell)[ring]
    return Edges(
        points.take(first + backwards, axis=0),
        points.take(first + ~backwards, axis=0),
        polygon_of_part[part_of_ring][ring],
    )


def _area_from_equator(lat: np.ndarray) -> np.ndarray:
    """km² between the equator and `lat` for one radian of longitude (Snyder 1987, eq. 3-12)."""
    sine, e = np.sin(np.radians(lat)), np.sqrt(_E2)
    return EQUATOR_KM**2 * (1 - _E2) / 2 * (sine / (1 - _E2 * sine**2) + np.arctanh(e * sine) / e)


def areas_km2(polygons: np.ndarray) -> np.ndarray:
    """Ground areas, by Green's theorem with Simpson's rule on each edge; NaN without geometry."""
    start, end, owner = edges_of(polygons)
    south, north = start[:, 1], end[:, 1]
    ends = _area_from_equator(south) + _area_from_equator(north)
    height = (ends + 4 * _area_from_equator((south + north) / 2)) / 6
    areas = np.bincount(owner, np.radians(start[:, 0] - end[:, 0]) * height, len(polygons))
    return np.where(shapely.is_missing(polygons), np.nan, areas)


def centroids(polygons: np.ndarray) -> np.ndarray:
    """Longitude and latitude of each centre of area; NaN without geometry."""
    start, end, owner = edges_of(polygons)
    # Green's theorem for the integrals of 1, lon and lat, weighted by cos(lat).
    origin = shapely.bounds(polygons)[:, :2].reshape(-1, 2)
    moments = np.zeros((3, len(polygons)))
    for along in (0.5 - 0.5 / np.sqrt(3), 0.5 + 0.5 / np.sqrt(3)):  # Gauss-Legendre nodes
        point = start + along * (end - start)
        x, y = (point - origin[owner]).T
        strip = x * np.cos(np.radians(point[:, 1])) * (end[:, 1] - start[:, 1])
        moments += [np.bincount(owner, strip * arm, len(polygons)) for arm in (1, x / 2, y)]
    return origin + divide(moments[1:], moments[0]).T
