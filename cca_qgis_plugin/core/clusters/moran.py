"""Global and local Moran's I on row-standardised weights."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr

from ..arrays import divide
from ..feedback import Feedback

HIGH_HIGH, LOW_LOW, HIGH_LOW, LOW_HIGH = "High-High", "Low-Low", "High-Low", "Low-High"
NOT_SIGNIFICANT = "Not significant"
FALSE_DISCOVERY_RATE = 0.05
PERMUTATIONS = 99_999


class Moran(NamedTuple):
    i: float
    p_value: float


def _row_standardised(neighbours: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(neighbours.multiply(divide(1, neighbours.sum(axis=1), 0)[:, None]))


def global_moran(values: np.ndarray, neighbours: sparse.csr_array) -> Moran:
    """I and its one-sided p under randomisation (Cliff and Ord 1981). Islands are not in n."""
    n = float((neighbours.sum(axis=1) > 0).sum())  # with these weights, also their sum
    if n < 4 or not np.ptp(values):
        return Moran(np.nan, np.nan)
    weights, z = _row_standardised(neighbours), values - values.mean()
    i = z @ (weights @ z) / (z @ z)
    s1 = (weights + weights.T).power(2).sum() / 2
    s2 = ((weights.sum(axis=0) + weights.sum(axis=1)) ** 2).sum()
    kurtosis = len(z) * (z**4).sum() / (z @ z) ** 2
    second_moment = (
        n * ((n * n - 3 * n + 3) * s1 - n * s2 + 3 * n * n)
        - kurtosis * ((n * n - n) * s1 - 2 * n * s2 + 6 * n * n)
    ) / ((n - 1) * (n - 2) * (n - 3) * n * n)
    variance = second_moment - 1 / (n - 1) ** 2
    return Moran(
        float(i), float(ndtr(-(i + 1 / (n - 1)) / variance**0.5)) if variance > 1e-15 else np.nan
    )


def local_moran(
    values: np.ndarray, neighbours: sparse.csr_array, seed: int, feedback: Feedback
) -> pd.DataFrame:
    """Anselin's (1995) I with two-sided conditional permutation p, and its FDR-adjusted q."""
    from scipy.stats import false_discovery_control  # slow to import, and every style needs us

    z = (values - values.mean()) / values.std()
    counts, sums = neighbours.sum(axis=1).astype(int), neighbours @ z
    p = _permutation_p(z, counts, sums, np.random.default_rng(seed), feedback)
    q = np.full(len(z), np.nan)
    q[counts > 0] = false_discovery_control(p[counts > 0])  # Benjamini and Hochberg (1995)
    high, among_high = z > 0, sums > 0
    kind = np.where(
        high, np.where(among_high, HIGH_HIGH, HIGH_LOW), np.where(among_high, LOW_HIGH, LOW_LOW)
    )
    cluster = np.where(q <= FALSE_DISCOVERY_RATE, kind, NOT_SIGNIFICANT).astype(object)
    cluster[counts == 0] = None
    return pd.DataFrame(
        {"local_i": z * divide(sums, counts), "p_value": p, "q_value": q, "cluster": cluster}
    )


def _permutation_p(
    z: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
    rng: np.random.Generator,
    feedback: Feedback,
) -> np.ndarray:
    """Districts with equally many neighbours share one set of draws.

    Each district is judged against the draws that do not include itself, which are exactly the
    draws of its conditional distribution.
    """
    p = np.full(len(z), np.nan)
    draws = _distinct_draws(len(z), counts.max(), rng)
    running = np.zeros(draws.shape[1])
    for count in feedback.each(range(1, counts.max() + 1)):
        running += z[draws[count - 1]]
        mine = counts == count
        if not mine.any():
            continue
        member, draw = np.nonzero(mine[draws[:count]])
        district, null = draws[member, draw], np.sort(running)
        difference = running[draw] - sums[district]
        at_least = (
            len(null)
            - np.searchsorted(null, sums - 1e-9)
            - np.bincount(district, difference >= -1e-9, len(z))
        )
        at_most = np.searchsorted(null, sums + 1e-9) - np.bincount(
            district, difference < 1e-9, len(z)
        )
        usable = len(null) - np.bincount(district, minlength=len(z))
        p[mine] = np.minimum(2 * (np.minimum(at_least, at_most) + 1) / (usable + 1), 1)[mine]
    return p


def _distinct_draws(total: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """Columns of `size` different districts: the starts of shuffles, several cut from each."""
    wanted = min(PERMUTATIONS, 20_000_000 // size)
    per_shuffle = total // size
    shuffles = np.tile(np.arange(total, dtype=np.int32), (-(-wanted // per_shuffle), 1))
    rng.permuted(shuffles, axis=1, out=shuffles)
    return np.ascontiguousarray(shuffles[:, : per_shuffle * size].reshape(-1, size)[:wanted].T)
