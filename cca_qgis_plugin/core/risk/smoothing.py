"""Smoothed relative risks and rates: each district's own count, steadied by the count model."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..arrays import scatter
from ..feedback import Feedback
from ..rows import TrainingRows
from .estimates import check_coverage, check_totals, rate_fields, risk_fields
from .solver import fit_counts, has_counts
from .space import map_terms, own_level, standardised, unexplained


def smooth_rates(districts: TrainingRows, feedback: Feedback, exceed: float = 1.0) -> pd.DataFrame:
    """The columns of `fields.SMOOTHED`, in the manner of Besag, York and Mollié (1991).

    `districts.y` is the raw rate; where it is all NaN there is no `asr_sm`. A district without
    counts is NaN throughout. `p_exceed` is the probability of a relative risk over `exceed`.
    """
    covered = has_counts(districts.cases, districts.expected)
    check_coverage(covered, districts.x, feedback)
    rows = districts.take(covered)
    cases, expected = rows.cases, rows.expected
    check_totals(cases, expected, feedback)

    terms = [*map_terms(standardised(rows)).all(), unexplained(rows)]
    fit = fit_counts(cases[:, None], expected[:, None], terms, [own_level()], rows.places, feedback)

    fields = risk_fields(fit.log_risk[:, 0], fit.variance[:, 0], exceed)
    fields["rr_eb"] = empirical_bayes(cases, expected)
    fields |= rate_fields(fields, rows.y, cases, expected)
    return pd.DataFrame({name: scatter(values, covered) for name, values in fields.items()})


def empirical_bayes(cases: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Relative risks shrunk towards their mean, by the moments of Marshall (1991)."""
    ratio, mean = cases / expected, cases.sum() / expected.sum()
    between = max(expected @ (ratio - mean) ** 2 / expected.sum() - mean / expected.mean(), 0)
    return mean + (ratio - mean) * between / (between + mean / expected)
