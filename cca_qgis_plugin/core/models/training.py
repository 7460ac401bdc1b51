"""Train and compare the models, and gather the results into an evaluation."""

from __future__ import annotations

import platform
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
import scipy

from ..errors import InputError
from ..feedback import Feedback
from ..geometry.ground import areas_km2
from ..i18n import tr
from ..libraries import require
from ..spatial.moran import global_moran
from ..spatial.neighbours import queen_neighbours
from .applicability import Applicability
from .bundle import Bundle, FinalModel, Storable
from .catalogue import BASELINE, MODELS, RISK, Options
from .conformal import Intervals
from .data import Sample
from .evaluation import Evaluation
from .metrics import noise_ceiling, score
from .scaling import Scaler
from .schemes import Split, make_splits
from .study import Study
from .validation import Validated, validate


class Trained(NamedTuple):
    bundle: Bundle
    fold: np.ndarray  # of each scored district, from 1


def train(
    study: Study,
    keys: Sequence[str],
    options: Options,
    versions: dict[str, str],
    feedback: Feedback,
) -> Trained:
    study.check(options)
    left_out = study.left_out()
    for note in left_out:
        feedback.warn(note)
    sample = study.districts.take(study.scored)
    splits = make_splits(sample, options)
    results, failures = _validate_all(keys, sample, splits, options, feedback.part(0, 0.95))
    fold = np.zeros(len(sample), int)
    for number, split in enumerate((s for s in splits if s.scheme == "kfold"), 1):
        fold[split.test] = number
    versions = versions | _versions(list(results))
    evaluation = _evaluate(
        study, results, left_out + failures, options, versions, feedback.part(0.95, 1)
    )
    models = {
        key: _final(result, sample, study.size[study.scored], fold)
        for key, result in results.items()
    }
    bundle = Bundle(
        evaluation, models, sample.x, study.region_field, study.regions, study.size_field
    )
    return Trained(bundle, fold)


def _validate_all(
    keys: Sequence[str], sample: Sample, splits: list[Split], options: Options, feedback: Feedback
) -> tuple[dict[str, Validated], list[str]]:
    """A model that cannot run costs only itself."""
    results, failures = {}, []
    for done, key in enumerate(keys):
        feedback.info(tr("Fitting: {model}", model=MODELS[key].label))
        try:
            if key == RISK and sample.y.min() < 0:
                raise InputError(tr("It predicts rates, and this target has negative values."))
            stage = feedback.part(done / len(keys), (done + 1) / len(keys))
            results[key] = validate(key, sample, splits, options, stage)
        except InputError as error:
            failures.append(
                tr("{model} was left out. {reason}", model=MODELS[key].label, reason=error)
            )
            feedback.warn(failures[-1])
    if not results:
        raise InputError(" ".join(failures))
    results[BASELINE] = validate(BASELINE, sample, splits, options, feedback.silent())
    return results, failures


def _versions(keys: list[str]) -> dict[str, str]:
    used = [library for key in keys if (library := MODELS[key].library)]
    versions = {
        "Python": platform.python_version(),
        "numpy": np.__version__,
        "scipy": scipy.__version__,
    }
    return versions | {library.name: str(require(library).__version__) for library in used}


def _final(result: Validated, sample: Sample, size: np.ndarray, fold: np.ndarray) -> FinalModel:
    def intervals(scheme: str) -> Intervals:
        predicted = result.predictions.get(scheme, result.predictions["kfold"])
        predicted = np.where(np.isnan(predicted), result.predictions["kfold"], predicted)
        return Intervals.calibrate(sample.y, predicted, size)

    applicability = Applicability.fit(sample.x, result.importance, fold)
    return FinalModel(
        cast(Storable, result.final.predictor),
        intervals("kfold"),
        intervals("region" if "region" in result.predictions else "spatial"),
        applicability,
    )


def _evaluate(
    study: Study,
    results: dict[str, Validated],
    left_out: list[str],
    options: Options,
    versions: dict[str, str],
    feedback: Feedback,
) -> Evaluation:
    sample = study.districts.take(study.scored)
    predictions = {
        scheme: pd.DataFrame({key: result.predictions[scheme] for key, result in results.items()})
        for scheme in results[BASELINE].predictions
    }
    metrics, comparisons = score(
        sample.y, predictions, sample.region, study.regions, options.seed, feedback
    )
    residuals = predictions["kfold"].rsub(sample.y, axis=0)
    neighbours = queen_neighbours(study.polygons[study.scored])
    morans = [(key, *global_moran(residuals[key].to_numpy(), neighbours)) for key in results]
    learners = {key: result for key, result in results.items() if key != BASELINE}
    logged = Scaler.fit(np.column_stack([sample.y, sample.x]), options.log_skewed).logged
    return Evaluation(
        target=study.target,
        predictors=study.predictors,
        labels=study.labels,
        models=list(results),
        best=(residuals[list(learners)] ** 2).mean().idxmin(),
        districts=_districts(study),
        predictions=predictions,
        metrics=metrics,
        comparisons=comparisons,
        importance=_stacked({key: _importance(r, study.predictors) for key, r in learners.items()}),
        effects=_stacked({key: _effects(r, study.predictors) for key, r in learners.items()}),
        curves=_stacked({key: _curve(r) for key, r in learners.items()}),
        autocorrelation=pd.DataFrame(morans, columns=["model", "moran_i", "p_value"]),
        ceiling=noise_ceiling(sample.y, study.standard_error[study.scored]),
        logged=[name for name, skewed in zip([study.target, *study.predictors], logged) if skewed],
        left_out=left_out,
        notes=study.notes,
        options=options,
        versions=versions,
    )


def _districts(study: Study) -> pd.DataFrame:
    districts = {
        "name": study.names,
        "region": np.array([*study.regions, None], object)[study.districts.region],
        "lon": study.centres[:, 0],
        "lat": study.centres[:, 1],
        "area_km2": areas_km2(study.polygons),
        "observed": study.districts.y,
    }
    return pd.DataFrame(districts)[study.scored].reset_index(drop=True)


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
