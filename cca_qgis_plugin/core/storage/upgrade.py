"""Bring a file of an earlier format up to the present one, a version at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..evaluation.rounding import map_scale
from ..models.bundle import Bundle, footprint_of

Content = dict[str, Any]

_TAG_OF_CLASS = {
    "Regressor": "regressor",
    "RiskModel": "count model",
    "RegionMeans": "region means",
    "Network": "network",
    "Trees": "trees",
}


class _Step(NamedTuple):
    rename: Callable[[Content], None]  # in the manifest, before it is decoded
    derive: Callable[[Bundle], Bundle]  # what has to be worked out from the arrays


def _rename_1(content: Content) -> None:
    """Format 1 named Python classes where format 2 has tags, and used one model everywhere."""
    for model in content["models"].values():
        predictor = model["predictor"]
        for part in filter(None, (predictor, predictor.get("function"))):
            part["tag"] = _TAG_OF_CLASS[part["type"]]
    evaluation = content["evaluation"]
    evaluation |= {"best_elsewhere": evaluation["best"], "region_field": content["region_field"]}


def _derive_1(bundle: Bundle) -> Bundle:
    e = bundle.evaluation
    scale = map_scale(np.append(e.observed, e.predictions["kfold"][e.best]))
    return replace(bundle, evaluation=replace(e, scale=scale), footprint=footprint_of(e.districts))


_STEPS = {1: _Step(_rename_1, _derive_1)}
VERSION = len(_STEPS) + 1


def upgrade(content: Content, version: int, decode: Callable[[Content], Bundle]) -> Bundle:
    """The bundle in a manifest's `content`. `decode` reads the present format."""
    steps = [_STEPS[earlier] for earlier in range(version, VERSION)]
    for step in steps:
        step.rename(content)
    bundle = decode(content)
    for step in steps:
        bundle = step.derive(bundle)
    return bundle
