"""Counts by district and period, read from a table with a row for each pair."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import MAX_PERIODS, InputError, check_limit
from ..feedback import Feedback
from ..i18n import tr
from ..tables.codes import AreaCodes
from ..tables.numbers import parse_numbers, read_numbers
from ..tables.table import Table, find_name


class SeriesFields(NamedTuple):
    area: str
    period: str
    cases: str
    expected: str


@dataclass(frozen=True)
class Series:
    """Arrays are by district and period, with NaN where the table has no row or no value."""

    periods: np.ndarray  # each one's first year, rising; one that no row has is absent
    years: np.ndarray  # in each period
    cases: np.ndarray
    expected: np.ndarray
    rate: np.ndarray  # the table's `asr`


def read_series(table: Table, fields: SeriesFields, codes: AreaCodes, feedback: Feedback) -> Series:
    """`table` may also have the columns `years` and `asr`, as the series of cca:asr does."""
    areas = table.column(fields.area)
    district = codes.match(areas).district
    if not (district >= 0).any():
        raise InputError(
            tr(
                "No code in column '{column}' of '{table}' (such as {theirs}) matches a district "
                "(such as {ours}). Choose the fields that hold the same codes.",
                column=fields.area,
                table=table.name,
                theirs=", ".join(areas.texts[:3]) or "-",
                ours=", ".join(codes.labels[:3]),
            )
        )
    if others := (district < 0).sum():
        feedback.info(
            tr("'{table}': {count} rows are for other areas.", table=table.name, count=others)
        )
    table, district = table.where(district >= 0), district[district >= 0]
    periods, period = _periods(table, fields.period)
    _refuse_repeats(table, fields, district * len(periods) + period)

    def spread(values: np.ndarray) -> np.ndarray:
        grid = np.full((len(codes), len(periods)), np.nan)
        grid[district, period] = values
        return grid

    cases, expected = (spread(_counts(table, name)) for name in (fields.cases, fields.expected))
    years = np.fmax.reduce(spread(_optional(table, "years")))
    usual = np.diff(periods).min() if len(periods) > 1 else 1
    years = np.where(years > 0, years, usual)
    return Series(periods, years, cases, expected, spread(_optional(table, "asr")))


def _periods(table: Table, name: str) -> tuple[np.ndarray, np.ndarray]:
    column = table.column(name)
    numbers = parse_numbers(column, large=True)
    column.refuse(~(numbers % 1 == 0), tr("It is not a period. Give its first year."))
    periods, place = np.unique(numbers.astype(int), return_inverse=True)
    check_limit(len(periods), MAX_PERIODS, table.name, tr("periods"))
    return periods, column.rows(place)


def _refuse_repeats(table: Table, fields: SeriesFields, cell: np.ndarray) -> None:
    repeated = np.bincount(cell)[cell] > 1
    if repeated.any():
        raise table.column(fields.area).row_error(
            repeated, tr("It has two rows for one period. Sum them, or remove the repeated one.")
        )


def _counts(table: Table, name: str) -> np.ndarray:
    column = table.column(name)
    counts = read_numbers(table, name)
    if (counts < 0).any():
        raise column.row_error(counts < 0, tr("It is negative. Correct the count."))
    return counts


def _optional(table: Table, name: str) -> np.ndarray:
    names = list(table.frame)
    place = find_name(name, names)
    return np.full(len(table), np.nan) if place is None else read_numbers(table, names[place])
