"""The mean of the district's region: what a model must beat to have learnt anything."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import divide
from ..feedback import Feedback
from .catalogue import Options
from .data import Fitted, Rows, Sample


@dataclass(frozen=True)
class RegionMeans:
    means: np.ndarray
    overall: float

    def predict(self, rows: Rows) -> np.ndarray:
        return np.append(self.means, self.overall)[np.minimum(rows.region, len(self.means))]


def fit(samples: Sequence[Sample], options: Options, feedback: Feedback) -> Iterator[Fitted]:
    for sample in feedback.each(samples):
        overall = float(sample.y.mean())
        sums, counts = np.bincount(sample.region + 1, sample.y), np.bincount(sample.region + 1)
        yield Fitted(RegionMeans(divide(sums, counts, overall)[1:], overall))
