"""Run one model through every split, and fit it on all rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..feedback import Feedback
from ..learners.catalogue import Options
from ..rows import Fitted, TrainingRows
from .explanation import partial_dependence, predict_variants, rise_in_rmse, shuffled_predictors
from .schemes import Split
from .tuning import fit_tuned


@dataclass(frozen=True)
class Validated:
    final: Fitted
    predictions: dict[str, np.ndarray]  # by scheme; NaN for a row that the scheme does not score
    importance: np.ndarray
    importance_sd: np.ndarray  # between folds and shuffles
    in_sample: np.ndarray
    grid: np.ndarray
    effects: np.ndarray


def validate(
    key: str, training: TrainingRows, splits: list[Split], options: Options, feedback: Feedback
) -> Validated:
    """A model's held-out predictions under each scheme, and its explanation."""
    sets = [*(training.take(split.train) for split in splits), training]
    fits = fit_tuned(key, sets, options, feedback)

    schemes = dict.fromkeys(["train", *(split.scheme for split in splits)])
    predictions = {scheme: np.full(len(training), np.nan) for scheme in schemes}
    shuffles = shuffled_predictors(training.x, options.seed)
    shuffled, rises = np.empty(shuffles.shape), []
    for scheme, train, test in splits:
        predictor, rows = next(fits).predictor, training.features().take(test)
        predictions[scheme][test] = predictor.predict(rows)
        if scheme == "test":
            predictions["train"][train] = predictor.predict(training.features().take(train))
        if scheme == "kfold":
            shuffled[..., test] = predict_variants(predictor, rows, shuffles[..., test], feedback)
            rises.append(
                rise_in_rmse(training.y[test], predictions[scheme][test], shuffled[..., test])
            )
        del predictor

    (final,) = fits
    seen = predict_variants(final.predictor, training, shuffles, feedback)
    return Validated(
        final,
        predictions,
        rise_in_rmse(training.y, predictions["kfold"], shuffled).mean(axis=1),
        np.hstack(rises).std(axis=1, ddof=1),
        rise_in_rmse(training.y, final.predictor.predict(training), seen).mean(axis=1),
        *partial_dependence(final.predictor, training, options.seed, feedback),
    )
