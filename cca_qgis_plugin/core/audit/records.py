"""Faults in the case records: rows that were lost or repeated, and codes taken for ages."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import bdtr, bdtrc, pdtrc

from ..arrays import divide
from ..i18n import first_few, phrase, tr
from ..registry.assemble import Registry
from ..registry.ledger import Reason
from .findings import Finding, Kind
from .places import Places

MATERIAL = 0.03  # a share of the cases that moves a rate enough to matter
_RUN = 8
_REMEDIES = {
    Reason.PENDING: (phrase("Confirm or delete the pending records in CanReg5."), ()),
    Reason.NO_SITE: (phrase("Fill in the sites."), ("cases.site",)),
    Reason.VAGUE_SITE: (
        phrase("Complete the site codes, or add the short code to the sites that count."),
        ("sites",),
    ),
    Reason.NO_DATE: (phrase("Fill in at least the year of diagnosis."), ("cases.date",)),
    Reason.STRAY_CODE: (
        phrase(
            "The codes may be from older boundaries: recode them. If they are real areas outside "
            "the study, remove their rows."
        ),
        ("cases.area",),
    ),
    Reason.NO_ADDRESS: (phrase("Fill in the addresses."), ("cases.area",)),
    Reason.NO_SEX: (phrase("Fill in the sex, or study both sexes."), ("sex",)),
}


def _is_material(part: float, whole: float) -> bool:
    """Over the share that matters, and by more than a row or two of a small table."""
    return part > MATERIAL * whole and pdtrc(round(part) - 1, MATERIAL / 2 * whole) < 1e-3


def lost_rows(registry: Registry) -> Iterator[Finding]:
    ledger, lost = registry.ledger, registry.ledger.likely_lost()
    whole = ledger.counted + sum(lost.values())
    if not _is_material(sum(lost.values()), whole):
        return
    for reason in (reason for reason in lost if lost[reason] >= sum(lost.values()) / 5):
        evidence = tr(
            "'{table}': {count} cases are left out ({reason}), which would make the rates about "
            "{share:.0%} too low.",
            table=ledger.all.name,
            count=ledger.totals()[reason],
            reason=reason.value,
            share=lost[reason] / whole,
        )
        remedy, about = _REMEDIES[reason]
        yield Finding(Kind.LOST_ROWS, evidence + _examples(registry, reason), str(remedy), about)


def _examples(registry: Registry, reason: Reason) -> str:
    rows = list(registry.ledger.left_for(reason).frame.index)
    return " " + tr("They are in rows {rows}.", rows=first_few(rows))


def recoded_districts(
    registry: Registry, cases: np.ndarray, expected: np.ndarray, places: Places
) -> Iterator[Finding]:
    """Cases of other areas are usual, but not together with empty districts all over the map."""
    elsewhere, region = registry.ledger.totals().get(Reason.ELSEWHERE, 0), places.groupings[0].group
    if not (registry.fields.area and _is_material(elsewhere, registry.ledger.counted)):
        return
    due = expected * divide(np.bincount(region, cases), np.bincount(region, expected), 0)[region]
    empty = (cases == 0) & (due > 0)
    by_chance = (np.exp(-due / 2) + 0.01)[due > 0].sum()  # even at half of their region's risk
    if empty.any() and pdtrc(empty.sum() - 1, by_chance) < 1e-4:
        evidence = tr(
            "'{table}': {count} cases match no district, and {empty} districts have no case, such "
            "as {names}.",
            table=registry.ledger.all.name,
            count=elsewhere,
            empty=empty.sum(),
            names=places.listed(empty),
        )
        remedy, about = _REMEDIES[Reason.STRAY_CODE]
        yield Finding(Kind.LOST_ROWS, evidence, str(remedy), about)


def repeats(registry: Registry) -> Iterator[Finding]:
    """Two patients can be alike in all that we read, but not run after run, or nearly all."""
    table, records = registry.ledger.table, registry.records
    names = list(table.frame) if registry.fields.count else registry.fields.names
    cells = {name: table.column(name).index for name in names}
    hashes = pd.util.hash_pandas_object(
        pd.DataFrame({**cells, "": records["district"].to_numpy()}), index=False
    )
    with_cases = records["cases"].to_numpy() > 0
    kind, year = pd.factorize(hashes[with_cases])[0], records["year"].to_numpy()[with_cases]
    if not _is_material(len(kind) - kind.max() - 1, len(kind)):
        return
    copied = _in_repeated_runs(kind) | _in_doubled_years(kind, year)
    if _is_material(copied.sum(), len(kind)):
        evidence = tr(
            "'{table}': {count} rows repeat earlier ones, far more than chance allows. The first "
            "is row {row}.",
            table=table.name,
            count=copied.sum(),
            row=table.frame.index[with_cases][copied.argmax()],
        )
        remedy = tr("The file, or a part of it, may have been added twice. Remove the copies.")
        yield Finding(Kind.REPEATS, evidence, remedy)


def _in_repeated_runs(kind: np.ndarray) -> np.ndarray:
    """Rows of a run of different rows that occurs earlier in the same order."""
    if len(kind) < 2 * _RUN:
        return np.zeros(len(kind), bool)
    runs = pd.DataFrame(np.lib.stride_tricks.sliding_window_view(kind, _RUN))
    varied = (np.diff(np.sort(runs, axis=1), axis=1) > 0).sum(axis=1) >= _RUN - 2
    again = varied & pd.util.hash_pandas_object(runs, index=False).duplicated().to_numpy()
    by_chance = len(kind) * (((np.bincount(kind) / len(kind)) ** 2).sum()) ** _RUN
    return (np.convolve(again, np.ones(_RUN)) > 0) & (by_chance < 1e-3)


def _in_doubled_years(kind: np.ndarray, year: np.ndarray) -> np.ndarray:
    """The copies where nearly every kind of row occurs an even number of times, sorted or not."""
    even, year_of_kind = np.bincount(kind) % 2 == 0, np.zeros(kind.max() + 1, int)
    year_of_kind[kind] = year - year.min()
    kinds, odd = np.bincount(year_of_kind), np.bincount(year_of_kind, ~even).astype(int)
    doubled = (odd <= 0.1 * kinds) & (bdtr(odd, kinds, 0.5) < 1e-5)
    if odd.sum() <= 0.1 * kinds.sum() and bdtr(odd.sum(), kinds.sum(), 0.5) < 1e-4:
        doubled[:] = True
    return doubled[year_of_kind[kind]] & pd.Series(kind).duplicated().to_numpy()


def coded_ages(registry: Registry) -> Iterator[Finding]:
    known = registry.records[["age", "cases"]].dropna()
    by_age = np.bincount(known["age"].astype(int), known["cases"], 131).astype(int)
    total, name = by_age.sum(), registry.fields.age
    if not (name and total):
        return
    facts = {"table": registry.ledger.all.name, "column": name}
    oldest = np.flatnonzero(by_age[:99]).max(initial=0)
    young = by_age[:6].sum()
    # Children's cancers are common under six. The first six groups, under 30 years, have few.
    if 14 < oldest < 20 and young < 0.15 * total and bdtr(young, total, 0.25) < 0.005:
        evidence = tr(
            "'{table}': column '{column}' ends at {oldest}, and few cases are under 6.",
            oldest=oldest,
            **facts,
        )
        remedy = tr("If those are the numbers of age groups, write the bands, as in 60-64.")
        yield Finding(Kind.AGES, evidence, remedy, ("cases.age",))
        return
    by_year = by_age[np.arange(len(by_age)) % 5 > 1].any()
    of_adults = by_year and by_age[40:].sum() > total / 2
    # An age's largest true share of the ages around it.
    for age, around, share in (
        (0, by_age[:20], 0.15 if of_adults else 0.6),
        (99, by_age[95:], 0.2),
    ):
        if by_age[age] > total / 100 and bdtrc(by_age[age] - 1, around.sum(), share) < 1e-3:
            evidence = tr(
                "'{table}': {count} of {total} cases are aged {age} in column '{column}'.",
                count=by_age[age],
                total=total,
                age=age,
                **facts,
            )
            remedy = tr("If that means unknown, give {age} as the code for unknown age.", age=age)
            yield Finding(Kind.AGES, evidence, remedy, ("unknown_age",))


def unread_columns(registry: Registry) -> Iterator[Finding]:
    for usual, name in registry.fields.unread:
        evidence = tr(
            "'{table}': column '{column}' is named like the {label}, but cannot be read as that, "
            "so it is not used.",
            table=registry.ledger.all.name,
            column=name,
            label=usual.label,
        )
        remedy = tr("Choose it to see which value is at fault, or keep only the rows that count.")
        yield Finding(Kind.UNREAD_COLUMN, evidence, remedy, (usual.choice,))
