"""Numbers made too coarse to tell a district's own rate."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

FEWEST_IN_GROUP = 10  # districts behind any figure that is judged, or that a model file gives


def two_digits(values: ArrayLike) -> np.ndarray:
    """Two significant digits of each value, which keeps its sign."""
    return np.array([float(f"{value:.2g}") for value in np.asarray(values, float)])


def on_grid(values: np.ndarray, spread: float) -> np.ndarray:
    """Rounded at the second digit of `spread`."""
    return np.round(values, int(1 - np.floor(np.log10(spread or 1))))


def map_scale(values: np.ndarray) -> np.ndarray:
    """Every fifth percentile, rounded. They give a map the class breaks that `values` would."""
    steps = np.quantile(values, np.linspace(0, 0.95, 20))
    spread = (steps[-1] - steps[4]) / 2 or np.ptp(values)
    # The last is not the maximum, for the district with the highest rate can be guessed.
    return on_grid(np.append(steps, steps[-1] + spread), spread)
