"""Which districts touch."""

from __future__ import annotations

import numpy as np
import shapely
from scipy import sparse

# About a centimetre: reprojection leaves gaps that small along a shared border.
_SNAP_DEGREES = 1e-7


def queen_neighbours(polygons: np.ndarray) -> sparse.csr_array:
    """A symmetric matrix with 1 where two polygons share at least a point."""
    west, south, east, north = shapely.bounds(polygons).T
    boxes = shapely.box(
        *(west - _SNAP_DEGREES, south - _SNAP_DEGREES, east + _SNAP_DEGREES, north + _SNAP_DEGREES)
    )
    first, second = shapely.STRtree(boxes).query(boxes)
    first, second = first[first < second], second[first < second]
    touching = _share_a_vertex(polygons, first, second)
    rest = ~touching
    shapely.prepare(polygons)
    touching[rest] = shapely.dwithin(polygons[first[rest]], polygons[second[rest]], _SNAP_DEGREES)
    shapely.destroy_prepared(polygons)
    pairs = (first[touching], second[touching])
    upper = sparse.csr_array((np.ones(touching.sum()), pairs), shape=(len(polygons),) * 2)
    return upper + upper.T


def _share_a_vertex(polygons: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A quick test that settles most pairs: equal vertices fall side by side when sorted."""
    points, owner = shapely.get_coordinates(polygons, return_index=True)
    keys = points[:, 0] + 1j * points[:, 1]
    order = np.argsort(keys, kind="stable")
    same = np.flatnonzero(np.diff(keys[order]) == 0)
    found = owner[order[same]] * len(polygons) + owner[order[same + 1]]
    return np.isin(first * len(polygons) + second, found)
