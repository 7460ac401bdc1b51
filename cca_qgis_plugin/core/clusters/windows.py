"""The windows of the scan: circles about each district, over runs of periods."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr

MAX_CIRCLES = 100_000_000  # which take 300 to 500 MB

_CENTRES_IN_BLOCK = 128  # so that their running counts stay in the processor's cache
_SAME_DISTANCE = 1e-10  # of the Earth's radius: under a millimetre


class Circles(NamedTuple):
    """The circles about a block of centres. Both arrays are by centre and rank of distance."""

    nearest: np.ndarray  # the district at that rank
    closes: np.ndarray  # whether a circle holds just the districts up to that rank


def on_sphere(lonlat: np.ndarray) -> np.ndarray:
    """Unit vectors, whose distances are in the order of the great-circle distances."""
    lon, lat = np.radians(lonlat).T
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def runs_of(periods: int) -> list[slice]:
    """Every run of up to half the periods, the shortest first."""
    lengths = range(1, max(periods // 2, 1) + 1)
    return [slice(start, start + n) for n in lengths for start in range(periods - n + 1)]


def make_circles(
    points: np.ndarray, share: np.ndarray, max_share: float, feedback: Feedback
) -> list[Circles]:
    """Every circle about a point whose districts have at most `max_share` of `share` in all."""
    blocks, count, stride = [], 0, math.ceil(len(points) / _CENTRES_IN_BLOCK)
    # Each block is spread over the map, so that the first already finds most of the high ratios.
    for first in feedback.each(range(stride)):
        blocks.append(_circles_about(points[first::stride], points, share, max_share))
        count += blocks[-1].nearest.size
        check_circles(count)
    return blocks


def check_circles(count: float) -> None:
    if count > MAX_CIRCLES:
        raise InputError(
            tr(
                "The scan would try more than {limit:,} circles. Lower the largest share of a "
                "cluster, or use fewer districts.",
                limit=MAX_CIRCLES,
            ),
            ["max_share"],
        )


def _circles_about(
    centres: np.ndarray, points: np.ndarray, share: np.ndarray, max_share: float
) -> Circles:
    distance = cdist(centres, points)
    ranks = int(1.2 * max_share * len(points)) + 2
    while True:  # sorting only as far as the circles reach is several times quicker
        nearest, radius = _nearest(distance, min(ranks, len(points)))
        fits = share[nearest].cumsum(axis=1) <= max_share * (1 + 1e-12)
        if ranks >= len(points) or not fits[:, -1].any():
            break
        ranks *= 2
    # Equally distant districts enter together, so the order of the rows does not matter.
    closes = fits & (np.diff(radius, append=np.inf) > _SAME_DISTANCE)
    used = max(fits.sum(axis=1).max(), 1)
    compact = np.min_scalar_type(len(points))
    return Circles(nearest[:, :used].astype(compact), closes[:, :used].copy())


def _nearest(distance: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of the `count` least distances of each row, in order, and those distances."""
    columns = np.argpartition(distance, count - 1)[:, :count]
    least = np.take_along_axis(distance, columns, axis=1)
    order = least.argsort()
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(least, order, axis=1)
