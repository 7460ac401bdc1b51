"""From a posterior of log risk to the numbers on a map."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtr

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..rates.intervals import Z

_FEWEST_DISTRICTS = 3


def mean_risk(log_risk: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The mean of a risk whose log is normal."""
    return np.exp(log_risk + variance / 2)


def risk_fields(log_risk: np.ndarray, variance: np.ndarray, exceed: float) -> dict[str, np.ndarray]:
    """`rr`, its 95% limits, and `p_exceed`, the probability that it is over `exceed`."""
    sd = np.sqrt(variance)
    risk = mean_risk(log_risk, variance)
    return {
        "rr": risk,
        "rr_lo": np.exp(log_risk - Z * sd),
        # Where next to nothing is known, the mean of a log-normal passes its upper limit.
        "rr_hi": np.maximum(np.exp(log_risk + Z * sd), risk),
        "p_exceed": ndtr((log_risk - np.log(exceed)) / sd),
    }


def rate_per_risk(rate: np.ndarray, cases: np.ndarray, expected: np.ndarray) -> float:
    """The rate that stands for a relative risk of 1: the ratio of the two, pooled."""
    return float(expected @ rate / cases.sum())


def rate_fields(
    risks: dict[str, np.ndarray], rate: np.ndarray, cases: np.ndarray, expected: np.ndarray
) -> dict[str, np.ndarray]:
    """`asr_sm` and its limits for the `risk_fields`; nothing if no count with cases has a rate."""
    rated = np.isfinite(rate)
    if not cases[rated].any():
        return {}
    scale = rate_per_risk(rate[rated], cases[rated], expected[rated])
    return {f"asr_sm{part}": scale * risks[f"rr{part}"] for part in ("", "_lo", "_hi")}


def check_coverage(covered: np.ndarray, x: np.ndarray, feedback: Feedback) -> None:
    """Refuse too few districts with counts, and warn of those without counts or predictors."""
    if covered.sum() < _FEWEST_DISTRICTS:
        raise InputError(
            tr(
                "Only {count} districts have cases and expected cases above 0. Smoothing needs at "
                "least {fewest}.",
                count=covered.sum(),
                fewest=_FEWEST_DISTRICTS,
            )
        )
    feedback.warn_of(~covered, tr("Relative risks are NULL without cases or expected cases."))
    feedback.warn_of(
        covered & np.isnan(x).any(axis=1),
        tr("Districts that lack a predictor are smoothed as if they had its median."),
    )


def check_totals(cases: np.ndarray, expected: np.ndarray, feedback: Feedback) -> None:
    """Warn where cases and expected cases seem to be for different people."""
    ratio = cases.sum() / expected.sum()
    if ratio and not 0.8 < ratio < 1.25:
        feedback.warn(
            tr(
                "There are {ratio:.2g} times as many cases as expected, and every relative risk "
                "carries that factor. Check that both fields are for the same people: for one "
                "sex, run the rates on that sex's cases alone.",
                ratio=ratio,
            )
        )
