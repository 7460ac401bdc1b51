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
from .bands import BANDS, spans_of, straddled
from .columns import CaseFields

# What databases and spreadsheets put for a date that is not known.
_NO_BIRTH = (18991230, 18991231, 19000101)


def case_ages(
    table: Table, fields: CaseFields, feedback: Feedback
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's age, its band's first, or NaN; and the standard's bands that stay apart."""
    age, starts = np.full(len(table), np.nan), np.ones(BANDS, bool)
    if fields.age:
        age, starts = _stated_ages(table, fields)
    if fields.birth and fields.date and np.isnan(age).any():
        age = np.where(np.isnan(age), _ages_from_birth(table, fields), age)
    if not starts[1:].all():
        feedback.info(
            tr(
                "The cases have wide age bands, so the population and the standard are merged to "
                "them."
            )
        )
    return age, starts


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
        tr("It spans several age bands. Enter the age, or leave the cell empty for unknown."),
    )
    return column.rows(first, float), ~across.any(axis=0)


def _ages_from_birth(table: Table, fields: CaseFields) -> np.ndarray:
    born = parse_dates(replace(table.column(fields.birth), masked=True))
    age = completed_years(born, parse_dates(table.column(fields.date)))
    age[np.isin(born.year * 10_000 + born.month * 100 + born.day, _NO_BIRTH)] = np.nan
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
