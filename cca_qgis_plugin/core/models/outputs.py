"""The fields of the prediction and residual layers."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..arrays import divide, scatter
from ..evaluation.training_set import TrainingSet
from ..feedback import Feedback
from ..fields import predicted_by, residual_of
from ..i18n import first_few, tr
from ..learners.catalogue import MODELS
from .conformal import Intervals
from .training import Trained


def prediction_fields(given: TrainingSet, trained: Trained, feedback: Feedback) -> pd.DataFrame:
    """K-fold predictions, and the final models' for districts that have no target."""
    evaluation, scored = trained.bundle.evaluation, given.scored
    in_test = evaluation.predictions["test"][evaluation.best].notna()
    held_out = evaluation.predictions["kfold"]
    low, high = _held_out_limits(
        evaluation.observed, held_out[evaluation.best].to_numpy(), given.size[scored], trained.fold
    )
    unscored = given.districts.features().take(~scored)
    final = {
        key: trained.bundle.predict(key, unscored, given.size[~scored], feedback)
        for key in evaluation.models
    }
    best = trained.bundle.predict(None, unscored, given.size[~scored], feedback)
    if len(doubtful := given.names[~scored][best["reliable"].isin([0]).to_numpy(bool)]):
        feedback.warn(
            tr(
                "Districts of '{layer}' without '{field}', whose prediction is not reliable and "
                "is hatched: {names}.",
                layer=given.layer,
                field=given.target,
                names=first_few(list(doubtful)),
            )
        )

    def merged(of_scored: np.ndarray, of_others: pd.Series) -> np.ndarray:
        return np.where(
            scored,
            scatter(np.asarray(of_scored), scored),
            scatter(of_others.to_numpy(float, na_value=np.nan), ~scored),
        )

    predictions = {
        predicted_by(key).name: merged(held_out[key], final[key]["pred"]) for key in final
    }
    return pd.DataFrame(
        {
            "split": scatter(np.where(in_test, "test", "train"), scored),
            "fold": pd.array(scatter(trained.fold, scored), "Int64"),
            "observed": given.districts.y,
            **predictions,
            "pred": merged(held_out[evaluation.best], best["pred"]),
            "pred_lo": merged(low, best["pred_lo"]),
            "pred_hi": merged(high, best["pred_hi"]),
            # The scored districts are those that the scores were measured on.
            "reliable": pd.array(merged(np.ones(len(low)), best["reliable"]), "Int64"),
        }
    )


def _held_out_limits(
    observed: np.ndarray, predicted: np.ndarray, size: np.ndarray, fold: np.ndarray
) -> np.ndarray:
    """Each fold's limits come from the errors of the other folds."""
    limits = np.empty((2, len(observed)))
    for number in np.unique(fold):
        mine = fold == number
        intervals = Intervals.calibrate(observed[~mine], predicted[~mine], size[~mine])
        limits[:, mine] = intervals.limits(predicted[mine], size[mine])
    return limits


def residual_fields(predictions: pd.DataFrame) -> pd.DataFrame:
    """Observed minus each model's prediction, and minus the best's."""
    names = {predicted_by(key).name: residual_of(key).name for key in MODELS} | {"pred": "res"}
    predicted = predictions.filter(names).rename(columns=names)
    residuals = predicted.rsub(predictions["observed"], axis=0)
    residuals["res_z"] = divide(residuals["res"], residuals["res"].std())
    return pd.concat([predictions[["observed", "pred"]], residuals], axis=1)
