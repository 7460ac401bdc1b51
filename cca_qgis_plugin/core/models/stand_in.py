"""The form in which a model is kept: one that cannot give its training rates back.

Predictors and places are public. Given them, a tree's leaves, the heights of a spatial surface
or a large network can be solved for the rates that they were fitted to.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import divide
from ..evaluation.rounding import two_digits
from ..evaluation.validation import Validated
from ..feedback import Feedback
from ..learners.catalogue import BASELINE, Options
from ..learners.fitting import fit
from ..learners.predictors import Network
from ..learners.regression import Regressor
from ..rows import Predictor, TrainingRows

_MOST_LEVERAGE = 0.5  # the share of a district's own rate in its fitted value
_EXPECTED = 1000.0  # so many cases that the count model takes the predictions as nearly exact


def stand_in(
    key: str, result: Validated, rows: TrainingRows, options: Options, feedback: Feedback
) -> Predictor:
    """The same learner, fitted to its own k-fold predictions (distillation, Hinton et al. 2015).

    A straight line on which no district has much leverage is kept, for it has too few numbers.
    """
    final = result.final.predictor
    if key == BASELINE:  # no model file holds it
        return final
    if isinstance(final, Regressor) and _is_steady_line(final, rows):
        return _with_rounded_scale(final)
    predicted, expected = result.predictions["kfold"], np.full(len(rows), _EXPECTED)
    cases = np.round(expected * divide(predicted, predicted.mean(), 1))
    taught = replace(rows, y=predicted, cases=cases, expected=expected)
    (fitted,) = fit(key, [taught], options, feedback)
    return fitted.predictor


def _is_steady_line(model: Regressor, rows: TrainingRows) -> bool:
    if not isinstance(model.function, Network) or len(model.function.weights) > 1:
        return False
    design = np.column_stack([np.ones(len(rows)), model.inputs.apply(rows.x)])
    leverage = (design * np.linalg.pinv(design).T).sum(axis=1)
    return bool(leverage.max() <= _MOST_LEVERAGE)


def _with_rounded_scale(model: Regressor) -> Regressor:
    """The target's scale is set by the lowest, the middle and the highest district's rate."""
    exact = model.target
    unit = two_digits(exact.unit)
    return replace(
        model,
        target=replace(exact, unit=unit, shift=two_digits(exact.shift)),
        smear=model.smear * float(exact.unit[0] / unit[0]) if exact.logged[0] else model.smear,
        highest=float(np.ceil(model.highest)),
    )
