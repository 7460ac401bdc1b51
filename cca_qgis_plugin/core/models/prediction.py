"""Apply a trained model to other districts, and say what is in doubt."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..evaluation.verdict import findings_on_use
from ..feedback import Feedback
from ..i18n import tr
from ..learners.catalogue import MODELS
from ..rows import Rows, places_of
from .bundle import Bundle


class Prediction(NamedTuple):
    table: pd.DataFrame  # the fields of Bundle.predict
    verdict: str


def predict(
    bundle: Bundle,
    chosen: str | None,
    x: np.ndarray,
    centres: np.ndarray,
    regions: pd.Series | None,
    size: np.ndarray | None,
    feedback: Feedback,
) -> Prediction:
    """With the model `chosen`, or the best. `regions` and `size` are None if the layer has none."""
    evaluation = bundle.evaluation
    if chosen and chosen not in bundle.models:
        raise InputError(
            tr(
                "The model file does not hold '{model}'. Choose one of: {models}.",
                model=MODELS[chosen].label,
                models=", ".join(str(MODELS[other].label) for other in evaluation.learners),
            )
        )
    region = np.full(len(x), -1) if regions is None else bundle.region_numbers(regions)
    rows = Rows(x, places_of(centres), region)
    labels = [str(MODELS[key].label) for key in np.unique(bundle.models_for(rows, chosen))]
    feedback.info(
        tr(
            "Predicting '{target}' with: {model}.",
            target=evaluation.target,
            model=", ".join(labels),
        )
    )
    sizes = np.full(len(x), np.nan) if size is None else size
    table = bundle.predict(chosen, rows, sizes, feedback)
    for doubt in _doubts(bundle, table, region, size is not None):
        feedback.warn(doubt)
    verdict = _verdict(bundle, chosen, bundle.is_familiar(rows), table["reliable"])
    (feedback.warn if (table["reliable"] == 0).any() else feedback.info)(verdict)
    return Prediction(table, verdict)


def _doubts(bundle: Bundle, table: pd.DataFrame, region: np.ndarray, has_size: bool) -> list[str]:
    doubts = []
    if len(bundle.evaluation.districts):
        doubts.append(
            tr(
                "This model file is of format 1, and holds each training district's name and "
                "rate. Train the model again before you share it."
            )
        )
    if bundle.regions and (region < 0).any():
        doubts.append(
            tr(
                "Districts whose '{field}' is missing or new to the model, treated as a new "
                "region: {count}.",
                field=bundle.evaluation.region_field,
                count=(region < 0).sum(),
            )
        )
    if bundle.size_field and not has_size:
        doubts.append(
            tr(
                "There is no field '{field}', so the intervals are those of a district of "
                "typical size.",
                field=bundle.size_field,
            )
        )
    if absent := table["pred"].isna().sum():
        doubts.append(
            tr("Districts that are NULL because they lack a predictor: {count}.", count=absent)
        )
    if unlike := (table["applicable"] == 0).sum():
        doubts.append(tr("Districts that are unlike the training data: {count}.", count=unlike))
    return doubts


def _verdict(bundle: Bundle, chosen: str | None, familiar: np.ndarray, reliable: pd.Series) -> str:
    e = bundle.evaluation
    at_home = (chosen or e.best) if familiar.any() else None
    elsewhere = None if familiar.all() else (chosen or e.best_elsewhere)
    count = tr(
        "Districts with a reliable prediction: {count} of {all}.",
        count=reliable.sum(),
        all=len(reliable),
    )
    return " ".join([count, *map(str, findings_on_use(e, at_home, elsewhere))])
