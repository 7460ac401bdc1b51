"""Train and compare the models, and gather the results into an evaluation."""

from __future__ import annotations

import platform
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
import scipy

from ..clusters.moran import global_moran
from ..clusters.neighbours import queen_neighbours
from ..errors import InputError
from ..feedback import Feedback
from ..geometry.ground import areas_km2
from ..i18n import tr
from ..learners.catalogue import BASELINE, MODELS, RISK, Options
from ..libraries import require
from ..rows import TrainingRows
from ..scaling import Scaler
from .applicability import Applicability
from .bundle import Bundle, FinalModel, Storable
from .conformal import Intervals
from .metrics import noise_ceiling, score
from .results import Evaluation
from .schemes import Split, make_splits
from .training_set import TrainingSet
from .validation import Validated, validate


class Trained(NamedTuple):
    bundle: Bundle
    fold: np.ndarray  # of each scored district, from 1


def train(
    given: TrainingSet,
    keys: Sequence[str],
    options: Options,
    versions: dict[str, str],
    feedback: Feedback,
) -> Trained:
    """Score the models `keys` and the baseline under every scheme, and refit each on all rows."""
    given.check(options)
    left_out = given.left_out()
    for note in left_out:
        feedback.warn(note)
    rows = given.districts.take(given.scored)
    splits = make_splits(rows, options)
    results, failures = _validate_all(keys, rows, splits, options, feedback.part(0, 0.95))
    fold = np.zeros(len(rows), int)
    for number, split in enumerate((s for s in splits if s.scheme == "kfold"), 1):
        fold[split.test] = number
    versions = versions | _versions(list(results))
    evaluation = _evaluate(
        given, results, left_out + failures, options, versions, feedback.part(0.95, 1)
    )
    models = {
        key: _final(result, rows, given.size[given.scored], fold) for key, result in results.items()
    }
    bundle = Bundle(evaluation, models, rows.x, given.region_field, given.regions, given.size_field)
    return Trained(bundle, fold)


def _validate_all(
    keys: Sequence[str],
    rows: TrainingRows,
    splits: list[Split],
    options: Options,
    feedback: Feedback,
) -> tuple[dict[str, Validated], list[str]]:
    """A model that cannot run costs only itself."""
    results, failures = {}, []
    for done, key in enumerate(keys):
        feedback.info(tr("Fitting: {model}", model=MODELS[key].label))
        try:
            if key == RISK and rows.y.min() < 0:
                raise InputError(tr("It predicts rates, and this target has negative values."))
            stage = feedback.part(done / len(keys), (done + 1) / len(keys))
            results[key] = validate(key, rows, splits, options, stage)
        except InputError as error:
            failures.append(
                tr("{model} was left out. {reason}", model=MODELS[key].label, reason=error)
            )
            feedback.warn(failures[-1])
    if not results:
        raise InputError(" ".join(failures))
    results[BASELINE] = validate(BASELINE, rows, splits, options, feedback.silent())
    return results, failures


def _versions(keys: list[str]) -> dict[str, str]:
    used = [library for key in keys if (library := MODELS[key].library)]
    versions = {
        "Python": platform.python_version(),
        "numpy": np.__version__,
        "scipy": scipy.__version__,
    }
    return versions | {library.name: str(require(library).__version__) for library in used}


def _final(result: Validated, rows: TrainingRows, size: np.ndarray, fold: np.ndarray) -> FinalModel:
    def intervals(scheme: str) -> Intervals:
        predicted = result.predictions.get(scheme, result.predictions["kfold"])
        predicted = np.where(np.isnan(predicted), result.predictions["kfold"], predicted)
        return Intervals.calibrate(rows.y, predicted, size)

    applicability = Applicability.fit(rows.x, result.importance, fold)
    return FinalModel(
        cast(Storable, result.final.predictor),
        intervals("kfold"),
        intervals("region" if "region" in result.predictions else "spatial"),
        applicability,
    )


def _evaluate(
    given: TrainingSet,
    results: dict[str, Validated],
    left_out: list[str],
    options: Options,
    versions: dict[str, str],
    feedback: Feedback,
) -> Evaluation:
    rows = given.districts.take(given.scored)
    predictions = {
        scheme: pd.DataFrame({key: result.predictions[scheme] for key, result in results.items()})
        for scheme in results[BASELINE].predictions
    }
    metrics, comparisons = score(
        rows.y, predictions, rows.region, given.regions, options.seed, feedback
    )
    residuals = predictions["kfold"].rsub(rows.y, axis=0)
    neighbours = queen_neighbours(given.polygons[given.scored])
    morans = [(key, *global_moran(residuals[key].to_numpy(), neighbours)) for key in results]
    learners = {key: result for key, result in results.items() if key != BASELINE}
    logged = Scaler.fit(np.column_stack([rows.y, rows.x]), options.log_skewed).logged
    return Evaluation(
        target=given.target,
        predictors=given.predictors,
        labels=given.labels,
        models=list(results),
        best=(residuals[list(learners)] ** 2).mean().idxmin(),
        districts=_districts(given),
        predictions=predictions,
        metrics=metrics,
        comparisons=comparisons,
        importance=_stacked({key: _importance(r, given.predictors) for key, r in learners.items()}),
        effects=_stacked({key: _effects(r, given.predictors) for key, r in learners.items()}),
        curves=_stacked({key: _curve(r) for key, r in learners.items()}),
        autocorrelation=pd.DataFrame(morans, columns=["model", "moran_i", "p_value"]),
        ceiling=noise_ceiling(rows.y, given.standard_error[given.scored]),
        logged=[name for name, skewed in zip([given.target, *given.predictors], logged) if skewed],
        left_out=left_out,
        notes=given.notes,
        options=options,
        versions=versions,
    )


def _districts(given: TrainingSet) -> pd.DataFrame:
    districts = {
        "name": given.names,
        "region": np.array([*given.regions, None], object)[given.districts.region],
        "lon": given.centres[:, 0],
        "lat": given.centres[:, 1],
        "area_km2": areas_km2(given.polygons),
        "observed": given.districts.y,
    }
    return pd.DataFrame(districts)[given.scored].reset_index(drop=True)


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)


def _importance(result: Validated, predictors: list[str]) -> pd.DataFrame:
    rank = np.argsort(-result.importance, kind="stable").argsort() + 1
    table = {"predictor": predictors, "importance": result.importance, "sd": result.importance_sd}
    return pd.DataFrame({**table, "rank": rank, "in_sample": result.in_sample}).sort_values("rank")


def _effects(result: Validated, predictors: list[str]) -> pd.DataFrame:
    names = np.repeat(predictors, result.grid.shape[1])
    return pd.DataFrame(
        {"predictor": names, "value": result.grid.ravel(), "predicted": result.effects.ravel()}
    )


def _curve(result: Validated) -> pd.DataFrame:
    fitted, held_back = result.final.curve.T
    return pd.DataFrame(
        {"step": np.arange(len(fitted)) + 1, "fitted": fitted, "held_back": held_back}
    )
