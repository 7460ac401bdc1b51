"""The fields of a district layer, as the rows that models take."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...core.errors import MAX_PREDICTORS, MAX_REGIONS, check_limit
from ...core.i18n import tr
from ...core.rows import TrainingRows, places_of, region_names
from ...core.tables.numbers import read_amounts
from .districts import Districts


def read_training_rows(
    districts: Districts,
    target: str,
    predictors: Sequence[str],
    region: str,
    cases: str,
    expected: str,
) -> tuple[TrainingRows, list[str]]:
    """Every district, and the names of the regions. An empty field name gives NaN."""
    check_limit(len(predictors), MAX_PREDICTORS, districts.name, tr("predictors"))
    names: list[str] = []
    numbers = np.full(len(districts), -1)
    if region:
        numbers, found = pd.factorize(region_names(districts.texts(region)), sort=True)
        names = list(found)
        check_limit(len(names), MAX_REGIONS, districts.name, tr("regions"))
    training = TrainingRows(
        districts.matrix(predictors),
        places_of(districts.centres),
        numbers,
        districts.measurements(target),
        _counts(districts, cases),
        _counts(districts, expected),
    )
    return training, names


def _counts(districts: Districts, name: str) -> np.ndarray:
    return read_amounts(districts.table(name), name) if name else districts.numbers(name)
