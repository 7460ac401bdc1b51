"""Areas that lie far apart get a panel of a map each, so that all stay legible."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components

_MOST_PANELS = 8
_MOST_NAMES = 3  # in a title
_NEAR = 0.01  # of the whole map's longer side
_ISLAND, _OFFSHORE = 0.15, 0.5  # its side and its distance, over the side of the mainland
# Panels must take less than this share of the whole map's area. Regions gain a title by them too.
_WORTH_BY_REGION, _WORTH_BY_LAND = 0.85, 0.5


class Area(NamedTuple):
    title: str
    rows: np.ndarray


def far_apart(bounds: np.ndarray, region: np.ndarray, names: Sequence[str]) -> list[Area]:
    """Groups of whole regions or, failing that, masses of land, or else the whole map.

    `bounds` has west, south, east and north for each district, or NaN. `region` is its place in
    `names`, or -1. Regions that touch share a panel, as each would show a part of the other.
    """
    drawn = np.flatnonzero(np.isfinite(bounds).all(axis=1))
    group = _groups(bounds[drawn], region[drawn])
    areas = [drawn[group == number] for number in np.unique(group)]
    areas.sort(key=lambda rows: region[rows].min())
    return [Area(_title(region[rows], names), rows) for rows in areas]


def _title(region: np.ndarray, names: Sequence[str]) -> str:
    within = np.unique(region[region >= 0])
    return ", ".join(names[r] for r in within) if names and len(within) <= _MOST_NAMES else ""


def _groups(bounds: np.ndarray, region: np.ndarray) -> np.ndarray:
    boxes = shapely.box(*(bounds + np.array([-1, -1, 1, 1]) * _size(bounds).max() * _NEAR).T)
    near = shapely.STRtree(boxes).query(boxes)
    _, first, of_region = np.unique(region, return_index=True, return_inverse=True)
    same_region = np.array([np.arange(len(region)), first[of_region]])[:, region >= 0]
    choices = [(near, _WORTH_BY_LAND)]
    if region.max() > 0:
        choices.insert(0, (np.hstack([near, same_region]), _WORTH_BY_REGION))
    for links, worth in choices:
        graph = sparse.coo_array((np.ones(links.shape[1], bool), links), (len(bounds),) * 2)
        group = _with_islands(bounds, connected_components(graph)[1])
        areas = [_size(bounds[group == number]).prod() for number in np.unique(group)]
        if len(areas) <= _MOST_PANELS and sum(areas) < worth * _size(bounds).prod():
            return group
    return np.zeros(len(bounds), int)


def _with_islands(bounds: np.ndarray, group: np.ndarray) -> np.ndarray:
    """A small group joins a far larger one off which it lies, or it would fill a panel."""
    corners = pd.DataFrame(bounds).groupby(group).agg({0: "min", 1: "min", 2: "max", 3: "max"})
    ends = corners.to_numpy()
    boxes, sides = shapely.box(*ends.T), (ends[:, 2:] - ends[:, :2]).max(axis=1)
    large = np.argsort(-sides)[:_MOST_PANELS]
    gaps = shapely.distance(boxes[:, None], boxes[large])
    gaps[(sides[:, None] > _ISLAND * sides[large]) | (gaps > _OFFSHORE * sides[large])] = np.inf
    joined = np.where(np.isfinite(gaps).any(axis=1), large[gaps.argmin(axis=1)], corners.index)
    return joined[group]


def _size(bounds: np.ndarray) -> np.ndarray:
    return bounds[:, 2:].max(axis=0) - bounds[:, :2].min(axis=0)
