"""The spatial count model as a learner, predicting on the target's scale."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..feedback import Feedback
from ..risk.estimates import rate_per_risk
from ..risk.solver import check_any_case, has_counts
from ..risk.surface import RiskSurface, fit_surface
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
        check_any_case(training.cases)
        inputs = Scaler.fit(training.x, options.log_skewed)
        surface = fit_surface(replace(training, x=inputs.apply(training.x)), feedback)
        scale = rate_per_risk(training.y, training.cases, training.expected)
        yield Fitted(RiskModel(inputs, surface, scale))
