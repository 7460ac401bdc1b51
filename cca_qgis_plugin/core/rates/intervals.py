"""95% confidence limits for rates and counts."""

from __future__ import annotations

import numpy as np
from scipy.special import gammaincinv, ndtri

from ..arrays import divide

Z = ndtri(0.975)


def _gamma_quantile(mean: np.ndarray, variance: np.ndarray, share: float) -> np.ndarray:
    quantile = gammaincinv(divide(mean**2, variance), share) * divide(variance, mean)
    return np.where(mean == 0, 0, quantile)


def gamma_limits(
    rate: np.ndarray, variance: np.ndarray, heaviest: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fay and Feuer (1997), for a weighted sum of counts whose largest weight is `heaviest`."""
    return (
        _gamma_quantile(rate, variance, 0.025),
        _gamma_quantile(rate + heaviest, variance + heaviest**2, 0.975),
    )


def poisson_limits(count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The exact limits of Garwood (1936): the gamma limits with every weight 1."""
    return gamma_limits(count, count, np.ones(len(count)))
