"""Ground distance from districts to the nearest river, shore or water point."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from ..arrays import divide, expand, scatter
from ..errors import InputError
from ..feedback import Feedback, in_threads
from ..geometry.area_means import Points, area_means
from ..geometry.ground import arc_km, centroids, to_xyz
from ..geometry.shapes import is_polygon, simple_parts
from ..i18n import tr

_SAMPLES = 256
_STEP_DEGREES = 0.003  # the longest segment in the index
_STEP_KM = _STEP_DEGREES * 111.7
_TOO_FAR_KM = 1000


class Water:
    """An index of water. A k-d tree finds near vertices; distance is to the segments at them."""

    def __init__(self, batches: Iterable[np.ndarray], feedback: Feedback) -> None:
        prepared = list(in_threads(_prepare, batches))
        if not sum(len(joined) for _, joined, _ in prepared):
            raise InputError(tr("The water layers have no geometry. Check their filters."))
        vertices, self._joined, bodies = (np.concatenate(part) for part in zip(*prepared))
        del prepared
        self._vertices = vertices
        self._tree = feedback.wait_for(
            lambda: KDTree(vertices, leafsize=32, balanced_tree=False, compact_nodes=False)
        )
        self._bodies = shapely.STRtree(bodies)

    def distance_km(self, lonlat: np.ndarray, owner: np.ndarray, slack_km: float) -> np.ndarray:
        """Distances that are at most `slack_km` and 0.2% too long. `owner` groups near points."""
        distance = np.zeros(len(lonlat))
        todo = np.flatnonzero(~self._inside(lonlat, owner))
        points, count = to_xyz(lonlat[todo]), 1
        while len(todo):
            count = min(count, len(self._vertices))
            reach, near = self._tree.query(points, [*range(1, count + 1)], eps=0.002)
            distance[todo] = self._to_segments(points, near)
            # A segment with neither end among those found is no nearer than this.
            bound = np.sqrt(np.maximum(reach[:, -1] ** 2 - _STEP_KM**2 / 4, 0))
            unsure = (distance[todo] - bound > slack_km) & (count < min(len(self._vertices), 256))
            todo, points, count = todo[unsure], points[unsure], count * 4
        return arc_km(distance)

    def _to_segments(self, points: np.ndarray, near: np.ndarray) -> np.ndarray:
        vertex = self._vertices.take(near, axis=0)
        offset = points[:, None] - vertex
        gain = np.zeros(near.shape)
        for other in (near + self._joined[near], near - self._joined[near - 1]):
            segment = self._vertices.take(other, axis=0) - vertex
            length, along = _dot(segment, segment), _dot(offset, segment)
            share = np.clip(divide(along, length, 0), 0, 1)
            gain = np.maximum(gain, share * (2 * along - share * length))
        return np.sqrt(np.maximum(_dot(offset, offset) - gain, 0).min(axis=1))

    def _inside(self, lonlat: np.ndarray, owner: np.ndarray) -> np.ndarray:
        inside = np.zeros(len(lonlat), bool)
        if not len(lonlat) or not len(self._bodies):
            return inside
        _, first, counts = np.unique(owner, return_index=True, return_counts=True)
        corners = [end.reduceat(lonlat, first) for end in (np.minimum, np.maximum)]
        group, body = self._bodies.query(shapely.box(*np.hstack(corners).T))
        pair, number = expand(counts[group])
        point = first[group][pair] + number
        # Prepared geometry is not safe to share between threads, so each call has its own copy.
        used, body = np.unique(body, return_inverse=True)
        bodies = shapely.force_2d(self._bodies.geometries[used])
        shapely.prepare(bodies)
        x, y = lonlat[point].T
        west, south, east, north = shapely.bounds(bodies)[body[pair]].T
        near = (west <= x) & (x <= east) & (south <= y) & (y <= north)
        inside[point[near][shapely.contains_xy(bodies[body[pair[near]]], x[near], y[near])]] = True
        return inside


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ijk,ijk->ij", a, b)


def _prepare(geometries: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Closely spaced vertices, whether each is joined to the next, and the water bodies."""
    parts, _ = simple_parts(geometries)
    bodies = parts[is_polygon(parts)]
    paths = np.concatenate([parts[~is_polygon(parts)], shapely.get_rings(bodies)])
    points, path = shapely.get_coordinates(paths, return_index=True)
    joined = np.diff(path, append=-1) == 0
    step = np.diff(points, axis=0, append=points[-1:]) * joined[:, None]
    pieces = np.maximum(np.ceil(np.hypot(*step.T) / _STEP_DEGREES), 1).astype(int)
    vertex, number = expand(pieces)
    points = (
        points.take(vertex, axis=0) + step.take(vertex, axis=0) * (number / pieces[vertex])[:, None]
    )
    return to_xyz(points), joined[vertex], bodies


def water_distances(polygons: np.ndarray, water: Water, feedback: Feedback) -> pd.DataFrame:
    """water_km, the mean over each district's area, and water_ctr, from its centroid."""
    present = ~shapely.is_missing(polygons)
    centres = centroids(polygons[present])
    from_centre = water.distance_km(centres, np.arange(len(centres)), slack_km=0.001)
    if from_centre.min() > _TOO_FAR_KM:
        raise InputError(
            tr(
                "The nearest water is {km:,.0f} km from the districts. Check that the layers "
                "cover the same country and that each has the right CRS.",
                km=from_centre.min(),
            )
        )

    def surface(spread: Points) -> np.ndarray:
        return water.distance_km(spread.lonlat, spread.owner, slack_km=0.02)[:, None]

    mean = area_means(polygons, surface, _SAMPLES, feedback)[:, 0]
    return pd.DataFrame({"water_km": mean, "water_ctr": scatter(from_centre, present)})
