"""Decide which case records count, and tally them by district, sex and age band."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import chunks
from ..errors import InputError
from ..feedback import Feedback
from ..geometry.shapes import containing_polygon
from ..i18n import tr
from ..tables import sites
from ..tables.ages import OLDEST, parse_bands
from ..tables.codes import NO_CODE, NO_MATCH
from ..tables.dates import completed_years, parse_dates
from ..tables.numbers import read_counts
from ..tables.sex import BOTH, UNKNOWN, parse_sex
from ..tables.table import Table
from .bands import spans_of, standard_band, straddled
from .period import Period
from .standards import BANDS


@dataclass(frozen=True)
class CaseFields:
    area: str = ""
    age: str = ""
    birth: str = ""
    sex: str = ""
    date: str = ""
    site: str = ""
    count: str = ""
    sites: str = ""
    unknown_age: int = 999
    male: str = ""
    female: str = ""

    def __post_init__(self) -> None:
        if not self.age and not (self.birth and self.date):
            raise InputError(
                tr(
                    "Choose the cases' age field (CASE_AGE), or both their date of birth "
                    "(CASE_BIRTH) and date of diagnosis (CASE_DATE)."
                )
            )

    @property
    def names(self) -> list[str]:
        names = (self.area, self.age, self.birth, self.sex, self.date, self.site, self.count)
        return [name for name in names if name]


@dataclass(frozen=True)
class Cases:
    counts: np.ndarray  # district, sex (male, female, unknown), band (the last is unknown age)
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
    if fields.date and period.years:
        year = parse_dates(sieve.table.column(fields.date), year_only=True).year
        sieve.exclude(
            {tr("outside the period"): ~period.holds(year), tr("no date of diagnosis"): year == 0}
        )
        _warn_of_empty_years(year, period.years, feedback)
    place = district[sieve.kept]
    sieve.exclude(
        {tr("outside the districts"): place == NO_MATCH, tr("no address"): place == NO_CODE}
    )
    feedback.check()

    band, starts = _bands(sieve.table, fields, feedback)
    stratum = (district[sieve.kept].astype(np.int64) * 3 + _sexes(sieve.table, fields)) * (
        BANDS + 1
    )
    counts = np.bincount(stratum + band, weight[sieve.kept], districts * 3 * (BANDS + 1))
    cases = Cases(
        counts.reshape(districts, 3, BANDS + 1),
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
        column = table.column(name)
        raise column.error(
            column.index[np.argmax(counts % 1 > 0)],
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
        raise column.error(
            column.index[np.argmax(sex == BOTH)],
            tr("may mark a total. Write 'total' if it does, or else leave the cell empty."),
        )
    return np.where(sex == BOTH, UNKNOWN, sex)


def _bands(table: Table, fields: CaseFields, feedback: Feedback) -> tuple[np.ndarray, np.ndarray]:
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
    unknown_age, unknown_sex = cases.counts[:, :, BANDS].sum(), cases.counts[:, UNKNOWN].sum()
    if unknown_age or 0 < unknown_sex < cases.counted:
        feedback.info(
            tr(
                "Of those counted, {age:.0f} are of unknown age and {sex:.0f} of unknown sex.",
                age=unknown_age,
                sex=unknown_sex,
            )
        )
