"""Gather the validated models into an evaluation."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ..clusters.moran import global_moran
from ..clusters.neighbours import queen_neighbours
from ..feedback import Feedback
from ..geometry.ground import areas_km2
from ..learners.catalogue import BASELINE, Options
from ..rates.standardise import FEWEST_STABLE
from ..rows import TrainingRows
from ..scaling import Scaler
from .carry_over import better_elsewhere
from .metrics import noise_ceiling, score
from .results import Evaluation
from .rounding import map_scale
from .training_set import TrainingSet
from .validation import Validated


def evaluate(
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
    best = (residuals[list(learners)] ** 2).mean().idxmin()
    evaluation = Evaluation(
        target=given.target,
        predictors=given.predictors,
        labels=given.labels,
        models=list(results),
        best=best,
        best_elsewhere=best,
        region_field=given.region_field,
        districts=_districts(given),
        predictions=predictions,
        metrics=_without_few_cases(metrics, rows, given.regions),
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
        scale=map_scale(np.append(rows.y, predictions["kfold"][best])),
        tuned={key: result.final.chosen for key, result in results.items() if result.final.chosen},
    )
    return replace(evaluation, best_elsewhere=better_elsewhere(evaluation) or best)


def _without_few_cases(metrics: pd.DataFrame, rows: TrainingRows, names: list[str]) -> pd.DataFrame:
    """The scores of a region with very few cases judge nothing, and can say that it has none."""
    cases = pd.Series(rows.cases).groupby(rows.region).sum(min_count=1)
    few = [name for number, name in enumerate(names) if cases.get(number, 0) < FEWEST_STABLE]
    scores = metrics.columns.difference(["model", "scheme", "region", "n"])
    return metrics.assign(**metrics[scores].mask(metrics["region"].isin(few), axis=0))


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
