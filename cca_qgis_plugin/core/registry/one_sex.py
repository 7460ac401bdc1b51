"""Whether a study is of one sex, and the sex of each case."""

from __future__ import annotations

import numpy as np

from ..i18n import phrase, tr
from ..tables.sex import BOTH, FEMALE, MALE, UNKNOWN, parse_sex
from ..tables.sites import parse_site_list
from ..tables.table import Table
from .columns import CaseFields

SEXES = {BOTH: phrase("both sexes"), MALE: phrase("males"), FEMALE: phrase("females")}

# ICD-10's genital organs.
_SITES = {FEMALE: ("c51", "c58"), MALE: ("c60", "c63")}
# Even at three cases to one, fifteen are all of one sex only once in 75 studies.
_FEWEST = 15
_STRAYS = 0.015  # as men are among breast cancers


def case_sexes(table: Table, fields: CaseFields) -> np.ndarray:
    if not fields.sex:
        return np.full(len(table), UNKNOWN)
    column = table.column(fields.sex)
    sex = parse_sex(column, fields.male, fields.female)
    if 0 < (sex == BOTH).sum() < len(sex):
        raise column.row_error(
            sex == BOTH,
            tr("It may mark a total. Write 'total' if it does, or else leave the cell empty."),
        )
    return np.where(sex == BOTH, UNKNOWN, sex)


def sex_of_sites(sites: str) -> int:
    """The one sex that has all of the listed sites, or BOTH."""
    listed = parse_site_list(sites)
    for sex, (first, last) in _SITES.items():
        if listed and all(first <= start[:3] and end[:3] <= last for start, end in listed):
            return sex
    return BOTH


def sex_of_cases(sexes: np.ndarray, weight: np.ndarray) -> int:
    """The one sex that the cases have beyond chance, or BOTH."""
    known = np.bincount(sexes, weight, 3)[:UNKNOWN]
    # Where many are unknown, they may be the other sex.
    if known.max() >= max(_FEWEST, 0.97 * weight.sum()) and known.min() <= _STRAYS * known.sum():
        return int(known.argmax())
    return BOTH


def sex_of_people(person_years: np.ndarray, sexes: np.ndarray) -> int:
    """The only sex that the population has, unless a case is of the other; or BOTH."""
    has = person_years.any(axis=(0, 1, 3))
    return (
        int(has.argmax())
        if has.sum() == 1 and has[:UNKNOWN].any() and has[sexes[sexes < UNKNOWN]].all()
        else BOTH
    )
