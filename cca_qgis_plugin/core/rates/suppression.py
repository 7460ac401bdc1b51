"""Hide small counts for publication, with every field from which they can be worked out."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

_BY_SEX = re.compile(r"cases_[mf]|asr_[mf](_lo|_hi)?|rate_note")
_FROM_TOTAL = re.compile(
    r"cases|crude|asr(_sm)?(_lo|_hi)?|asr_se|asr_3564|cum_risk|(sir|rr)(_lo|_hi)?|rr_eb|p_exceed"
    r"|unstable"
)
_FROM_TARGET = re.compile(r"observed|res(_(z|lm|rf|nn|xgb|risk))?")
_FROM_CLUSTERS = re.compile(r"p_value|q_value|cluster")
# These are sums over other districts, so the rows that are shown would give the hidden ones away.
_FROM_OTHERS = re.compile(r"local_i|(pred|res)_(base|lm)")
_FROM_BEST = re.compile(r"pred(_lo|_hi)?|res(_z)?")

INPUTS = (
    "cases",
    "cases_m",
    "cases_f",
    "observed",
    "asr",
    "crude",
    "sir",
    "pred",
    "pred_lm",
    "res",
    "res_lm",
)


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
    rules = {
        _BY_SEX: small_sex,
        _FROM_TOTAL: small,
        _FROM_OTHERS: np.full(len(cases), small_target.any()),
        **(
            {_FROM_BEST: np.full(len(cases), small_target.any())} if _best_is_linear(values) else {}
        ),
        _FROM_TARGET: small_target,
        _FROM_CLUSTERS: small,
        # Expected counts add up to all cases, so they pin down hidden counts that have one answer.
        re.compile("expected"): small & (small.sum() == 1 or not np.nansum(cases[small])),
    }
    hidden = {}
    for field in fields:
        name = re.sub(r"_\d$", "", field.lower())  # a join makes cases_2 of cases
        matching = [rows for rule, rows in rules.items() if rule.fullmatch(name)]
        if matching:
            hidden[field] = matching[0]
    return hidden


def _best_is_linear(values: pd.DataFrame) -> bool:
    pairs = [(name, f"{name}_lm") for name in ("pred", "res")]
    return any(values[a].equals(values[b]) for a, b in pairs if a in values and b in values)


def _target_is_pooled(values: pd.DataFrame) -> bool:
    """Whether `observed` is a figure for both sexes, and so reveals no more than they do."""
    if "observed" not in values:
        return False
    known = values[values["observed"].notna()]
    pooled = known.filter(["cases", "asr", "crude", "sir"])
    return any(np.allclose(known["observed"], pooled[name]) for name in pooled)


def _with_complements(hidden: np.ndarray, cases: np.ndarray, region: pd.Series) -> np.ndarray:
    """A lone hidden district follows from its region's total, so hide the next smallest too."""
    rows = pd.DataFrame({"region": pd.factorize(region)[0], "hidden": hidden, "cases": cases})
    lone = rows.groupby("region")["hidden"].transform("sum") == 1
    hidden = hidden.copy()
    hidden[rows[lone & ~rows["hidden"]].groupby("region")["cases"].idxmin().to_numpy(int)] = True
    return hidden
