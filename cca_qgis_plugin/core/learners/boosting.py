"""XGBoost (Chen and Guestrin 2016), stopped early on training rows that are held back."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import xgboost

from ..feedback import Feedback
from ..rows import Fitted, TrainingRows
from .catalogue import Options
from .predictors import Tree, Trees
from .regression import ScaledRows

_SETTINGS = {
    "eta": "XGB_LEARNING_RATE",
    "min_child_weight": "XGB_CHILD_WEIGHT",
    "subsample": "XGB_ROW_SAMPLE",
    "colsample_bytree": "XGB_COLUMN_SAMPLE",
    "alpha": "XGB_ALPHA",
    "lambda": "XGB_LAMBDA",
}


def fit(sets: Sequence[TrainingRows], options: Options, feedback: Feedback) -> Iterator[Fitted]:
    return feedback.map(
        lambda training: _boost(ScaledRows(training, options), options, feedback), sets
    )


def _boost(data: ScaledRows, options: Options, feedback: Feedback) -> Fitted:
    # One thread each: sets run side by side, and two OpenMP pools can crash on macOS.
    parameters = {name: options.settings[setting] for name, setting in _SETTINGS.items()}
    parameters |= {
        "max_depth": options.whole("XGB_DEPTH"),
        "base_score": 0,
        "nthread": 1,
        "seed": options.seed,
    }
    parts = [
        xgboost.DMatrix(data.x[rows], data.y[rows], nthread=1)
        for rows in (data.kept, data.held_back)
    ]
    booster = xgboost.Booster(parameters, parts)
    curve, best = [], 0
    for step in range(options.whole("XGB_ROUNDS")):
        feedback.check()
        booster.update(parts[0], step)
        scores = booster.eval_set(list(zip(parts, "ab")), step).split()[1:]
        curve.append([float(score.split(":")[1]) for score in scores])
        if curve[step][1] < curve[best][1]:
            best = step
        if step - best >= options.whole("XGB_PATIENCE"):
            break
    return Fitted(data.stopped_early(_plain(booster[: best + 1])), np.array(curve))


def _plain(booster: xgboost.Booster) -> Trees:
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    trees = [_tree(nodes) for nodes in model["trees"]]
    return Trees.join(trees, 0.0, 1.0, lambda z: booster.inplace_predict(z).astype(float))


def _tree(nodes: dict[str, Any]) -> Tree:
    value = np.array(nodes["split_conditions"], np.float32)
    at_most = np.nextafter(value, np.float32(-np.inf))  # XGBoost goes left on <
    feature, left, right = (
        np.array(nodes[key]) for key in ("split_indices", "left_children", "right_children")
    )
    return Tree(feature, at_most, left, right, value)
