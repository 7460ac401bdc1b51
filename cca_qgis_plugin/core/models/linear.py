"""Ordinary least squares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..feedback import Feedback
from .catalogue import Options
from .data import Fitted, Sample
from .functions import Network
from .regression import Scaled


def fit(samples: Sequence[Sample], options: Options, feedback: Feedback) -> Iterator[Fitted]:
    for sample in feedback.each(samples):
        data = Scaled(sample, options)
        # Both sides are centred, so the intercept is 0.
        slopes = np.linalg.lstsq(data.x, data.y, rcond=1e-10)[0]
        line = Network([slopes[:, None]], [np.zeros(1)])
        yield Fitted(data.regressor(line, line(data.x)))
