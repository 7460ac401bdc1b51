"""Smoothed relative risks and rates: each district's own count, steadied by the count model."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ..arrays import scatter
from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..rows import TrainingRows
from .count_model import fit_rows, has_counts, rate_per_risk
from .empirical_bayes import empirical_bayes

_FEWEST = 3


def smooth_rates(districts: TrainingRows, feedback: Feedback) -> pd.DataFrame:
    """`districts.y` is the raw rate, or all NaN where the layer has none."""
    counted = has_counts(districts.cases, districts.expected)
    if counted.sum() < _FEWEST:
        raise InputError(
            tr(
                "Only {count} districts have cases and expected cases above 0. Smoothing needs at "
                "least {fewest}.",
                count=counted.sum(),
                fewest=_FEWEST,
            )
        )
    if not counted.all():
        feedback.warn(
            tr(
                "Relative risks are NULL in {count} districts without cases or expected cases.",
                count=(~counted).sum(),
            )
        )
    training = _fill_predictors(districts.take(counted), feedback)
    ratio = training.cases.sum() / training.expected.sum()
    if ratio and not 0.8 < ratio < 1.25:
        feedback.warn(
            tr(
                "There are {ratio:.2g} times as many cases as expected, and every relative risk "
                "carries that factor. Check that both fields are for the same people: for one "
                "sex, run the rates on that sex's cases alone.",
                ratio=ratio,
            )
        )
    _, _, fit = fit_rows(training, True, feedback)
    sd = np.sqrt(fit.variance)
    risks = {
        "": np.exp(fit.log_risk + fit.variance / 2),
        "_lo": np.exp(fit.log_risk + ndtri(0.025) * sd),
        # Where next to nothing is known, the mean of a log-normal passes its upper limit.
        "_hi": np.exp(fit.log_risk + np.maximum(ndtri(0.975) * sd, fit.variance / 2)),
    }
    fields = {f"rr{part}": scatter(risk, counted) for part, risk in risks.items()}
    fields["p_exceed"] = scatter(ndtr(fit.log_risk / sd), counted)
    fields["rr_eb"] = scatter(
        empirical_bayes(districts.cases[counted], districts.expected[counted]), counted
    )
    rated = training.take(np.isfinite(training.y))
    if rated.cases.any():
        scale = rate_per_risk(rated.y, rated.cases, rated.expected)
        fields |= {f"asr_sm{part}": scale * fields[f"rr{part}"] for part in risks}
    return pd.DataFrame(fields)


def _fill_predictors(training: TrainingRows, feedback: Feedback) -> TrainingRows:
    """A district that lacks a predictor still has cases, so it takes the median of the others."""
    known = np.isfinite(training.x)
    if known.all():
        return training
    feedback.warn(
        tr(
            "{count} districts lack a predictor. They are smoothed as if they had its median.",
            count=(~known.all(axis=1)).sum(),
        )
    )
    medians = [np.median(x[has]) if has.any() else 0 for x, has in zip(training.x.T, known.T)]
    return replace(training, x=np.where(known, training.x, medians))
