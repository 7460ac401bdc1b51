"""The spatial count model as a learner, predicting on the target's scale."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..feedback import Feedback
from ..risk.count_model import RiskSurface, fit_rows, has_counts, rate_per_risk
from ..rows import Fitted, Rows, TrainingRows
from ..scaling import Scaler
from .catalogue import Options


@dataclass(frozen=True)
class RiskModel:
    inputs: Scaler
    surface: RiskSurface
    scale: float

    def predict(self, rows: Rows) -> np.ndarray:
        log_risk = self.surface.log_risk(self.inputs.apply(rows.x), rows.places, rows.region)
        return self.scale * np.exp(log_risk)


def fit(sets: Sequence[TrainingRows], options: Options, feedback: Feedback) -> Iterator[Fitted]:
    for whole in feedback.each(sets):
        training = whole.take(has_counts(whole.cases, whole.expected))
        inputs, surface, _ = fit_rows(training, options.log_skewed, feedback)
        # exp() of a mean log is a median; matching the training cases makes it a mean.
        median = RiskModel(inputs, surface, 1.0).predict(training)
        to_mean = training.cases.sum() / (training.expected @ median)
        scale = to_mean * rate_per_risk(training.y, training.cases, training.expected)
        yield Fitted(RiskModel(inputs, surface, float(scale)))
