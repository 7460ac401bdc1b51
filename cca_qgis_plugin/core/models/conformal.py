"""95% prediction intervals by normalised conformal prediction (Lei et al. 2018).

Out-of-fold errors are divided by a fitted spread, a + b·m² + c·m/size under the root, for a
prediction m. The last term is the Poisson noise of a rate, which widens small districts.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import non_negative_fit

COVERAGE = 0.95


@dataclass(frozen=True)
class Intervals:
    weights: np.ndarray  # a, b and c
    quantile: float
    typical_prediction: float
    typical_size: float
    never_negative: bool

    @classmethod
    def calibrate(cls, observed: np.ndarray, predicted: np.ndarray, size: np.ndarray) -> Intervals:
        typical_size = float(np.median(size[size > 0])) if (size > 0).any() else 1.0
        level = float(np.abs(observed).mean()) or 1.0
        intervals = cls(np.array([1.0, 0, 0]), 1.0, level, typical_size, bool(observed.min() >= 0))
        terms, squared = intervals._terms(predicted, size), (observed - predicted) ** 2
        for _ in range(4):  # a squared error varies with its own mean, so reweight
            variance = terms @ intervals.weights
            weights = non_negative_fit(terms / variance[:, None], squared / variance)[0]
            intervals = replace(
                intervals, weights=np.maximum(weights, [1e-6 * squared.mean() + 1e-100, 0, 0])
            )
        scores = np.sort(np.sqrt(squared / (terms @ intervals.weights)))
        rank = min(int(np.ceil(COVERAGE * (len(scores) + 1))), len(scores))
        return replace(intervals, quantile=float(scores[rank - 1]))

    def _terms(self, predicted: np.ndarray, size: np.ndarray) -> np.ndarray:
        level = np.ones(len(predicted))
        if self.never_negative:  # the floor keeps a prediction of 0 from claiming certainty
            level = np.maximum(predicted / self.typical_prediction, 0.25)
        relative_size = np.where(size > 0, size / self.typical_size, 1)
        return np.column_stack([np.ones(len(level)), level**2, level / relative_size])

    def limits(self, predicted: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        reach = self.quantile * np.sqrt(self._terms(predicted, size) @ self.weights)
        return np.maximum(
            predicted - reach, 0 if self.never_negative else -np.inf
        ), predicted + reach
