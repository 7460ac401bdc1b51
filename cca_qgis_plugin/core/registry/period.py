"""The years of a study, and person-years from populations given for some of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import pdtr

from ..arrays import divide
from ..errors import InputError
from ..i18n import tr
from ..tables.dates import common_era, parse_dates
from ..tables.table import Column


@dataclass(frozen=True)
class Period:
    years: range | None
    person_years: bool  # the population counts are person-years already

    @classmethod
    def between(cls, start: int | None, end: int | None, person_years: bool) -> Period:
        if start is None and end is None and person_years:
            return cls(None, True)
        if start is None or end is None:
            raise InputError(
                tr(
                    "Give both the first and the last year, or say that the population counts are "
                    "person-years already."
                ),
                about=["first_year", "last_year", "person_years"],
            )
        if not 1850 <= common_era(start) <= common_era(end) <= 2150:
            raise InputError(
                tr(
                    "{start} to {end} is not a period. Give two four-digit years, the earlier "
                    "one first.",
                    start=start,
                    end=end,
                )
            )
        return cls(range(common_era(start), common_era(end) + 1), person_years)

    @property
    def length(self) -> float:
        return len(self.years) if self.years else np.nan

    def covered_by(self, given: np.ndarray, table: str) -> Period:
        """Check this period against the years of given person-years. Yearly ones define one."""
        if not (given.any() and self.person_years):
            return self
        span = range(given[0], given[-1] + 1)
        yearly = 1 < len(given) == len(span)
        if self.years is None:
            return Period(span, True) if yearly else self
        if (yearly and not set(self.years) <= set(span)) or not self.holds(given).any():
            raise InputError(
                tr(
                    "'{table}' has the years {first} to {last}, which do not cover the study "
                    "period. Check the period and the year field.",
                    table=table,
                    first=given[0],
                    last=given[-1],
                )
            )
        return self

    def __str__(self) -> str:
        years = self.years or [""]
        return f"{years[0]}–{years[-1]}" if len(years) > 1 else str(years[0])

    def holds(self, year: np.ndarray) -> np.ndarray:
        if self.years is None:
            return np.ones(len(year), bool)
        return (year >= self.years.start) & (year < self.years.stop)

    def weights(self, given: np.ndarray) -> np.ndarray:
        """What each `given` year's count (rows) adds to each year of the study (columns).

        Populations are linear between the years given and constant outside them. Person-years
        are shared among the years up to the next given. A year of 0 means that the table has no
        year column.
        """
        if self.years is None:
            return np.ones((len(given), 1))
        if not self.person_years:
            return np.array([np.interp(self.years, given, one) for one in np.eye(len(given))])
        used = np.flatnonzero(self.holds(given) | (given == 0))
        latest = used[np.maximum(np.searchsorted(given[used], self.years, "right") - 1, 0)]
        serves = np.arange(len(given))[:, None] == latest
        return divide(serves, serves.sum(axis=1, keepdims=True), 0)


def cover_years(first: Column | None, last: Column | None, districts: int) -> np.ndarray:
    """Each district's first and last year in the registry. A NULL gives NaN: not covered."""
    cover = np.tile([-np.inf, np.inf], (districts, 1))
    for end, column in enumerate((first, last)):
        if column:
            year, month, _ = parse_dates(column)
            # A year that is covered only in part is left out.
            inward = (month > 1) * 1 if end == 0 else -1 * ((month > 0) & (month < 12))
            cover[:, end] = np.where(year > 0, year + inward, np.nan)
    if first and (backwards := cover[:, 0] > cover[:, 1] + 1).any():
        raise first.row_error(
            backwards, tr("It is after the last year. Swap the two, or correct one.")
        )
    return cover


def missing_months(by_month: np.ndarray) -> tuple[int, int]:
    """How many months at the start and at the end of a run of months are empty beyond chance."""
    filled = np.flatnonzero(by_month)
    if not len(filled):
        return 0, 0
    # Some registries date every case to the first day of its year or quarter.
    usual_gap = np.diff(filled).max(initial=1) - 1

    def beyond_chance(months: int) -> int:
        return int(months) if months > usual_gap and _chance_of_none(months, by_month) < 1e-3 else 0

    one_day_a_year = len(set(filled % 12)) == 1
    gaps = (0, 0) if one_day_a_year else (filled[0], len(by_month) - 1 - filled[-1])
    return beyond_chance(gaps[0]), beyond_chance(gaps[1])


def missing_within(by_month: np.ndarray) -> range:
    """The longest run of months between cases that is empty beyond chance; maybe none."""
    filled = np.flatnonzero(by_month)
    gaps = np.diff(filled) - 1
    if not len(gaps):
        return range(0)
    at = gaps.argmax()
    # Cases that are dated to the middle or the start of their year heap up beside the gap.
    heaped = by_month[filled[at : at + 2]].max() > 2 * np.median(by_month[filled]) + 3
    chance = _chance_of_none(gaps[at], by_month) * len(by_month)
    is_hole = gaps[at] > np.median(gaps) and not heaped and chance < 1e-3
    return range(filled[at] + 1, filled[at + 1]) if is_hole else range(0)


def _chance_of_none(months: int, by_month: np.ndarray) -> float:
    """That so many months have no case, at half the usual pace."""
    return (1 - months / len(by_month) / 2) ** by_month.sum()


def _full_years(counts: np.ndarray, known: int) -> int:
    """How many years after the first `known` keep up with those before them."""
    for year in range(known, len(counts)):
        # Little is lost with the outermost year, which is also the likeliest to be incomplete.
        floor, chance = (0.82, 0.06) if year == len(counts) - 1 else (0.72, 0.02)
        if pdtr(counts[year], floor * counts[max(year - 3, 0) : year].mean()) < chance:
            return year - known
    return len(counts) - known


def whole_years(year: np.ndarray, month: np.ndarray, weight: np.ndarray) -> range | None:
    """The years that dated cases cover whole; None where they are too few to tell.

    From the middle year outwards, they end where a year has far fewer cases than the three before
    it, or lacks months.
    """
    first = year.min(initial=9999)
    counts = np.bincount(year - first, weight, 1)
    middle = int(np.searchsorted(np.cumsum(counts), counts.sum() / 2))
    if counts[middle] < 10:
        return None
    before = _full_years(counts[: middle + 2][::-1], 1 + (middle + 1 < len(counts)))
    after = _full_years(counts[max(middle - 1, 0) :], 1 + (middle > 0))
    start, stop = int(first + middle - before), int(first + middle + after + 1)
    within = (year >= start) & (year < stop) & (month > 0)
    months = 12 * (year[within] - start) + month[within] - 1
    head, tail = missing_months(np.bincount(months, weight[within], 12 * (stop - start)))
    return range(start + (head > 0), stop - (tail > 0)) or None
