"""What the four study models share: scaling in, scaling back, and rows held back for stopping."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Union

import numpy as np

from ..rows import Rows, TrainingRows
from ..scaling import Scaler
from .catalogue import Options
from .predictors import Network, Trees

Function = Union[Network, Trees]

HELD_BACK = 0.2


@dataclass(frozen=True)
class Regressor:
    inputs: Scaler
    target: Scaler
    function: Function
    smear: float
    highest: float  # on the model's scale; it keeps exp() finite far outside the training data
    never_negative: bool

    def predict(self, rows: Rows) -> np.ndarray:
        z = np.minimum(self.function(self.inputs.apply(rows.x)), self.highest)
        value = self.target.invert(z, self.smear)
        return np.maximum(value, 0) if self.never_negative else value


class ScaledRows:
    """A training sample on the scale that a model is fitted on."""

    def __init__(self, training: TrainingRows, options: Options) -> None:
        self._inputs = Scaler.fit(training.x, options.log_skewed)
        self._target = Scaler.fit(training.y[:, None], options.log_skewed)
        self._never_negative = bool(training.y.min() >= 0)
        self.x, self.y = (
            self._inputs.apply(training.x),
            self._target.apply(training.y[:, None])[:, 0],
        )
        order = np.random.default_rng(options.seed).permutation(len(training))
        self.held_back, self.kept = np.split(order, [max(round(HELD_BACK * len(order)), 1)])

    def regressor(self, function: Function, honest: np.ndarray) -> Regressor:
        """Wrap a fitted function. `honest` are its predictions for rows it has not overfitted.

        Undoing a log gives a median. The ratio of the observed mean to the predicted one restores
        the mean (Snowdon 1991). A few rows tell the predictions' spread better than their level,
        so they are first centred, as the target is.
        """
        smear, highest = 1.0, np.finfo(float).max
        if self._target.logged[0]:
            centred, sd = honest - honest.mean() if len(honest) else np.zeros(1), self._target.sd[0]
            smear = float(np.exp(self.y * sd).mean() / np.exp(centred * sd).mean())
            highest = self.y.max() + np.ptp(self.y)
        return Regressor(
            self._inputs, self._target, function, smear, float(highest), self._never_negative
        )

    def stopped_early(self, function: Function) -> Regressor:
        return self.regressor(function, function(self.x[self.held_back]))
