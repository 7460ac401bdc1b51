"""A model file holds no districts, but the layer that was predicted with it does."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
from qgis.core import QgsVectorLayer

from ..core.errors import InputError
from ..core.evaluation.results import Evaluation
from ..core.fields import predicted_by
from ..core.geometry.ground import areas_km2
from ..core.rows import region_names
from ..layers.read.districts import Districts
from .map_link import read_districts


def with_districts(e: Evaluation, layers: Iterable[QgsVectorLayer]) -> Evaluation:
    """With the districts and k-fold predictions of the first layer that gives its scores."""
    if len(e.districts):
        return e
    needed = {"observed", *(predicted_by(key).name for key in e.models)}
    for layer in layers:
        if needed <= set(layer.fields().names()) and (districts := read_districts(layer)):
            try:
                restored = _restored(e, districts)
            except InputError:
                continue
            if _gives_its_scores(restored):
                return restored
    return e


def _restored(e: Evaluation, districts: Districts) -> Evaluation:
    has_regions = districts.has(e.region_field)
    table = pd.DataFrame(
        {
            "name": districts.names(),
            "region": region_names(districts.texts(e.region_field)) if has_regions else None,
            "lon": districts.centres[:, 0],
            "lat": districts.centres[:, 1],
            "area_km2": areas_km2(districts.polygons),
            "observed": districts.numbers("observed"),
        }
    )
    held_out = pd.DataFrame({key: districts.numbers(predicted_by(key).name) for key in e.models})
    scored = table["observed"].notna() & held_out.notna().all(axis=1)
    return replace(
        e,
        districts=table[scored].reset_index(drop=True),
        predictions={"kfold": held_out[scored].reset_index(drop=True)},
    )


def _gives_its_scores(e: Evaluation) -> bool:
    """Another run's layer has the same fields."""
    rmse = (e.predictions["kfold"].rsub(e.observed, axis=0) ** 2).mean() ** 0.5
    return len(e.districts) == e.count and np.allclose(rmse, e.scores("kfold").rmse[e.models], 1e-4)
