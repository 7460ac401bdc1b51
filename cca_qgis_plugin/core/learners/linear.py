"""Ordinary least squares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..feedback import Feedback
from ..rows import Fitted, TrainingRows
from .catalogue import Options
from .predictors import Network
from .regression import ScaledRows


def fit(sets: Sequence[TrainingRows], options: Options, feedback: Feedback) -> Iterator[Fitted]:
    for training in feedback.each(sets):
        data = ScaledRows(training, options)
        # Both sides are centred, so the intercept is 0.
        slopes = np.linalg.lstsq(data.x, data.y, rcond=1e-10)[0]
        line = Network([slopes[:, None]], [np.zeros(1)])
        yield Fitted(data.regressor(line, line(data.x)))
