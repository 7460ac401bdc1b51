"""Faults in the case records: rows that were lost, and codes taken for ages."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import bdtr, bdtrc, pdtrc

from ..arrays import divide
from ..i18n import first_few, phrase, tr
from ..registry.assemble import Registry
from ..registry.ledger import Ledger, Reason
from ..registry.one_sex import SEXES
from ..tables.sex import FEMALE, MALE, UNKNOWN
from .findings import Finding, Kind
from .places import Grouping, Places

MATERIAL = 0.03  # a share of the cases that moves a rate enough to matter
_MATERIAL_IN_A_REGION = 0.1
_REMEDIES = {
    Reason.PENDING: (phrase("Confirm or delete the pending records in CanReg5."), ()),
    Reason.NO_SITE: (phrase("Fill in the sites."), ("cases.site",)),
    Reason.VAGUE_SITE: (
        phrase(
            "Complete the site codes. Add the short code to the sites only if all its subsites "
            "should count."
        ),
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


def is_material(part: float, whole: float, share: float = MATERIAL) -> bool:
    """Over the share that matters, and by more than a row or two of a small table."""
    return part > share * whole and pdtrc(round(part) - 1, share / 2 * whole) < 1e-3


def lost_rows(registry: Registry, places: Places) -> Iterator[Finding]:
    ledger, lost = registry.ledger, registry.ledger.likely_lost()
    whole = ledger.counted + sum(lost.values())
    if not is_material(sum(lost.values()), whole):
        yield from _lost_in_regions(registry, places.groupings[0])
        return
    for reason in (reason for reason in lost if lost[reason] >= sum(lost.values()) / 5):
        table = f"'{ledger.all.name}'"
        yield _lost(table, ledger.left_for(reason), reason, lost[reason] / whole, ledger)


def _lost_in_regions(registry: Registry, regions: Grouping) -> Iterator[Finding]:
    """A row that has left is in the region of the counted rows that share its address."""
    ledger, records = registry.ledger, registry.records
    if not (registry.fields.area and regions.group.any() and ledger.likely_lost()):
        return
    address, own = ledger.all.column(registry.fields.area), regions.group[records["district"]]
    of_address = np.full(len(address.values), -1)
    of_address[address.index[ledger.rows]] = own
    region, counted = pd.Series(address.rows(of_address)), np.bincount(own, records["cases"])
    for reason, lost in ledger.likely_lost().items():
        left, likely = ledger.left_for(reason), lost / ledger.totals()[reason]
        for number, rows in region[left].groupby(region[left]).groups.items():
            part = likely * ledger.weight[rows].sum()
            if number >= 0 and is_material(part, part + counted[number], _MATERIAL_IN_A_REGION):
                there, share = left & (region == number).to_numpy(), part / (part + counted[number])
                yield _lost(regions.name(number), there, reason, share, ledger)


def _lost(place: str, rows: np.ndarray, reason: Reason, share: float, ledger: Ledger) -> Finding:
    evidence = tr(
        "{place}: {count:.0f} cases are left out ({reason}), which would make the rates about "
        "{share:.0%} too low. They are in rows {rows}.",
        place=place,
        count=ledger.weight[rows].sum(),
        reason=reason.value,
        share=share,
        rows=first_few(list(ledger.all.frame.index[rows])),
    )
    remedy, about = _REMEDIES[reason]
    return Finding(Kind.LOST_ROWS, evidence, str(remedy), about)


def recoded_districts(
    registry: Registry, cases: np.ndarray, expected: np.ndarray, places: Places
) -> Iterator[Finding]:
    """Cases of other areas are usual, but not together with empty districts all over the map."""
    elsewhere, region = registry.ledger.totals().get(Reason.ELSEWHERE, 0), places.groupings[0].group
    if not (registry.fields.area and is_material(elsewhere, registry.ledger.counted)):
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
    if unknown < total and is_material(unknown, total):
        evidence = tr(
            "'{table}': {share:.0%} of the cases are of unknown sex, so the rates by sex would be "
            "too low.",
            table=registry.ledger.all.name,
            share=unknown / total,
        )
        yield Finding(Kind.LOST_ROWS, evidence, tr("Fill in the sex."), ("cases.sex",))


def regions_of_one_sex(registry: Registry, places: Places) -> Iterator[Finding]:
    """Regions with almost no case of a sex, even if its true share were a third of the others'."""
    regions = places.groupings[0]
    cases = regions.total(registry.cube.cases.sum(axis=(1, 3))[:, :UNKNOWN])
    others, total = cases.sum(axis=0) - cases, cases.sum(axis=1).astype(int)
    for sex in (MALE, FEMALE):
        share = divide(others[:, sex], others.sum(axis=1), 0)
        lacking = bdtr(cases[:, sex], total, share / 3) < 1e-3 / len(cases)
        for number in np.flatnonzero(lacking & (cases[:, sex] < 0.1 * share * total)).tolist():
            evidence = tr(
                "{region} has {cases:.0f} cases among {sex}, where the other regions' share would "
                "give {due:.0f}.",
                region=regions.name(number),
                cases=cases[number, sex],
                sex=SEXES[sex],
                due=share[number] * total[number],
            )
            remedy = tr("Add the missing cases, or study the other sex alone.")
            yield Finding(Kind.FEW_CASES, evidence, remedy, ("sex",))
