"""Hide small counts for publication, with every field from which they can be worked out."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from . import fields as declared
from .fields import Reveals
from .learners.catalogue import MODELS

_BEST = (*declared.BEST_PREDICTION, *declared.BEST_RESIDUAL)
# The fields that are equal where the best model's predictions could be solved.
_SOLVABLE_TWINS = [
    (best, of_model(key).name)
    for key, model in MODELS.items()
    for best, of_model in (("pred", declared.predicted_by), ("res", declared.residual_of))
    if model.solvable
]
_POOLED = ("cases", "asr", "crude", "sir")
INPUTS = {
    *_POOLED,
    "cases_m",
    "cases_f",
    "observed",
    *(n for pair in _SOLVABLE_TWINS for n in pair),
}


def cells_to_hide(
    values: pd.DataFrame, fields: Sequence[str], threshold: int, region: pd.Series | None
) -> dict[str, np.ndarray]:
    """The rows to hide in each of `fields`. `values` has whichever of INPUTS the layer has."""
    cases = values["cases"].to_numpy()
    # A district whose count is already NULL cannot be shown to be large.
    small = ~(cases >= threshold)
    sexes = values.filter(["cases_m", "cases_f"])
    small_sex = small | (sexes < threshold).any(axis=1).to_numpy()
    if not len(sexes.columns):  # rates by sex without their counts cannot be checked
        small_sex[:] = True
    if region is not None:
        small = _with_complements(small, cases, region)
        small_sex = _with_complements(small_sex | small, cases, region)
    small_target = small if _target_is_pooled(values) else small_sex
    rows = {
        Reveals.CASES: small,
        Reveals.CASES_BY_SEX: small_sex,
        Reveals.TARGET: small_target,
        Reveals.OTHERS: np.full(len(cases), small_target.any()),
    }
    solvable = any(values[a].equals(values[b]) for a, b in _SOLVABLE_TWINS if {a, b} <= set(values))
    hidden = {}
    for name in fields:
        # A join makes cases_2 of cases.
        field = declared.named(name) or declared.named(name.rstrip("0123456789")[:-1])
        if field and field.name == "expected":
            # They add up to all cases, so they pin down hidden counts that have one answer.
            hidden[name] = small & (small.sum() == 1 or not np.nansum(cases[small]))
        elif solvable and field in _BEST:
            hidden[name] = rows[Reveals.OTHERS]
        elif field and field.reveals in rows:
            hidden[name] = rows[field.reveals]
    return hidden


def _target_is_pooled(values: pd.DataFrame) -> bool:
    """Whether `observed` is a figure for both sexes, and so reveals no more than they do."""
    if "observed" not in values:
        return False
    known = values[values["observed"].notna()]
    pooled = known.filter(_POOLED)
    return any(np.allclose(known["observed"], pooled[name]) for name in pooled)


def _with_complements(hidden: np.ndarray, cases: np.ndarray, region: pd.Series) -> np.ndarray:
    """A lone hidden district follows from its region's total, so hide the next smallest too."""
    rows = pd.DataFrame({"region": pd.factorize(region)[0], "hidden": hidden, "cases": cases})
    lone = rows.groupby("region")["hidden"].transform("sum") == 1
    hidden = hidden.copy()
    hidden[rows[lone & ~rows["hidden"]].groupby("region")["cases"].idxmin().to_numpy(int)] = True
    return hidden
