"""Decide which case records count, and tally them by district, year, sex and age band."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import chunks
from ..errors import InputError
from ..feedback import Feedback
from ..geometry.shapes import containing_polygon
from ..i18n import tr
from ..tables import sites
from ..tables.codes import NO_CODE, NO_MATCH
from ..tables.dates import parse_dates
from ..tables.numbers import read_counts
from ..tables.sex import BOTH, UNKNOWN, parse_sex
from ..tables.table import Table
from .bands import BANDS
from .case_ages import age_bands
from .case_fields import CaseFields
from .period import Period


@dataclass(frozen=True)
class Cases:
    counts: np.ndarray  # as in the cube
    starts: np.ndarray  # the standard's bands that no case's age band straddles
    excluded: pd.DataFrame  # row, reason, cases
    read: int
    sites: str  # the list that was applied; empty if none was

    @property
    def counted(self) -> int:
        return round(self.counts.sum())

    def account(self) -> str:
        parts = [tr("{count} counted", count=self.counted)]
        parts += [
            f"{n:.0f} {why}" for why, n in self.excluded.groupby("reason")["cases"].sum().items()
        ]
        return tr("{read} cases read = {parts}", read=self.read, parts=" + ".join(parts))


def districts_at(lonlat: np.ndarray, polygons: np.ndarray) -> np.ndarray:
    """The district of each point, NO_MATCH or NO_CODE. On a shared border it is the first."""
    district = np.full(len(lonlat), NO_CODE)
    located = np.flatnonzero(np.isfinite(lonlat).all(axis=1))
    for block in chunks(len(located), 100_000):
        district[located[block]] = containing_polygon(polygons, lonlat[located[block]])
    return district


class _Sieve:
    """Rows leave for the first reason that applies, so a fault in a row that has left is moot."""

    def __init__(self, table: Table, weight: np.ndarray) -> None:
        self._all, self._weight = table, weight
        self._reasons: list[str] = []
        self._reason = np.full(len(table), -1, np.int8)
        self.table = table

    @property
    def kept(self) -> np.ndarray:
        return self._reason < 0

    def exclude(self, reasons: dict[str, np.ndarray]) -> None:
        rows = np.flatnonzero(self.kept)
        for reason, applies in reasons.items():
            self._reason[rows[applies]] = len(self._reasons)
            self._reasons.append(reason)
        self.table = self._all.where(self.kept)

    def excluded(self) -> pd.DataFrame:
        gone = ~self.kept
        reason = np.array(self._reasons, object)[self._reason[gone]]
        return pd.DataFrame(
            {"row": self._all.frame.index[gone], "reason": reason, "cases": self._weight[gone]}
        )


def count_cases(
    table: Table,
    fields: CaseFields,
    district: np.ndarray,
    districts: int,
    period: Period,
    feedback: Feedback,
) -> Cases:
    """`district` is each row's place in the district layer, NO_MATCH or NO_CODE."""
    weight = _weights(table, fields.count)
    sieve = _Sieve(table, weight)
    sieve.exclude({tr("total row"): _totals(table, fields)})
    if fields.site and (wanted := sites.parse_site_list(fields.sites)):
        site = sites.match_sites(sieve.table.column(fields.site), wanted)
        sieve.exclude(
            {
                tr("other site"): site == sites.OTHER,
                tr("site lacks its last digit"): site == sites.VAGUE,
                tr("no site"): site == sites.ABSENT,
            }
        )
    year, years = np.zeros(len(table), np.int32), period.years if fields.date else None
    if years:
        dated = parse_dates(sieve.table.column(fields.date), year_only=True).year
        year[sieve.kept] = dated - years.start
        sieve.exclude(
            {tr("outside the period"): ~period.holds(dated), tr("no date of diagnosis"): dated == 0}
        )
        _warn_of_empty_years(dated, years, feedback)
    place = district[sieve.kept]
    sieve.exclude(
        {tr("outside the districts"): place == NO_MATCH, tr("no address"): place == NO_CODE}
    )
    feedback.check()

    band, starts = age_bands(sieve.table, fields, feedback)
    shape, kept = (districts, len(years or [0]), 3, BANDS + 1), sieve.kept
    cell = (district[kept], year[kept], _sexes(sieve.table, fields), band)
    counts = np.bincount(np.ravel_multi_index(cell, shape), weight[kept], np.prod(shape))
    cases = Cases(
        counts.reshape(shape),
        starts,
        sieve.excluded(),
        round(weight.sum()),
        fields.sites.strip() if fields.site else "",
    )
    _account(cases, table.name, feedback)
    _warn_of_unused_filters(fields, period, feedback)
    return cases


def _weights(table: Table, name: str) -> np.ndarray:
    if not name:
        return np.ones(len(table))
    counts = read_counts(table, name)
    if (counts % 1).any():
        raise table.column(name).row_error(
            counts % 1 > 0,
            tr("is not a whole number of cases. Choose the field that counts them."),
        )
    return counts


def _totals(table: Table, fields: CaseFields) -> np.ndarray:
    total = np.zeros(len(table), bool)
    for name in filter(None, (fields.area, fields.age, fields.sex, fields.date, fields.site)):
        marked = table.column(name).totals()
        total |= marked & (not marked.all())
    return total


def _sexes(table: Table, fields: CaseFields) -> np.ndarray:
    if not fields.sex:
        return np.full(len(table), UNKNOWN)
    column = table.column(fields.sex)
    sex = parse_sex(column, fields.male, fields.female)
    if 0 < (sex == BOTH).sum() < len(sex):
        raise column.row_error(
            sex == BOTH,
            tr("may mark a total. Write 'total' if it does, or else leave the cell empty."),
        )
    return np.where(sex == BOTH, UNKNOWN, sex)


def _warn_of_unused_filters(fields: CaseFields, period: Period, feedback: Feedback) -> None:
    if fields.sites.strip() and not fields.site:
        feedback.warn(tr("No site field is chosen, so cases of every site count."))
    if period.years and not fields.date:
        feedback.warn(tr("No date field is chosen, so every case is taken to be in the period."))


def _warn_of_empty_years(year: np.ndarray, years: range, feedback: Feedback) -> None:
    empty = [str(y) for y in years if not (year == y).any()]
    if empty and len(year) > 20 * len(years):
        feedback.warn(
            tr(
                "No case was diagnosed in {years}. If the registry does not cover those years, "
                "shorten the period, or every rate will be too low.",
                years=", ".join(empty),
            )
        )


def _account(cases: Cases, table: str, feedback: Feedback) -> None:
    account = f"'{table}': {cases.account()}."
    if not cases.counted:
        remedy = tr("No case counts. Check the area codes, the sites and the period.")
        raise InputError(f"{account} {remedy}")
    nameless = cases.excluded.loc[cases.excluded["reason"] == tr("no address"), "cases"].sum()
    (feedback.warn if nameless > cases.counted / 10 else feedback.info)(account)
    unknown_age, unknown_sex = cases.counts[..., BANDS].sum(), cases.counts[:, :, UNKNOWN].sum()
    if unknown_age or 0 < unknown_sex < cases.counted:
        feedback.info(
            tr(
                "Of those counted, {age:.0f} are of unknown age and {sex:.0f} of unknown sex.",
                age=unknown_age,
                sex=unknown_sex,
            )
        )
