"""Make geometry fit to calculate with."""

from __future__ import annotations

import numpy as np
import shapely

_POLYGON, _FIRST_MULTIPART, _COLLECTION = 3, 4, 7  # shapely's type ids


def simple_parts(geometries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points, lines and polygons within geometries, and the geometry each comes from."""
    parts, owner = geometries, np.arange(len(geometries))
    while (shapely.get_type_id(parts) >= _FIRST_MULTIPART).any():
        parts, index = shapely.get_parts(parts, return_index=True)
        owner = owner[index]
    present = ~(shapely.is_missing(parts) | shapely.is_empty(parts))
    return parts[present], owner[present]


def is_polygon(parts: np.ndarray) -> np.ndarray:
    return shapely.get_type_id(parts) == _POLYGON


def polygonal(geometries: np.ndarray) -> np.ndarray:
    """The polygons within each geometry; None where it has no area."""
    kind, polygons = shapely.get_type_id(geometries), geometries.copy()
    polygons[~(shapely.area(geometries) > 0)] = None
    for mixed in np.flatnonzero((kind == _COLLECTION) & ~shapely.is_missing(polygons)):
        parts, _ = simple_parts(geometries[[mixed]])
        polygons[mixed] = shapely.multipolygons(parts[is_polygon(parts)])
    return polygons


def repair_polygons(geometries: np.ndarray) -> tuple[np.ndarray, int]:
    """Valid polygons, with None where there is no area, and how many needed repair."""
    invalid = ~shapely.is_valid(geometries) & ~shapely.is_missing(geometries)
    geometries = geometries.copy()
    geometries[invalid] = [_repaired(geometry) for geometry in geometries[invalid]]
    return polygonal(geometries), int(invalid.sum())


def _repaired(geometry: shapely.Geometry) -> shapely.Geometry:
    # Part by part: repairing the whole would cut out the land where two parts overlap.
    return shapely.union_all(shapely.make_valid(simple_parts(np.array([geometry]))[0]))


def unwrap_dateline(geometries: np.ndarray) -> np.ndarray:
    """Give longitudes past 180 to geometries that the date line would otherwise tear apart."""

    def eastwards(points: np.ndarray) -> np.ndarray:
        return np.column_stack([points[:, 0] % 360, points[:, 1]])

    def widths(shapes: np.ndarray) -> np.ndarray:
        bounds = shapely.bounds(shapes)
        return bounds[:, 2] - bounds[:, 0]

    torn = np.flatnonzero(widths(geometries) > 270)
    shifted = shapely.transform(geometries[torn], eastwards)
    whole = (widths(shifted) > 0) & (widths(shifted) < 90)
    geometries = geometries.copy()
    geometries[torn[whole]] = shifted[whole]
    return geometries


def containing_polygon(polygons: np.ndarray, lonlat: np.ndarray) -> np.ndarray:
    """The first polygon that each point is in or on, or -1."""
    points = shapely.points(lonlat)
    polygon, point = shapely.STRtree(points).query(polygons, predicate="intersects")
    first = np.full(len(points), len(polygons))
    np.minimum.at(first, point, polygon)
    return np.where(first < len(polygons), first, -1)
