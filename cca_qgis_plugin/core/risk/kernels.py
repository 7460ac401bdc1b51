"""Low-rank Gaussian processes: smooth functions as sums of bumps on a few knots."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ..geometry.kmeans import kmeans

_MOST_KNOTS = 300


@dataclass(frozen=True)
class Kernel:
    knots: np.ndarray
    reach: float

    def at(self, points: np.ndarray) -> np.ndarray:
        """The squared-exponential correlation of each point with each knot."""
        exponent = cdist(points, self.knots, "sqeuclidean") * (-0.5 / self.reach**2)
        # Exact zeros far away: products of tiny numbers underflow, which processors do slowly.
        return np.exp(exponent, out=np.zeros(exponent.shape), where=exponent > -30)

    def whitening(self) -> np.ndarray:
        """Turns `at` into columns with independent coefficients (Banerjee et al. 2008)."""
        values, vectors = np.linalg.eigh(self.at(self.knots))
        keep = values > 1e-6 * values[-1]
        return vectors[:, keep] / np.sqrt(values[keep])


def curve_kernel(values: np.ndarray) -> Kernel:
    """For a smooth effect of one standardised predictor."""
    knots = np.unique(np.quantile(values, [0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1]))
    return Kernel(knots[:, None], 2.0)


def surface_kernels(places: np.ndarray) -> list[Kernel]:
    """A broad, a middling and a fine scale, whose variances the data then weigh."""
    finest = min(max(len(places) // 2, 100), len(places), _MOST_KNOTS)
    kernels = []
    for count in (finest // 16, finest // 4, finest):
        knots = kmeans(places, count, rounds=4)[0] if count > 2 else places[:0]
        if len(knots) > 2:
            spacing = np.median(KDTree(knots).query(knots, 2)[0][:, 1])
            kernels.append(Kernel(knots, float(1.4 * spacing)))
    return kernels
