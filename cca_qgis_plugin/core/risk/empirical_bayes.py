"""Global empirical Bayes smoothing."""

from __future__ import annotations

import numpy as np


def empirical_bayes(cases: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Relative risks shrunk towards their mean, by the moments of Marshall (1991)."""
    ratio, mean = cases / expected, cases.sum() / expected.sum()
    between = max(expected @ (ratio - mean) ** 2 / expected.sum() - mean / expected.mean(), 0)
    return mean + (ratio - mean) * between / (between + mean / expected)
