"""Everything that a model file holds, and prediction from it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Union

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..arrays import chunks
from ..evaluation.carry_over import carries_over
from ..evaluation.results import Evaluation
from ..feedback import Feedback
from ..learners.baseline import RegionMeans
from ..learners.regression import Regressor
from ..learners.risk import RiskModel
from ..rows import Rows, places_of, region_names
from ..tables.table import tidy
from .applicability import Applicability
from .conformal import Intervals

Storable = Union[Regressor, RiskModel, RegionMeans]

_FLAGS = ("applicable", "reliable")


@dataclass(frozen=True)
class FinalModel:
    """One model, as it is kept for other districts."""

    predictor: Storable
    within_regions: Intervals  # from k-fold errors
    in_new_region: Intervals  # from the errors of regions left out or, failing those, blocks
    applicability: Applicability


@dataclass(frozen=True)
class Bundle:
    evaluation: Evaluation
    models: dict[str, FinalModel]
    training: np.ndarray  # the predictors of the training rows
    regions: list[str]  # in the order of their numbers; some may have had no district scored
    size_field: str
    # The longitude, latitude and area of each training district.
    footprint: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))

    def region_numbers(self, names: pd.Series) -> np.ndarray:
        """Each name's number, in any letter case; -1 for a region that no model has seen."""
        seen = self.evaluation.regions
        numbers = {tidy(name): n for n, name in enumerate(self.regions) if name in seen}
        return np.array([numbers.get(tidy(name), -1) for name in region_names(names)])

    def is_familiar(self, rows: Rows) -> np.ndarray:
        """In a training region or, where there were none, in or beside a training district."""
        if self.regions:
            scored = np.isin(self.regions, self.evaluation.regions)
            return np.isin(rows.region, np.flatnonzero(scored))
        km, nearest = KDTree(places_of(self.footprint[:, :2])).query(rows.places)
        return ~(km > 2 * np.sqrt(self.footprint[nearest, 2]))

    def models_for(self, rows: Rows, chosen: str | None) -> np.ndarray:
        """The key of each row's model: the one chosen, or else the best for where it lies."""
        e = self.evaluation
        return np.where(self.is_familiar(rows), chosen or e.best, chosen or e.best_elsewhere)

    def predict(
        self, chosen: str | None, rows: Rows, size: np.ndarray, feedback: Feedback
    ) -> pd.DataFrame:
        """The fields of `fields.APPLIED`; NULL where a predictor is missing."""
        keys, complete = self.models_for(rows, chosen), np.isfinite(rows.x).all(axis=1)
        values = np.full((len(rows), 5), np.nan)
        for block in feedback.each(chunks(len(rows), 4000)):
            for key in np.unique(keys[block][complete[block]]):
                mine = block.start + np.flatnonzero(complete[block] & (keys[block] == key))
                values[mine] = self._predict(key, rows.take(mine), size[mine])
        table = pd.DataFrame(values, columns=["pred", "pred_lo", "pred_hi", *_FLAGS])
        return table.astype(dict.fromkeys(_FLAGS, "Int64"))

    def _predict(self, key: str, rows: Rows, size: np.ndarray) -> np.ndarray:
        model, familiar = self.models[key], self.is_familiar(rows)
        predicted = model.predictor.predict(rows)
        low, high = np.where(
            familiar,
            model.within_regions.limits(predicted, size),
            model.in_new_region.limits(predicted, size),
        )
        applicable = model.applicability.holds(self.training, rows.x)
        travels = key in self.evaluation.learners and carries_over(self.evaluation, key)
        return np.column_stack(
            [predicted, low, high, applicable, applicable & (familiar | travels)]
        )


def footprint_of(districts: pd.DataFrame) -> np.ndarray:
    return districts[["lon", "lat", "area_km2"]].to_numpy()
