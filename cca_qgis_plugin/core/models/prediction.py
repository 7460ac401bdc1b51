"""Apply a trained model to other districts, and say what is in doubt."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..evaluation.verdict import findings_on_use
from ..feedback import Feedback
from ..i18n import first_few, tr
from ..learners.catalogue import MODELS
from ..rows import Rows, places_of
from .bundle import Bundle


class NewDistricts(NamedTuple):
    layer: str
    names: np.ndarray
    x: np.ndarray
    centres: np.ndarray
    regions: pd.Series | None  # None where the layer lacks the field
    size: np.ndarray | None


class Prediction(NamedTuple):
    table: pd.DataFrame  # the fields of Bundle.predict
    verdict: str


def predict(
    bundle: Bundle, chosen: str | None, given: NewDistricts, feedback: Feedback
) -> Prediction:
    """With the model `chosen` or, if none is, the best for where each district lies."""
    evaluation = bundle.evaluation
    if chosen and chosen not in bundle.models:
        raise InputError(
            tr(
                "The model file does not hold '{model}'. Choose one of: {models}.",
                model=MODELS[chosen].label,
                models=", ".join(str(MODELS[other].label) for other in evaluation.learners),
            )
        )
    count = len(given.x)
    region = np.full(count, -1) if given.regions is None else bundle.region_numbers(given.regions)
    rows = Rows(given.x, places_of(given.centres), region)
    labels = [str(MODELS[key].label) for key in np.unique(bundle.models_for(rows, chosen))]
    feedback.info(
        tr(
            "Predicting '{target}' with: {model}.",
            target=evaluation.target,
            model=", ".join(labels),
        )
    )
    size = np.full(count, np.nan) if given.size is None else given.size
    table = bundle.predict(chosen, rows, size, feedback)
    for doubt in [*_on_the_file(bundle, given), *_on_districts(bundle, given, region, table)]:
        feedback.warn(doubt)
    verdict = _verdict(bundle, chosen, bundle.is_familiar(rows), table["reliable"])
    (feedback.warn if (table["reliable"] == 0).any() else feedback.info)(verdict)
    return Prediction(table, verdict)


def _on_the_file(bundle: Bundle, given: NewDistricts) -> Iterator[str]:
    if len(bundle.evaluation.districts):
        yield tr(
            "This model file is of format 1, and holds each training district's name and rate. "
            "Train the model again before you share it."
        )
    if bundle.size_field and given.size is None:
        yield tr(
            "There is no field '{field}', so the intervals are those of a district of typical "
            "size.",
            field=bundle.size_field,
        )


def _on_districts(
    bundle: Bundle, given: NewDistricts, region: np.ndarray, table: pd.DataFrame
) -> Iterator[str]:
    if bundle.regions and len(new := given.names[region < 0]):
        yield tr(
            "Districts of '{layer}' whose '{field}' is missing or new to the model, treated as a "
            "new region: {names}.",
            layer=given.layer,
            field=bundle.evaluation.region_field,
            names=first_few(list(new)),
        )
    if len(absent := given.names[table["pred"].isna()]):
        yield tr(
            "Districts of '{layer}' that are NULL because they lack a predictor: {names}.",
            layer=given.layer,
            names=first_few(list(absent)),
        )
    if len(unlike := given.names[table["applicable"].isin([0]).to_numpy(bool)]):
        yield tr(
            "Districts of '{layer}' that are unlike the training data: {names}.",
            layer=given.layer,
            names=first_few(list(unlike)),
        )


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
