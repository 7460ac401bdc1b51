"""The counts that a scan compares, checked, and scaled within regions and periods."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import divide
from ..errors import InputError, check_limit
from ..i18n import first_few, tr
from .likelihood import FEWEST_CASES

MAX_CASES = 2_000_000_000  # what an integer field holds


@dataclass(frozen=True)
class Counts:
    """Cases as they were given: by district and period, with NaN where they are not known."""

    source: str  # the name of their layer or table
    cases: np.ndarray
    expected: np.ndarray
    periods: np.ndarray | None = None  # each one's first year; None for a scan in space alone


@dataclass(frozen=True)
class Strata:
    """Counts by district and period, 0 where unknown. In each region and period, the expected
    cases sum to the cases."""

    cases: np.ndarray
    expected: np.ndarray
    region: np.ndarray  # of each district, from 0

    @property
    def total(self) -> float:
        return float(self.cases.sum())


def check_counts(counts: Counts, known: np.ndarray, names: np.ndarray) -> None:
    """Refuse what is not a count among the `known` cells. `names` are the districts'."""
    cases, expected = np.where(known, counts.cases, 0), np.where(known, counts.expected, 0)

    def refuse(cells: np.ndarray, problem: str, about: str) -> None:
        if cells.any():
            message = tr(
                "'{layer}', districts {names}: {problem}",
                layer=counts.source,
                names=first_few(names[cells.any(axis=1)].tolist()),
                problem=problem,
            )
            raise InputError(message, [about])

    refuse(
        (cases < 0) | (np.abs(cases - cases.round()) > 1e-6),
        tr("The cases are not whole numbers of 0 or more. Choose a count, not a rate."),
        "cases",
    )
    refuse(
        (expected < 0) | ((expected == 0) & (cases > 0)),
        tr("The expected cases are negative, or 0 where there are cases. Correct them."),
        "expected",
    )
    check_limit(round(cases.sum()), MAX_CASES, counts.source, tr("cases"))
    if cases.sum() < FEWEST_CASES:
        raise InputError(
            tr(
                "'{layer}' has under two cases in districts with a place and expected cases, so "
                "there is nothing to scan. Check the fields.",
                layer=counts.source,
            ),
            ["cases", "expected"],
        )


def stratify(cases: np.ndarray, expected: np.ndarray, regions: np.ndarray) -> Strata:
    """`regions` are labels. Districts without one are taken as a region together."""
    region = pd.factorize(regions, use_na_sentinel=False)[0]
    found, due = (pd.DataFrame(each).groupby(region).sum().to_numpy() for each in (cases, expected))
    return Strata(cases, expected * divide(found, due, 0)[region], region)
