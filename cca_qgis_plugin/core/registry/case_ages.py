"""The age band of each case, from its stated age or its date of birth."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.ages import OLDEST, parse_bands
from ..tables.dates import completed_years, parse_dates
from ..tables.table import Table
from .bands import BANDS, spans_of, standard_band, straddled
from .case_fields import CaseFields


def age_bands(
    table: Table, fields: CaseFields, feedback: Feedback
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's standard band, or BANDS for unknown age; and the bands that stay apart."""
    age, starts = np.full(len(table), np.nan), np.ones(BANDS, bool)
    if fields.age:
        age, starts = _stated_ages(table, fields)
        _warn_of_odd_ages(age, starts, feedback)
    if fields.birth and fields.date and np.isnan(age).any():
        age = np.where(np.isnan(age), _ages_from_birth(table, fields), age)
    return np.where(np.isnan(age), BANDS, standard_band(np.nan_to_num(age))), starts


def _stated_ages(table: Table, fields: CaseFields) -> tuple[np.ndarray, np.ndarray]:
    column = table.column(fields.age)
    bands = parse_bands(column, fields.unknown_age)
    known = [band for band in bands if band]
    spans = iter((a, a if band.last is None else b) for band, (a, b) in zip(known, spans_of(known)))
    first, last = (
        np.array([next(spans) if band else (np.nan, np.nan) for band in bands]).reshape(-1, 2).T
    )
    across = straddled(first, last)
    # A wide band is fine where all rows use such bands, but one stray 15+ must not merge the rest.
    starts_within = [
        ((a < first) & (first <= b)).any() if a < b else False for a, b in zip(first, last)
    ]
    mostly_exact = len(table) > 0 and column.rows(first == last, bool).mean() > 0.5
    column.refuse(
        across.any(axis=1) & (np.array(starts_within, bool) | mostly_exact),
        tr("spans several age bands. Enter the age, or leave the cell empty for unknown."),
    )
    return column.rows(first, float), ~across.any(axis=0)


def _ages_from_birth(table: Table, fields: CaseFields) -> np.ndarray:
    born = replace(table.column(fields.birth), masked=True)
    age = completed_years(parse_dates(born), parse_dates(table.column(fields.date)))
    impossible = (age < 0) | (age > OLDEST)
    if impossible.any():
        raise InputError(
            tr(
                "'{table}', row {row}: the dates in '{birth}' and '{date}' give an impossible "
                "age. Correct them, or leave the date of birth empty.",
                table=table.name,
                row=table.frame.index[impossible.argmax()],
                birth=fields.birth,
                date=fields.date,
            )
        )
    return age


def _warn_of_odd_ages(age: np.ndarray, starts: np.ndarray, feedback: Feedback) -> None:
    known = age[np.isfinite(age)]
    if len(known) >= 20 and known.min() >= 1 and known.max() <= 19:
        feedback.warn(
            tr(
                "Every case is aged 1 to 19. If those are the numbers of age groups, the rates "
                "are wrong: give ages or bands."
            )
        )
    if (known == 99).sum() > 2 + np.isin(known, (96, 97, 98)).sum():
        feedback.warn(
            tr(
                "Many cases are aged 99. If that means unknown, give it as the code for unknown "
                "age."
            )
        )
    if not starts[1:].all():
        feedback.info(
            tr(
                "The cases have wide age bands, so the population and the standard are merged to "
                "them."
            )
        )
