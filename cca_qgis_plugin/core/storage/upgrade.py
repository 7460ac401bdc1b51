"""Bring the manifest of an earlier format up to the present one, a version at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

Content = dict[str, Any]

_TAG_OF_CLASS = {
    "Regressor": "regressor",
    "RiskModel": "count model",
    "RegionMeans": "region means",
    "Network": "network",
    "Trees": "trees",
}


def _from_1(content: Content) -> None:
    """Format 1 named Python classes where format 2 has tags."""
    for model in content["models"].values():
        predictor = model["predictor"]
        for part in filter(None, (predictor, predictor.get("function"))):
            part["tag"] = _TAG_OF_CLASS[part["type"]]


_STEPS: dict[int, Callable[[Content], None]] = {1: _from_1}
VERSION = len(_STEPS) + 1


def upgrade(content: Content, version: int) -> Content:
    for earlier in range(version, VERSION):
        _STEPS[earlier](content)
    return content
