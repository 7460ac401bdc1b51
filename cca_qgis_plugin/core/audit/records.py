"""Faults in the case records: rows that were lost or repeated, and codes taken for ages."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import bdtr, bdtrc, pdtrc

from ..arrays import divide
from ..i18n import first_few, phrase, tr
from ..registry.assemble import Registry
from ..registry.ledger import Reason
from ..tables.sex import UNKNOWN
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


def repeats(registry: Registry, places: Places) -> Iterator[Finding]:
    """Two patients can be alike in all that we read, but not run after run, or nearly all."""
    table, records = registry.ledger.table, registry.records
    names = list(table.frame) if registry.fields.count else registry.fields.names
    cells = {name: table.column(name).index for name in names}
    hashes = pd.util.hash_pandas_object(
        pd.DataFrame({**cells, "": records["district"].to_numpy()}), index=False
    )
    with_cases = records["cases"].to_numpy() > 0
    kind, year = pd.factorize(hashes[with_cases])[0], records["year"].to_numpy()[with_cases]
    region = places.groupings[0].group[records["district"]][with_cases]

    def matters(rows: np.ndarray) -> bool:
        return any(map(_is_material, np.bincount(region, rows), np.bincount(region).tolist()))

    if not matters(np.bincount(kind)[kind] > 1):
        return
    parts = (year * 0, year, region, region * 10_000 + year)
    copied = np.any([_in_repeated_runs(kind), *(_in_doubled(kind, part) for part in parts)], axis=0)
    if matters(copied):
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
    runs = np.lib.stride_tricks.sliding_window_view(kind, _RUN)
    again = (
        pd.util.hash_pandas_object(pd.DataFrame(runs, copy=False), index=False)
        .duplicated()
        .to_numpy(copy=True)
    )
    again[again] = (np.diff(np.sort(runs[again], axis=1), axis=1) > 0).sum(axis=1) >= _RUN - 2
    by_chance = len(kind) * (((np.bincount(kind) / len(kind)) ** 2).sum()) ** _RUN
    return (np.convolve(again, np.ones(_RUN)) > 0) & (by_chance < 1e-3)


def _in_doubled(kind: np.ndarray, part: np.ndarray) -> np.ndarray:
    """The copies in each part where nearly every kind of row occurs an even number of times."""
    even, part_of_kind = np.bincount(kind) % 2 == 0, np.zeros(kind.max() + 1, int)
    part_of_kind[kind] = part - part.min()
    kinds, odd = np.bincount(part_of_kind), np.bincount(part_of_kind, ~even).astype(int)
    doubled = (odd <= 0.1 * kinds) & (bdtr(odd, kinds, 0.5) < 1e-4 / np.count_nonzero(kinds))
    return doubled[part_of_kind[kind]] & (doubled.any() and pd.Series(kind).duplicated().to_numpy())


def coded_ages(registry: Registry) -> Iterator[Finding]:
    known = registry.records[["age", "cases"]].dropna()
    by_age = np.bincount(known["age"].astype(int), known["cases"], 131).astype(int)
    total, name = by_age.sum(), registry.fields.age
    if not (name and total):
        return
    facts = {"table": registry.ledger.all.name, "column": name}
    if oldest := _are_groups(by_age, name):
        evidence = tr(
            "'{table}': column '{column}' ends at {oldest}, and does not look like children's "
            "ages.",
            oldest=oldest,
            **facts,
        )
        remedy = tr("If those are the numbers of age groups, write the bands, as in 60-64.")
        yield Finding(Kind.AGES, evidence, remedy, ("cases.age",))
        return
    by_year = by_age[np.arange(len(by_age)) % 5 > 1].any()
    of_adults = by_year and by_age[40:].sum() > total / 2
    if not (by_year or by_age[1:20].any()):  # 0 is then the start of a wide band
        return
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


def _are_groups(by_age: np.ndarray, name: str) -> int:
    """The last number of the age groups that were taken for ages; 0 if they are ages."""
    groups = by_age[:20]
    last, total = np.flatnonzero(groups).max(initial=0), groups.sum()
    if (
        total < 0.97 * by_age[:99].sum()
        or last < 6
        or not groups[[2, 3, 4, 6, 7, 8, 9, 11, 12, 13, 14]].any()
    ):
        return 0
    # Children's cancers are common in the first years of life. Other cancers rise with age.
    early, lower_half = groups[:6].sum(), groups[: last // 2 + 1].sum()
    rises = (lower_half < 0.2 * total and bdtr(lower_half, total, 0.4) < 0.005) or (
        last > 14 and early < 0.15 * total and bdtr(early, total, 0.25) < 0.005
    )
    return int(last) if rises or re.search("gr(ou)?p|band|class|กลุ่ม|ช่วง", name.lower()) else 0


def unknown_sexes(registry: Registry) -> Iterator[Finding]:
    records = registry.records
    unknown, total = records["cases"][records["sex"] == UNKNOWN].sum(), records["cases"].sum()
    if unknown < total and _is_material(unknown, total):
        evidence = tr(
            "'{table}': {share:.0%} of the cases are of unknown sex, so the rates by sex would be "
            "too low.",
            table=registry.ledger.all.name,
            share=unknown / total,
        )
        yield Finding(Kind.LOST_ROWS, evidence, tr("Fill in the sex."), ("cases.sex",))
