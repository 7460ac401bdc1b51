"""The highest likelihood ratio in maps without a pattern: the Monte Carlo test of Dwass (1957).

All replicates grow their circles together, one district at a time, as small integers: the excess
of the cases over the rounded expected cases. A logarithm is taken only for the few windows with
enough cases to beat the lowest of the replicates' best ratios so far. The result is exact.
"""

from __future__ import annotations

import numpy as np

from ..arrays import chunks
from ..feedback import Feedback
from .likelihood import least_cases, log_likelihood_ratio
from .scan_counts import Strata
from .windows import Circles, runs_of

_CELLS_AT_ONCE = 80_000_000  # districts by periods by replicates; bounds the memory
_REPLICATES_AT_ONCE = 1000
_DRAWS_AT_ONCE = 1_000_000
_WINDOWS_BETWEEN_FLOORS = 50_000  # that pass, before the floor is raised


def highest_ratios(
    strata: Strata, circles: list[Circles], replicates: int, seed: int, feedback: Feedback
) -> np.ndarray:
    """One for each replicate, which keeps the cases of each region and period."""
    rng, highest = np.random.default_rng(seed), np.zeros(replicates)
    at_once = min(_REPLICATES_AT_ONCE, _CELLS_AT_ONCE // strata.cases.size)
    for batch in chunks(replicates, at_once):
        part = feedback.part(batch.start / replicates, batch.stop / replicates)
        excess = draw_excess(strata, batch.stop - batch.start, rng, feedback)
        runs = runs_of(len(excess))
        for number, run in enumerate(runs):
            grower = _Grower(strata, excess, run, highest[batch], feedback)
            for block in part.part(number / len(runs), (number + 1) / len(runs)).each(circles):
                grower.raise_highest(block)
    return highest


def draw_excess(
    strata: Strata, replicates: int, rng: np.random.Generator, feedback: Feedback
) -> np.ndarray:
    """Multinomial cases less the rounded expected cases, by period, district and replicate."""
    excess = np.zeros((*strata.cases.T.shape, replicates), _integer_type(strata))
    for region in np.unique(strata.region):
        for period, expected in enumerate(strata.expected.T):
            rows = np.flatnonzero((strata.region == region) & (expected > 0))
            if not len(rows):
                continue
            due = expected[rows]
            for some in chunks(replicates, _DRAWS_AT_ONCE // len(rows)):
                feedback.check()
                drawn = rng.multinomial(round(due.sum()), due / due.sum(), some.stop - some.start)
                excess[period, rows, some] = (drawn - due.round()).T
    return excess


def _integer_type(strata: Strata) -> type:
    """Half the width is twice the speed. No count strays 20 times its greatest standard deviation:
    the chance is under 1e-86 (Hoeffding 1963)."""
    rounding = strata.expected - strata.expected.round()
    reach = 10 * np.sqrt(strata.total) + np.abs(rounding).sum()
    return np.int16 if reach < np.iinfo(np.int16).max else np.int32


class _Grower:
    """Scans the replicates over one run of periods, and raises their `highest` ratios in place."""

    def __init__(
        self,
        strata: Strata,
        excess: np.ndarray,
        run: slice,
        highest: np.ndarray,
        feedback: Feedback,
    ) -> None:
        self._excess = excess[run].sum(axis=0, dtype=excess.dtype)
        self._expected = strata.expected[:, run].sum(axis=1)
        self._rounded = strata.expected[:, run].round().sum(axis=1)
        self._total, self._highest, self._feedback = strata.total, highest, feedback

    def raise_highest(self, circles: Circles) -> None:
        nearest, closes = circles.nearest.T.astype(np.intp, order="C"), circles.closes.T
        expected, rounded = (
            each[nearest].cumsum(axis=0) for each in (self._expected, self._rounded)
        )
        running = np.zeros((nearest.shape[1], len(self._highest)), self._excess.dtype)
        done = 0
        while done < len(nearest):
            needed = self._needed(expected[done:], rounded[done:], closes[done:])
            steps, cells, excess = self._grow(running, nearest[done:], needed)
            rank, centre, replicate = np.unravel_index(cells, (steps, *running.shape))
            window = (done + rank, centre)
            ratio = log_likelihood_ratio(excess + rounded[window], expected[window], self._total)
            np.maximum.at(self._highest, replicate, ratio)
            done += steps

    def _needed(self, expected: np.ndarray, rounded: np.ndarray, closes: np.ndarray) -> np.ndarray:
        """The least excess that is worth a logarithm, by rank and centre."""
        never = np.iinfo(self._excess.dtype).max
        needed = np.ceil(least_cases(self._highest.min(), expected, self._total) - rounded)
        return np.where(closes, np.minimum(needed, never), never).astype(self._excess.dtype)

    def _grow(
        self, running: np.ndarray, nearest: np.ndarray, needed: np.ndarray
    ) -> tuple[int, np.ndarray, np.ndarray]:
        """Add ranks to `running` until many windows have passed. Returns the number of ranks, the
        windows' flat places by rank, centre and replicate, and their excess."""
        cells, excess, passed = [], [], 0
        for rank, (districts, least) in enumerate(zip(nearest, needed)):
            self._feedback.check()
            running += self._excess.take(districts, axis=0)
            found = np.flatnonzero(running >= least[:, None])
            cells.append(found + rank * running.size)
            excess.append(running.take(found))
            passed += len(found)
            if passed > _WINDOWS_BETWEEN_FLOORS:
                break
        return len(cells), np.concatenate(cells), np.concatenate(excess)
