"""What a model file may hold: nothing that pairs a district with its observed rate.

A row of observed and predicted rates is not anonymous, whatever its order. Anyone can run the
stored models on a district's public predictors, and look for the row that agrees.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import on_grid
from ..evaluation.results import TABLES, Evaluation, no_rows
from ..evaluation.rounding import FEWEST_IN_GROUP, two_digits
from ..models.bundle import Bundle

_MOST_GROUPS = 10


def anonymous(bundle: Bundle) -> Bundle:
    """Without districts, and without the baseline, whose means may be of one district."""
    e = bundle.evaluation
    evaluation = replace(
        e,
        districts=no_rows("districts"),
        predictions={},
        groups=groups_of(e),
        metrics=_coarse_scores(e.metrics),
        comparisons=_of_enough_districts(e),
    )
    return replace(
        bundle,
        evaluation=evaluation,
        models={key: bundle.models[key] for key in e.learners},
        training=_sorted(bundle.training),
        footprint=_sorted(bundle.footprint[:0] if bundle.regions else bundle.footprint),
    )


def _sorted(rows: np.ndarray) -> np.ndarray:
    """The layer's order could be that of its rates."""
    return rows[np.lexsort(rows.T)]


def groups_of(e: Evaluation) -> pd.DataFrame:
    """The mean and spread of the observed rates in each tenth of a learner's predictions."""
    rows = []
    for scheme, table in e.predictions.items():
        for model in e.learners:
            ranked = table[model].dropna().sort_values(kind="stable")
            count = min(len(ranked) // FEWEST_IN_GROUP, _MOST_GROUPS)
            for members in np.array_split(ranked.index.to_numpy(), count) if count else ():
                observed = e.observed[members]
                summary = np.array([ranked[members].mean(), observed.mean(), observed.std()])
                rows.append((model, scheme, len(members), *on_grid(summary, e.observed.std())))
    texts, numbers = TABLES["groups"]
    return pd.DataFrame(rows, columns=[*texts, *numbers])


def _of_enough_districts(e: Evaluation) -> pd.DataFrame:
    count = e.comparisons["scheme"].map({each: e.scores(each)["n"].max() for each in e.schemes})
    gains = e.comparisons[list(TABLES["comparisons"][1])]
    return e.comparisons.assign(**gains.where(count >= FEWEST_IN_GROUP, axis=0))


def _coarse_scores(metrics: pd.DataFrame) -> pd.DataFrame:
    """No score of a few districts, nor others so exact that theirs follow by subtraction."""
    names = [name for name in TABLES["metrics"][1] if name != "n"]
    scores = metrics[names].where(
        metrics["region"].isna(), metrics[names].apply(two_digits), axis=0
    )
    return metrics.assign(**scores.where(metrics["n"] >= FEWEST_IN_GROUP, axis=0))
