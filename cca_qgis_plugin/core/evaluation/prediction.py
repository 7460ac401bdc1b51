"""Apply a trained model to other districts, and say what is in doubt."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..learners.catalogue import MODELS
from ..rows import Rows, places_of
from .bundle import Bundle


def predict(
    bundle: Bundle,
    key: str,
    x: np.ndarray,
    centres: np.ndarray,
    regions: pd.Series | None,
    size: np.ndarray | None,
    feedback: Feedback,
) -> pd.DataFrame:
    """The fields of Bundle.predict. `regions` and `size` are None where the layer lacks them."""
    evaluation, label = bundle.evaluation, MODELS[key].label
    if key not in bundle.models:
        raise InputError(
            tr(
                "The model file does not hold '{model}'. Choose one of: {models}.",
                model=label,
                models=", ".join(str(MODELS[other].label) for other in evaluation.learners),
            )
        )
    feedback.info(tr("Predicting '{target}' with: {model}.", target=evaluation.target, model=label))
    region = np.full(len(x), -1) if regions is None else bundle.region_numbers(regions)
    if bundle.regions and (region < 0).any():
        feedback.warn(
            tr(
                "Districts whose '{field}' is missing or new to the model, treated as a new "
                "region: {count}.",
                field=bundle.region_field,
                count=(region < 0).sum(),
            )
        )
    if bundle.size_field and size is None:
        feedback.warn(
            tr(
                "There is no field '{field}', so the intervals are those of a district of "
                "typical size.",
                field=bundle.size_field,
            )
        )
    size = np.full(len(x), np.nan) if size is None else size
    table = bundle.predict(key, Rows(x, places_of(centres), region), size, feedback)
    if absent := table["pred"].isna().sum():
        feedback.warn(
            tr("Districts that are NULL because they lack a predictor: {count}.", count=absent)
        )
    if unlike := (table["applicable"] == 0).sum():
        feedback.warn(tr("Districts that are unlike the training data: {count}.", count=unlike))
    return table
