"""Everything that a model file holds, and prediction from it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Union

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..arrays import chunks, scatter
from ..feedback import Feedback
from ..learners.baseline import RegionMeans
from ..learners.regression import Regressor
from ..learners.risk import RiskModel
from ..rows import Rows, places_of, region_names
from ..tables.table import tidy
from .applicability import Applicability
from .conformal import Intervals
from .results import Evaluation

Storable = Union[Regressor, RiskModel, RegionMeans]


@dataclass(frozen=True)
class FinalModel:
    """One model fitted on all rows."""

    predictor: Storable
    within_regions: Intervals  # from k-fold errors
    in_new_region: Intervals  # from the errors of regions left out or, failing those, blocks
    applicability: Applicability


@dataclass(frozen=True)
class Bundle:
    evaluation: Evaluation
    models: dict[str, FinalModel]
    training: np.ndarray  # the predictors of the training rows
    region_field: str
    regions: list[str]
    size_field: str

    def region_numbers(self, names: pd.Series) -> np.ndarray:
        """Each name's number, in any letter case; -1 for a region that no model has seen."""
        seen = self.evaluation.regions
        numbers = {tidy(name): n for n, name in enumerate(self.regions) if name in seen}
        return np.array([numbers.get(tidy(name), -1) for name in region_names(names)])

    def _is_familiar(self, rows: Rows) -> np.ndarray:
        """In a training region or, where there were none, in or beside a training district."""
        if self.regions:
            return rows.region >= 0
        districts = self.evaluation.districts
        places = places_of(districts[["lon", "lat"]].to_numpy())
        km, nearest = KDTree(places).query(rows.places)
        return ~(km > 2 * np.sqrt(districts["area_km2"].to_numpy()[nearest]))

    def predict(self, key: str, rows: Rows, size: np.ndarray, feedback: Feedback) -> pd.DataFrame:
        """pred, pred_lo, pred_hi and applicable; NULL where a predictor is missing."""
        model, complete = self.models[key], np.isfinite(rows.x).all(axis=1)
        rows, size = rows.take(complete), size[complete]
        predicted, applicable = np.empty(len(rows)), np.empty(len(rows))
        for block in feedback.each(chunks(len(rows), 4000)):
            predicted[block] = model.predictor.predict(rows.take(block))
            applicable[block] = model.applicability.holds(self.training, rows.x[block])
        known, new = (
            i.limits(predicted, size) for i in (model.within_regions, model.in_new_region)
        )
        low, high = np.where(self._is_familiar(rows), known, new)
        fields = {"pred": predicted, "pred_lo": low, "pred_hi": high, "applicable": applicable}
        frame = pd.DataFrame({name: scatter(values, complete) for name, values in fields.items()})
        return frame.astype({"applicable": "Int64"})
