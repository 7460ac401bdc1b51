"""What learners take and what they give back."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from typing import Protocol, TypeVar

import numpy as np
import pandas as pd

from .geometry.ground import to_xyz

NO_REGION = "(no region)"  # a model file keeps it, so it is the same in every language
Self = TypeVar("Self", bound="Rows")


@dataclass(frozen=True)
class Rows:
    """All that a model may know about the districts it predicts."""

    x: np.ndarray
    places: np.ndarray  # earth-centred km
    region: np.ndarray  # a number in the training regions, or -1

    def __len__(self) -> int:
        return len(self.x)

    def take(self: Self, index: np.ndarray | slice) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[index] for f in fields(self)})

    def features(self) -> Rows:
        return Rows(self.x, self.places, self.region)


@dataclass(frozen=True)
class TrainingRows(Rows):
    """Training rows. Counts are NaN where they are not given."""

    y: np.ndarray
    cases: np.ndarray
    expected: np.ndarray


class Predictor(Protocol):
    def predict(self, rows: Rows) -> np.ndarray:
        """The target, in its own unit."""


@dataclass(frozen=True)
class Fitted:
    predictor: Predictor
    # RMSE on the model's own scale after each step: on the rows fitted and the rows held back.
    curve: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))
    chosen: dict[str, float] = field(default_factory=dict)  # the settings that tuning picked


def places_of(centres: np.ndarray) -> np.ndarray:
    """A district without geometry goes to the centre of the earth, where it has no neighbours."""
    return np.nan_to_num(to_xyz(centres))


def region_names(region: pd.Series) -> pd.Series:
    return region.astype(object).where(region.notna(), NO_REGION)
