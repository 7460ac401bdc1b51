"""Find the districts that the registry does not cover, by their want of cases.

Risk truly varies, so each test allows for it: a region may have a tenth of the others' risk, and a
part of a region a third of the rest's. Only a want of cases beyond that, and beyond chance, counts.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import pdtr

from ..arrays import chunks, divide
from ..clusters.neighbours import queen_neighbours
from ..geometry.ground import centroids
from ..i18n import tr
from ..rows import places_of
from .findings import Finding, Kind
from .places import Grouping, Places

_REGION_FLOOR, _PART_FLOOR = 0.1, 1 / 3
# Cases expected even at the floor. None at all then has a chance of 1 in 1,000, or of 1 in 20.
_PLAIN, _DOUBTFUL = 7, 3


def _others_ratio(
    cases: np.ndarray, expected: np.ndarray, grouping: Grouping, within: np.ndarray
) -> np.ndarray:
    """For each district, cases over expected cases in its part of `within`, outside its group."""
    cell = np.unique(within * len(cases) + grouping.group, return_inverse=True)[1]
    cases, expected = (
        np.bincount(within, part)[within] - np.bincount(cell, part)[cell]
        for part in (cases, expected)
    )
    return divide(cases, np.where(expected > 1e-9, expected, 0), 0)


def _due(
    cases: np.ndarray, expected: np.ndarray, places: Places
) -> Iterator[tuple[Grouping, np.ndarray, float]]:
    """Each grouping, the cases due in its groups at the rates around them, and the floor."""
    regions, *parts = places.groupings
    everywhere = np.zeros(len(cases), int)
    for grouping in (regions, *parts):
        within, floor = everywhere, _REGION_FLOOR
        if grouping is not regions:
            within, floor = regions.group, _PART_FLOOR
        due = expected * _others_ratio(cases, expected, grouping, within)
        yield grouping, grouping.total(due), floor


def not_covered(cases: np.ndarray, expected: np.ndarray, places: Places) -> np.ndarray:
    """The districts of blocks that have no case, where many are expected."""
    out = np.zeros(len(cases), bool)
    while True:  # an empty block lowers the rates that another is judged by
        found, left = out.copy(), expected * ~out
        for grouping, due, floor in _due(cases, left, places):
            found |= ((grouping.total(cases) == 0) & (due * floor >= _PLAIN))[grouping.group]
        if np.array_equal(found, out):
            return out | _in_empty_discs(cases, left, places)
        out = found


def _in_empty_discs(cases: np.ndarray, expected: np.ndarray, places: Places) -> np.ndarray:
    """Blocks that follow no known border: around each district, out to the nearest case."""
    region = places.groupings[0].group
    due = expected * divide(np.bincount(region, cases), np.bincount(region, expected), 0)[region]
    floor = _PART_FLOOR if region.any() else _REGION_FLOOR
    empty, needed = np.flatnonzero((cases == 0) & (due > 0)), _PLAIN + np.log(len(cases))
    found = np.zeros(len(cases), bool)
    if due[empty].sum() * floor < needed:
        return found
    centres = places_of(centroids(places.polygons))
    reach = KDTree(centres[cases > 0]).query(centres[empty])[0]
    for block in chunks(len(empty), 2_000_000 // len(empty)):
        inside = cdist(centres[empty[block]], centres[empty]) < reach[block, None]
        found[empty] |= inside[inside @ due[empty] * floor >= needed].any(axis=0)
    if found.any():  # the block goes on through neighbours that would seldom be empty by chance
        members = np.flatnonzero(found | ((cases == 0) & (due >= 2)))
        piece = connected_components(queen_neighbours(places.polygons[members]))[1]
        found[members] = np.isin(piece, piece[found[members]])
    return found


def thin_regions(cases: np.ndarray, expected: np.ndarray, places: Places) -> Iterator[Finding]:
    """Regions that may be covered or not: a few stray cases, or none where not so many are due."""
    named = np.zeros(len(cases), bool)
    for grouping, due, floor in _due(cases, expected, places):
        seen = grouping.total(cases)
        thin = pdtr(seen, due * min(floor / 2, _REGION_FLOOR)) < 1e-3 / len(due)
        if floor == _REGION_FLOOR:
            thin |= (seen == 0) & (due * floor >= _DOUBTFUL)
        for number in np.flatnonzero(thin & (grouping.total(named) == 0)).tolist():
            named |= grouping.group == number
            evidence = tr(
                "{region} has {cases:.0f} cases, where the rates around it would give {due:.0f}.",
                region=grouping.name(number),
                cases=seen[number],
                due=due[number],
            )
            remedy = tr(
                "If the registry does not cover it, give '{layer}' a field with each district's "
                "first year in the registry, NULL there, and choose that field.",
                layer=places.layer,
            )
            yield Finding(Kind.FEW_CASES, evidence, remedy, ("cover_from",))
