"""The most likely cluster of the real cases, then the most likely that shares no district with
it, and so on."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..feedback import Feedback
from .likelihood import log_likelihood_ratio
from .scan_counts import Strata
from .windows import Circles, runs_of


class Cluster(NamedTuple):
    ratio: float  # its log likelihood ratio
    districts: np.ndarray
    periods: slice


def disjoint_clusters(
    strata: Strata, circles: list[Circles], floor: float, critical: float, feedback: Feedback
) -> Iterator[Cluster]:
    """Those with a ratio over `floor`, the highest first.

    Each centre offers its likeliest window, as in SaTScan. If that overlaps a cluster, it offers
    its likeliest that does not, as in smerc, but only with a ratio over `critical`: no significant
    cluster is lost, and the list does not fill with the edges of others.
    """
    search = _Search(strata)
    centres = [pair for block in circles for pair in zip(block.nearest, block.closes)]
    best = [search.best_about(*centre) for centre in feedback.each(centres)]
    queue = [(-cluster.ratio, number) for number, cluster in enumerate(best)]
    heapq.heapify(queue)
    while queue and -queue[0][0] > floor:
        feedback.check()
        _, number = heapq.heappop(queue)
        if search.taken[best[number].districts].any():
            # A centre's best can only fall, so it is sought again only once it leads the queue.
            best[number] = search.best_about(*centres[number])
            if best[number].ratio > critical:
                heapq.heappush(queue, (-best[number].ratio, number))
        else:
            search.taken[best[number].districts] = True
            yield best[number]


class _Search:
    def __init__(self, strata: Strata) -> None:
        self.taken = np.zeros(len(strata.cases), bool)
        self._total, self._runs = strata.total, runs_of(strata.cases.shape[1])
        self._starts, self._stops = np.array([(run.start, run.stop) for run in self._runs]).T
        counts = np.stack([strata.cases, strata.expected])
        self._before = np.pad(counts.cumsum(axis=2), [(0, 0), (0, 0), (1, 0)])  # each period

    def best_about(self, nearest: np.ndarray, closes: np.ndarray) -> Cluster:
        """The most likely of one centre's windows that hold no district that is taken."""
        free = nearest[: np.append(self.taken[nearest], True).argmax()]
        if not len(free):
            return Cluster(0, free, self._runs[0])
        before = self._before.take(free, axis=1).cumsum(axis=1)
        cases, expected = before.take(self._stops, axis=2) - before.take(self._starts, axis=2)
        ratio = log_likelihood_ratio(cases, expected, self._total) * closes[: len(free), None]
        rank, run = divmod(int(ratio.argmax()), len(self._runs))
        return Cluster(ratio[rank, run], free[: rank + 1], self._runs[run])
