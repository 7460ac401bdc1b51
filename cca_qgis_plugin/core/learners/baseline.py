"""The mean of the district's region: what a model must beat to have learnt anything."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import divide
from ..feedback import Feedback
from ..rows import Fitted, Rows, TrainingRows
from .catalogue import Options


@dataclass(frozen=True)
class RegionMeans:
    means: np.ndarray
    overall: float

    def predict(self, rows: Rows) -> np.ndarray:
        return np.append(self.means, self.overall)[np.minimum(rows.region, len(self.means))]


def fit(sets: Sequence[TrainingRows], options: Options, feedback: Feedback) -> Iterator[Fitted]:
    for training in feedback.each(sets):
        overall = float(training.y.mean())
        sums, counts = (
            np.bincount(training.region + 1, training.y),
            np.bincount(training.region + 1),
        )
        yield Fitted(RegionMeans(divide(sums, counts, overall)[1:], overall))
