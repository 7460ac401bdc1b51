"""Numbers that stand for a missing value and cannot be measurements.

One rule serves rasters, stations and predictors: the number has the form of a code, and nothing
that was measured comes within half of it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np

from ..feedback import Feedback
from ..i18n import tr

HUGE = 1e15  # from here on a number is a fill value, such as 1e20 or -3.4e38

_INTEGER_LIMITS = [2**bits - less for bits in (15, 16, 31, 32) for less in (0, 1)]
_ONE_DIGIT = re.compile(r"99+|88+")


def looks_like_code(value: float) -> bool:
    """All nines or eights, or the limit of a number type. 99.9 is too often a percentage."""
    digits = f"{abs(value):.7g}".replace(".", "")
    repeated = bool(_ONE_DIGIT.fullmatch(digits)) and not -8 < value < 888
    return repeated or abs(value) in _INTEGER_LIMITS or abs(value) >= HUGE


def stands_apart(code: float, low: float, high: float) -> bool:
    """`low` and `high` bound the measurements, and are NaN if there is none."""
    if np.isnan(low):
        return not 0 < code < 9999
    return code < 2 * low if code < 0 else code > 2 * high


def without_fills(values: np.ndarray, table: str, field: str, feedback: Feedback) -> np.ndarray:
    """`values` with NaN for fill values, which are logged."""
    codes = [value for value in np.unique(values[np.isfinite(values)]) if looks_like_code(value)]
    if not codes:
        return values
    measured = values[np.isfinite(values) & ~np.isin(values, codes)]
    # One cloudburst in years of daily rain must not make 888.8 credible.
    low, high = np.quantile(measured, (0.005, 0.995)) if len(measured) else (np.nan, np.nan)
    fills = [code for code in codes if stands_apart(code, low, high)]
    missing = np.isin(values, fills)
    if fills:
        feedback.info(
            tr(
                "'{table}', column '{field}': {count} values of {codes} cannot be measurements, "
                "and are taken as missing.",
                table=table,
                field=field,
                count=missing.sum(),
                codes=listed(fills),
            )
        )
    return np.where(missing, np.nan, values)


def listed(codes: Iterable[float]) -> str:
    return ", ".join(f"{code:.10g}" for code in sorted(codes))
