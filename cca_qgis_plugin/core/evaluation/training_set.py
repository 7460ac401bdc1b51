"""The districts that a training run is given, and the checks they must pass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import fields
from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..learners.catalogue import CHOICES, RISK, Options
from ..rows import TrainingRows
from ..tables.table import find_name
from .schemes import FEWEST_TO_FIT


def is_from_cases(name: str) -> bool:
    """Whether a field is one of ours that is worked out from a district's cases."""
    field = fields.named(name)
    return field is not None and field.tells_of_a_district


def models_to_run(chosen: Sequence[str], has_counts: bool, feedback: Feedback) -> list[str]:
    """Those chosen, or all. The count model is refused without counts only if it was picked."""
    keys = list(chosen) or CHOICES
    if has_counts or RISK not in keys:
        return keys
    message = tr("The spatial count model needs the cases and expected cases fields.")
    if keys != CHOICES:
        raise InputError(message, ["cases", "expected"])
    feedback.info(message)
    return [key for key in keys if key != RISK]


def size_field_among(names: Sequence[str], expected: str) -> str:
    """Person-years mean the same in another study; expected cases depend on that study's rates."""
    return "pyears" if find_name("pyears", names) is not None else expected


@dataclass(frozen=True)
class TrainingSet:
    """Every district of the layer; NaN marks what is not known."""

    layer: str
    target: str
    predictors: list[str]
    labels: dict[str, str]
    region_field: str
    regions: list[str]
    size_field: str
    districts: TrainingRows
    names: np.ndarray
    polygons: np.ndarray
    centres: np.ndarray
    size: np.ndarray
    standard_error: np.ndarray
    notes: str

    @property
    def predictable(self) -> np.ndarray:
        return np.isfinite(self.districts.x).all(axis=1)

    @property
    def scored(self) -> np.ndarray:
        return self.predictable & np.isfinite(self.districts.y)

    def check(self, options: Options) -> None:
        if not self.predictors:
            raise InputError(tr("Choose at least one predictor."), ["predictors"])
        if self.target in self.predictors:
            raise InputError(
                tr(
                    "'{target}' is both the target and a predictor. Remove it from the predictors.",
                    target=self.target,
                )
            )
        fewest, observed = max(2 * FEWEST_TO_FIT, 2 * options.folds), self.districts.y[self.scored]
        if len(observed) < fewest:
            message = tr(
                "'{layer}' has too few districts to train on: {count} have the target and every "
                "predictor, and {fewest} are needed. Add districts, or drop a field with NULLs.",
                layer=self.layer,
                count=len(observed),
                fewest=fewest,
            )
            raise InputError(" ".join([message, *self.left_out()]))
        if not np.ptp(observed):
            raise InputError(
                tr(
                    "'{target}' in '{layer}' is constant, so there is nothing to predict. Choose "
                    "another target.",
                    target=self.target,
                    layer=self.layer,
                )
            )

    def left_out(self) -> dict[str, np.ndarray]:
        """Why districts are not scored, and which. The sentences name none: files keep them."""
        notes = {
            tr(
                "Districts without '{field}', neither scored nor predicted: {count}.",
                field=field,
                count=lacking.sum(),
            ): lacking
            for field, lacking in zip(self.predictors, np.isnan(self.districts.x).T)
        }
        unscored = self.predictable & ~self.scored
        note = tr(
            "Districts without '{field}', predicted but not scored: {count}.",
            field=self.target,
            count=unscored.sum(),
        )
        return {text: rows for text, rows in (notes | {note: unscored}).items() if rows.any()}
