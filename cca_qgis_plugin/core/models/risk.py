"""The spatial count model as a learner, predicting on the target's scale."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..spatial.count_model import RiskSurface, fit_counts, rate_per_risk
from ..spatial.poisson_mixed import Fit
from .catalogue import Options
from .data import Fitted, Rows, Sample
from .scaling import Scaler


@dataclass(frozen=True)
class RiskModel:
    inputs: Scaler
    surface: RiskSurface
    scale: float

    def predict(self, rows: Rows) -> np.ndarray:
        log_risk = self.surface.log_risk(self.inputs.apply(rows.x), rows.places, rows.region)
        return self.scale * np.exp(log_risk)


def has_counts(cases: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return (cases >= 0) & (expected > 0)


def fit_sample(
    sample: Sample, log_skewed: bool, feedback: Feedback
) -> tuple[Scaler, RiskSurface, Fit]:
    if not sample.cases.any():
        raise InputError(
            tr(
                "The spatial count model has no case to learn from. Check the cases field, or "
                "pool more years."
            )
        )
    inputs = Scaler.fit(sample.x, log_skewed)
    x = inputs.apply(sample.x)
    return inputs, *fit_counts(
        sample.cases, sample.expected, x, sample.places, sample.region, feedback
    )


def fit(samples: Sequence[Sample], options: Options, feedback: Feedback) -> Iterator[Fitted]:
    for whole in feedback.each(samples):
        sample = whole.take(has_counts(whole.cases, whole.expected))
        inputs, surface, _ = fit_sample(sample, options.log_skewed, feedback)
        # exp() of a mean log is a median; matching the training cases makes it a mean.
        median = RiskModel(inputs, surface, 1.0).predict(sample)
        to_mean = sample.cases.sum() / (sample.expected @ median)
        scale = to_mean * rate_per_risk(sample.y, sample.cases, sample.expected)
        yield Fitted(RiskModel(inputs, surface, float(scale)))
