"""Counts by district and period, read from a table with a row for each pair."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import MAX_PERIODS, check_limit
from ..feedback import Feedback
from ..i18n import tr
from ..tables.codes import AreaCodes
from ..tables.numbers import numbers_if_any, parse_numbers, read_amounts
from ..tables.table import Table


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
    ours = codes.ours(areas, district, feedback)
    table, district = table.where(ours), district[ours]
    periods, period = _periods(table, fields.period)
    _refuse_repeats(table, fields, district * len(periods) + period)

    def spread(values: np.ndarray) -> np.ndarray:
        grid = np.full((len(codes), len(periods)), np.nan)
        grid[district, period] = values
        return grid

    cases, expected = (
        spread(read_amounts(table, name)) for name in (fields.cases, fields.expected)
    )
    years = np.fmax.reduce(spread(numbers_if_any(table, "years")))
    usual = np.diff(periods).min() if len(periods) > 1 else 1
    years = np.where(years > 0, years, usual)
    return Series(periods, years, cases, expected, spread(numbers_if_any(table, "asr")))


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
