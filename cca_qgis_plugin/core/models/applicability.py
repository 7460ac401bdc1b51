"""The area of applicability of Meyer and Pebesma (2021)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree


@dataclass(frozen=True)
class Applicability:
    """Distances are between standardised predictors, each weighted by its importance.

    The paper divides both distance and threshold by the mean distance, which changes no verdict.
    """

    weights: np.ndarray
    threshold: float

    @classmethod
    def fit(cls, x: np.ndarray, importance: np.ndarray, fold: np.ndarray) -> Applicability:
        weights = np.maximum(importance, 0) if (importance > 0).any() else np.ones(len(importance))
        weights = np.where(np.ptp(x, axis=0) > 0, weights, 0) / np.where(
            x.std(axis=0) > 0, x.std(axis=0), 1
        )
        nearest = np.concatenate(
            [
                KDTree(x[fold != k] * weights).query(x[fold == k] * weights)[0]
                for k in np.unique(fold)
            ]
        )
        lower, upper = np.quantile(nearest, [0.25, 0.75])
        return cls(weights, float(nearest[nearest <= upper + 1.5 * (upper - lower)].max()))

    def holds(self, training: np.ndarray, x: np.ndarray) -> np.ndarray:
        return KDTree(training * self.weights).query(x * self.weights)[0] <= self.threshold
