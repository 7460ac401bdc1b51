"""Average a surface over polygons, from evenly spread points with area weights."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely

from ..arrays import chunks, divide, expand
from ..feedback import Feedback
from .ground import edges_of
from .shapes import simple_parts

_POINTS_AT_ONCE = 30_000


class Points(NamedTuple):
    lonlat: np.ndarray
    weight: np.ndarray
    owner: np.ndarray  # the polygon of each point, ascending


def spread_points(polygons: np.ndarray, count: int) -> Points:
    """About `count` points in each polygon, and some in every island or sliver.

    Each part is cut by evenly spaced lines of latitude, and each stretch of a line that lies
    inside is divided evenly, so no point needs a test against the polygon.
    """
    parts, polygon = simple_parts(polygons)
    west, south, east, north = shapely.bounds(parts).T
    squeeze = np.cos(np.radians((south + north) / 2))
    area = shapely.area(parts) * squeeze
    spacing = np.sqrt(np.bincount(polygon, area) / count)[polygon]
    spacing = np.maximum(spacing, np.maximum(north - south, (east - west) * squeeze) / count)
    lines = np.maximum(np.ceil((north - south) / spacing), 2)
    part, lat, left, right = _stretches(parts, south, (north - south) / lines)

    pieces = np.ceil((right - left) * squeeze[part] / spacing[part]).astype(int)
    stretch, number = expand(pieces)
    width = divide(right - left, pieces, 0)[stretch]
    part, lat = part[stretch], lat[stretch]
    weight = width * np.cos(np.radians(lat))
    weight *= divide(area, np.bincount(part, weight, len(parts)))[part]
    lonlat = np.column_stack([left[stretch] + (number + 0.5) * width, lat])
    return Points(lonlat, weight, polygon[part])


def _stretches(parts: np.ndarray, south: np.ndarray, gap: np.ndarray) -> tuple[np.ndarray, ...]:
    """Part, latitude, and west and east end of each stretch of a scan line inside a part."""
    start, end, owner = edges_of(parts)
    level = [(point[:, 1] - south[owner]) / gap[owner] - 0.5 for point in (start, end)]
    first, beyond = np.ceil(np.minimum(*level)), np.ceil(np.maximum(*level))
    edge, number = expand((beyond - first).astype(int))
    line, part = first[edge] + number, owner[edge]
    along = (line - level[0][edge]) / (level[1] - level[0])[edge]
    lon = start[edge, 0] + along * (end[edge, 0] - start[edge, 0])
    order = np.lexsort((lon, line, part))
    enter, leave = order[0::2], order[1::2]
    part = part[enter]
    return part, south[part] + (line[enter] + 0.5) * gap[part], lon[enter], lon[leave]


def area_means(
    polygons: np.ndarray, surface: Callable[[Points], np.ndarray], count: int, feedback: Feedback
) -> np.ndarray:
    """The mean over each polygon of each column of `surface`; NaN without geometry."""

    def means(chunk: slice) -> np.ndarray:
        spread = spread_points(polygons[chunk], count)
        size = chunk.stop - chunk.start
        sums = [np.bincount(spread.owner, v * spread.weight, size) for v in surface(spread).T]
        return divide(sums, np.bincount(spread.owner, spread.weight, size)).T

    return np.vstack(list(feedback.map(means, chunks(len(polygons), _POINTS_AT_ONCE // count))))
