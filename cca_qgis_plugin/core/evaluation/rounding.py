"""Numbers made too coarse to tell a district's own rate."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import on_grid, to_digits

FEWEST_IN_GROUP = 10  # districts behind any figure that is judged, or that a model file gives


def two_digits(values: ArrayLike) -> np.ndarray:
    """Two significant digits of each value, which keeps its sign."""
    return to_digits(values, 2)


def map_scale(values: np.ndarray) -> np.ndarray:
    """Every fifth percentile, rounded. They give a map the class breaks that `values` would."""
    steps = np.quantile(values, np.linspace(0, 0.95, 20))
    spread = (steps[-1] - steps[4]) / 2 or np.ptp(values)
    # The last is not the maximum, for the district with the highest rate can be guessed.
    return on_grid(np.append(steps, steps[-1] + spread), spread)
