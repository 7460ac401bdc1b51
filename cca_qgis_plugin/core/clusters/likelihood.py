"""The scan's statistic: the Poisson log likelihood ratio of Kulldorff (1997), for high rates."""

from __future__ import annotations

import numpy as np
from scipy.special import rel_entr

FEWEST_CASES = 2  # in a cluster, as in SaTScan


def log_likelihood_ratio(cases: np.ndarray, expected: np.ndarray, total: float) -> np.ndarray:
    """For windows in a map of `total` cases; 0 for those that are not high."""
    high = (cases > expected) & (cases >= FEWEST_CASES)
    inside, usual = cases[high], expected[high]
    ratio = np.zeros(cases.shape)
    ratio[high] = rel_entr(inside, usual) + rel_entr(total - inside, total - usual)
    return ratio


def least_cases(floor: float, expected: np.ndarray, total: float) -> np.ndarray:
    """For each of `expected`, a count below which the ratio cannot reach `floor`.

    The ratio is convex in the two counts together, so the count that reaches the floor is concave
    in the expected count, and straight lines between a few solved points stay below it.
    """
    solved = total * np.geomspace(1e-9, 1, 150)
    low, high = solved, np.full(len(solved), float(total))
    for _ in range(30):
        middle = np.sqrt(low * high)
        reached = rel_entr(middle, solved) + rel_entr(total - middle, total - solved) >= floor
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    return np.maximum(np.interp(expected, solved, low, left=0), FEWEST_CASES)
