"""Years in which a registry, or a part of it, has far fewer or more cases than in the others.

Every run of years is tested against the years beside it, and against all others. A real dip of a
quarter and a real trend of 5% a year are allowed for, and more in smaller places.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr

from ..arrays import divide
from ..i18n import first_few, tr
from ..registry.assemble import Registry
from ..registry.period import missing_months, missing_within
from .findings import Finding, Kind
from .places import Grouping, Places

_WHOLE_FLOOR, _REGION_FLOOR, _PART_FLOOR = 0.75, 0.5, 0.15
_TREND = 0.95
_BESIDE = 3
_ALPHA = 1e-3


class Run(NamedTuple):
    first: int
    stop: int
    cases: float
    due: float  # at the rates of the years that it is compared with


def _odd_runs(
    cases: np.ndarray, expected: np.ndarray, floor: float, high: bool = False
) -> dict[int, Run]:
    """The least likely run of each row (a place, by year) that has one beyond chance."""
    count = cases.shape[1]
    first, stop = (np.tile(ends, 2)[:, None] for ends in np.triu_indices(count + 1, 1))
    reach, year = np.repeat([_BESIDE, count], len(first) // 2)[:, None], np.arange(count)
    inside = (year >= first) & (year < stop)
    beside = (year >= first - reach) & (year < stop + reach) & ~inside
    apart = np.abs(inside @ year / inside.sum(1) - divide(beside @ year, beside.sum(1), 0))
    own, others = cases @ inside.T, cases @ beside.T
    odds = divide(expected @ inside.T, expected @ beside.T)
    few, many, least = (others, own, divide(1, odds)) if high else (own, others, odds)
    least = least * floor * _TREND**apart
    share, trials = least / (1 + least), few + many
    worth_testing = few < trials * share - 2 * np.sqrt(trials * share * (1 - share))
    chance = np.ones(own.shape)
    tested = (part[worth_testing] for part in (few.astype(int), trials.astype(int), share))
    chance[worth_testing] = bdtr(*tested)
    # Many runs are impossible alike, and the one that is farthest out is the one to name.
    is_odd, due = chance < _ALPHA / chance.size, others * odds
    distance = np.abs(own - due) / np.sqrt(np.maximum(trials * odds, 1))
    best = np.where(is_odd, distance, 0).argmax(axis=1)
    return {
        row: Run(first[run, 0], stop[run, 0], own[row, run], due[row, run])
        for row, run in enumerate(best)
        if is_odd[row, run]
    }


def _evidence(place: str, run: Run, years: range) -> str:
    span = years[run.first : run.stop]
    return tr(
        "{place} has {cases:.0f} cases in {years}, where its other years would give {due:.0f}.",
        place=place,
        cases=run.cases,
        years=f"{span[0]}–{span[-1]}" if len(span) > 1 else span[0],
        due=run.due,
    )


def odd_years(
    cases: np.ndarray, expected: np.ndarray, years: range, table: str, places: Places
) -> Iterator[Finding]:
    """`cases` and `expected` are by district and year."""
    own = Grouping(np.arange(len(cases)), lambda number: str(places.names[number]))
    levels = [(each, _PART_FLOOR) for each in (*places.groupings[1:], own)]
    in_step = expected * divide(cases.sum(axis=0), expected.sum(axis=0), 0)
    explained = np.zeros(len(cases), bool)
    for grouping, floor in [(places.groupings[0], _REGION_FLOOR), *levels]:
        seen, due = (grouping.total(part * ~explained[:, None]) for part in (cases, in_step))
        large = np.flatnonzero(seen.sum(axis=1) >= 10)
        runs = _odd_runs(seen[large], due[large], floor) if len(large) else {}
        if runs:
            names = [grouping.name(number) for number in large[list(runs)]]
            explained |= np.isin(grouping.group, large[list(runs)])
            yield _late_or_early(names, next(iter(runs.values())), years, places.layer)
    whole = [part[~explained].sum(axis=0, keepdims=True) for part in (cases, expected)]
    low, high = (_odd_runs(whole[0], whole[1], _WHOLE_FLOOR, up).get(0) for up in (False, True))
    # One side being high is the other being low. A few years at about double were entered twice.
    if high and high.cases < 3 * high.due and 2 * (high.stop - high.first) < len(years):
        remedy = tr("Look for rows that were added twice, and remove them.")
        yield Finding(Kind.YEARS, _evidence(f"'{table}'", high, years), remedy)
    elif low:
        yield _incomplete(_evidence(f"'{table}'", low, years), Kind.YEARS)


def lone_year(registry: Registry) -> Iterator[Finding]:
    """A study of one year has no others to be judged by, but its file may."""
    around, years = registry.around, registry.period.years
    covered = around[registry.covered[around.index.get_level_values("district").to_numpy(int)]]
    counts = covered.groupby("year").sum()
    if years and years[0] in counts and len(counts) > 1:
        own, others = counts[years[0]], counts.drop(years[0])
        odds = _WHOLE_FLOOR * _TREND**_BESIDE / len(others)
        if bdtr(own, int(counts.sum()), odds / (1 + odds)) < _ALPHA:
            run = Run(0, 1, own, others.mean())
            yield _incomplete(_evidence(f"'{registry.ledger.all.name}'", run, years), Kind.YEARS)


def _incomplete(evidence: str, kind: Kind) -> Finding:
    remedy = tr("If the registry is incomplete then, choose a period without those years.")
    return Finding(kind, evidence, remedy, ("first_year", "last_year"))


def _late_or_early(names: list[str], run: Run, years: range, layer: str) -> Finding:
    evidence = _evidence(names[0], run, years)
    if names[1:]:
        evidence += " " + tr("These have such a gap too: {places}.", places=first_few(names[1:]))
    remedy = tr(
        "If the registry began later or ended sooner there, give '{layer}' fields with each "
        "district's first and last year in it, and choose them. Or choose other years.",
        layer=layer,
    )
    return Finding(Kind.YEARS, evidence, remedy, ("cover_from", "cover_to"))


def part_years(registry: Registry, places: Places) -> Iterator[Finding]:
    """Years of which whole months are missing, overall or in a region."""
    records, regions = registry.records, places.groupings[0]
    dated = records.loc[records["month"] > 0, ["district", "year", "month", "cases"]]
    if not registry.period.years or len(dated) < 0.9 * len(records):
        return
    findings = list(_missing_months(dated, f"'{registry.ledger.all.name}'"))
    yield from findings
    for number, own in () if findings else dated.groupby(regions.group[dated["district"]]):
        for finding in _missing_months(own, regions.name(number)):
            yield finding._replace(about=(*finding.about, "cover_from", "cover_to"))


def _missing_months(dated: pd.DataFrame, place: str) -> Iterator[Finding]:
    first, last = dated["year"].min(), dated["year"].max()  # whole empty years are `odd_years`
    months = 12 * (dated["year"] - first) + dated["month"] - 1
    by_month = np.bincount(months, dated["cases"], 12 * (last - first + 1))
    head, tail = missing_months(by_month)
    least = 0.02 * len(by_month)

    def at_an_end(evidence: str, remedy: str, end: str) -> Finding:
        found = Finding(Kind.PART_YEAR, evidence, remedy, (end,))
        return found if first < last else _incomplete(evidence, Kind.PART_YEAR)

    if head > least:
        evidence = tr(
            "{place} has no case in the first {count} months of {year}.",
            place=place,
            count=head,
            year=first,
        )
        yield at_an_end(evidence, tr("Start the period in {year}.", year=first + 1), "first_year")
    if tail > least:
        evidence = tr(
            "{place} has no case in the last {count} months of {year}.",
            place=place,
            count=tail,
            year=last,
        )
        yield at_an_end(evidence, tr("End the period in {year}.", year=last - 1), "last_year")
    if len(hole := missing_within(by_month)) > least:
        start, end = (f"{first + month // 12}-{month % 12 + 1:02}" for month in (hole[0], hole[-1]))
        evidence = tr(
            "{place} has no case from {start} to {end}.", place=place, start=start, end=end
        )
        yield _incomplete(evidence, Kind.PART_YEAR)
