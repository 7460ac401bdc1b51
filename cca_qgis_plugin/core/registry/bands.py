"""Fit a table's age bands to the standard's.

A set of bands is held as `starts`: for each of the standard's bands, whether one of the table's
bands begins there. Where none does, that band is merged into the one below.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..i18n import tr
from ..tables.ages import Band

BANDS = 18
BAND_YEARS = 5
TOP_AGE = 85
Span = tuple[int, float]  # first and last age


class BandProblem(Exception):
    def __init__(self, band: int, problem: str) -> None:
        super().__init__(problem)
        self.band = band


def standard_band(age: np.ndarray) -> np.ndarray:
    return np.minimum(age // BAND_YEARS, BANDS - 1).astype(np.int8)


def spans_of(bands: Sequence[Band]) -> list[Span]:
    """First and last age of each band. A bare number runs up to the table's next band."""
    firsts = sorted({band.first for band in bands})
    closed_at = {band.last for band in bands} | {b.first for b in bands if b.last is None}

    def span(band: Band) -> Span:
        if band.last is None:
            later = [first for first in firsts if first > band.first]
            return band.first, later[0] - 1 if later else math.inf
        return band.first + (band.over and band.first in closed_at), band.last

    return [span(band) for band in bands]


def starts_of(bands: Sequence[Band], spans: Sequence[Span], present: Sequence[int]) -> np.ndarray:
    """Check that the `present` bands cover every age once, and say where they begin."""
    order = sorted(present, key=lambda band: spans[band])
    if bands[order[-1]].last is None:
        _check_bare_numbers(spans, order)
    reached: float = 0
    for band in order:
        first, last = spans[band]
        if first < reached:
            raise BandProblem(
                band, tr("This band overlaps another age band. Keep one set of bands.")
            )
        # Tables leave out very old ages at which nobody is alive; all of those count as 85+.
        if first > reached and reached <= TOP_AGE:
            raise BandProblem(band, _gap(f"{reached:.0f}-{first - 1}"))
        if (
            first % BAND_YEARS
            and first < TOP_AGE
            and last >= first - first % BAND_YEARS + BAND_YEARS
        ):
            raise BandProblem(
                band,
                tr(
                    "This band does not fit the standard's bands. Use limits that are multiples of "
                    "5."
                ),
            )
        reached = last + 1
    top = order[-1]
    if bands[top].last is not None and reached <= TOP_AGE:
        raise BandProblem(top, _gap(f"{reached:.0f}+"))
    return np.isin(np.arange(BANDS) * BAND_YEARS, [spans[band][0] for band in order])


def _gap(ages: str) -> str:
    return tr(
        "There is no row for ages {ages} beside it. Add one, with 0 if nobody is that age.",
        ages=ages,
    )


def _check_bare_numbers(spans: Sequence[Span], order: Sequence[int]) -> None:
    """Bare numbers cannot show a gap, so look for the signs of one."""
    firsts = np.array([spans[band][0] for band in order])
    if firsts[-1] < 30:
        raise BandProblem(
            order[-1],
            tr(
                "This band is too young for the oldest band. Give each band's first age, not its "
                "number."
            ),
        )
    widths = np.diff(firsts)
    for at in range(2, len(widths) - 1):
        if widths[at - 2] == widths[at - 1] == widths[at + 1] == widths[at] / 2 >= BAND_YEARS:
            ages = f"{firsts[at] + widths[at - 1]}-{firsts[at + 1] - 1}"
            raise BandProblem(order[at + 1], _gap(ages))


def straddled(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """For each span of ages, the standard's bands that begin inside it."""
    ages = np.arange(BANDS) * BAND_YEARS
    return (first[:, None] < ages) & (ages <= last[:, None])


def collapse(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Sum `values` (district, ..., band) into the first band of each merged group."""
    merged = np.array(values, float)
    starts = starts.reshape(len(starts), *[1] * (merged.ndim - 2), BANDS)
    for band in range(BANDS - 1, 0, -1):
        moved = merged[..., band] * ~starts[..., band]
        merged[..., band - 1] += moved
        merged[..., band] -= moved
    return merged
