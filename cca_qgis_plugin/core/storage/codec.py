"""Dataclasses to JSON and plain arrays, and back.

Reading follows the classes' type annotations, never the file, so a file cannot choose what gets
built. A class is known in the file by its tag, and may be renamed freely. The names of its fields
are part of the format; one that the file lacks takes its default.
"""

from __future__ import annotations

import dataclasses
import math
import sys
from collections.abc import Callable
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

from ..learners.baseline import RegionMeans
from ..learners.predictors import Network, Trees
from ..learners.regression import Regressor
from ..learners.risk import RiskModel

# The classes that a Union has to tell apart.
TAGS = {
    Regressor: "regressor",
    RiskModel: "count model",
    RegionMeans: "region means",
    Network: "network",
    Trees: "trees",
}


def _stored_fields(kind: Any) -> list[dataclasses.Field[Any]]:
    return [field for field in dataclasses.fields(kind) if field.metadata.get("stored", True)]


def encode(value: Any, store: Callable[[np.ndarray], str]) -> Any:
    """JSON for `value`. `store` keeps an array and returns its name."""
    if dataclasses.is_dataclass(value):
        members = {f.name: encode(getattr(value, f.name), store) for f in _stored_fields(value)}
        return {"tag": TAGS[type(value)], **members} if type(value) in TAGS else members
    if isinstance(value, pd.DataFrame):
        return {
            name: store(column.to_numpy())
            if column.dtype.kind in "fi"
            else [None if pd.isna(text) else text for text in column]
            for name, column in value.items()
        }
    if isinstance(value, np.ndarray):
        return store(value)
    if isinstance(value, dict):
        return {key: encode(item, store) for key, item in value.items()}
    if isinstance(value, list):
        return [encode(item, store) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def decode(data: Any, kind: Any, load: Callable[[str], np.ndarray]) -> Any:
    """A `kind` from its JSON. Anything that does not fit raises an exception."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Union:
        return decode(data, {TAGS[option]: option for option in arguments}[data["tag"]], load)
    if origin is list:
        return [decode(item, arguments[0], load) for item in _typed(data, list)]
    if origin is dict:
        return {key: decode(item, arguments[1], load) for key, item in data.items()}
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        hints = {name: hint for name, hint in _hints(kind).items() if name in _typed(data, dict)}
        return kind(**{name: decode(data[name], hint, load) for name, hint in hints.items()})
    if kind is pd.DataFrame:
        return pd.DataFrame({name: _column(cells, load) for name, cells in data.items()})
    if kind is np.ndarray:
        return load(data)
    if kind is float:
        return math.nan if data is None else _typed(data, (int, float)) * 1.0
    return _typed(data, kind)


def _hints(kind: type) -> dict[str, Any]:
    stored = type("Stored", (), {"__annotations__": {f.name: f.type for f in _stored_fields(kind)}})
    return get_type_hints(stored, vars(sys.modules[kind.__module__]), {})


def _column(cells: Any, load: Callable[[str], np.ndarray]) -> np.ndarray:
    if isinstance(cells, str):
        return load(cells)
    return np.array([_typed(cell, (str, type(None))) for cell in cells], object)


def _typed(data: Any, kind: Any) -> Any:
    if not isinstance(data, kind):
        raise TypeError(kind)
    return data
