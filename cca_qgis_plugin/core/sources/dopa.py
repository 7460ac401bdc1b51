"""A population table from the files of the Department of Provincial Administration."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..registry.bands import BAND_YEARS, TOP_AGE
from ..tables.codes import NO_MATCH, AreaCodes
from ..tables.numbers import parse_numbers
from ..tables.table import Table
from .dopa_files import Register, Row
from .dopa_names import Fit, Province, Tambon, bare

LINK_COLUMNS = ("province", "office", "tambon", "code")

_AGES = [*(f"{age}-{age + BAND_YEARS - 1}" for age in range(0, TOP_AGE, BAND_YEARS)), f"{TOP_AGE}+"]
_OUTSIDE = "0"

Key = tuple[str, str, str]  # a row, in any year: province, office, tambon


class Imported(NamedTuple):
    population: pd.DataFrame  # year, code, sex, age, population
    unmatched: pd.DataFrame  # LINK_COLUMNS, with an empty code; people; could_be


def import_registers(
    registers: Sequence[Register],
    tambons: list[Tambon],
    codes: AreaCodes,
    links: Table | None,
    feedback: Feedback,
) -> Imported:
    """A tambon's people are the sum of its rows. One that may lack a row gets none, in any year."""
    linked = _read_links(links, tambons, codes) if links else {}
    people: dict[tuple[int, int], np.ndarray] = {}
    unmatched: dict[Key, tuple[Row, set[int]]] = {}
    for register in feedback.each(_for_the_layer(registers, tambons, feedback)):
        province = Province(register, tambons)
        for row in register.rows:
            key = _key(register.province, row.office, row.tambon)
            fit = linked.get(key) or province.fit(row)
            if not fit.sure:
                unmatched.setdefault(key, (row, set()))[1].update(fit.districts)
            elif fit.districts:
                cell = (register.year, fit.districts[0])
                people[cell] = people.get(cell, 0) + row.people
    short = {district for _, districts in unmatched.values() for district in districts}
    people = {cell: people[cell] for cell in sorted(people) if cell[1] not in short}
    _account(people, len(unmatched), codes, feedback)
    return Imported(_long(people, codes), _form(unmatched, tambons, codes))


def _key(province: str, office: str, tambon: str) -> Key:
    return province, office.replace(" ", ""), bare(tambon)


def _for_the_layer(
    registers: Sequence[Register], tambons: list[Tambon], feedback: Feedback
) -> list[Register]:
    provinces = {tambon.province for tambon in tambons}
    kept: dict[tuple[str, int], Register] = {}
    for register in registers:
        if register.province not in provinces:
            feedback.info(tr("'{file}' is for a province outside the layer.", file=register.file))
            continue
        first = kept.setdefault((register.province, register.year), register)
        if first is not register:
            raise InputError(
                tr(
                    "'{first}' and '{second}' are for one province and year. Keep one of them.",
                    first=first.file,
                    second=register.file,
                )
            )
    if not kept:
        raise InputError(
            tr(
                "No file is for a province of the layer ({codes}). Choose files whose names end "
                "in those codes.",
                codes=", ".join(sorted(provinces)),
            )
        )
    ageless = sum(register.without_age for register in kept.values())
    aged = sum(row.people.sum() for register in kept.values() for row in register.rows)
    feedback.info(
        tr(
            "DOPA gives no age for {share:.1%} of the people, who are left out: those who are not "
            "Thai, are moving, are on the central register or have a lunar year of birth.",
            share=ageless / max(ageless + aged, 1),
        )
    )
    return list(kept.values())


def _read_links(links: Table, tambons: list[Tambon], codes: AreaCodes) -> dict[Key, Fit]:
    answers = links.column("code")
    district = codes.match(answers).district
    outside = answers.rows([text == _OUTSIDE for text in answers.texts], bool)
    provinces = links.column("province")
    numbers = parse_numbers(provinces)
    provinces.refuse(np.isnan(numbers), tr("It is no code. Enter the province's, such as 40."))
    names = (links.column(name) for name in ("office", "tambon"))
    parts = zip(provinces.rows(numbers), *(name.rows(name.texts, object) for name in names))
    keys = [_key(f"{province:.0f}", office, tambon) for province, office, tambon in parts]
    linked: dict[Key, Fit] = {}
    for row in np.flatnonzero((district >= NO_MATCH) | outside):
        place = answers.index[row]
        if not outside[row] and (
            district[row] < 0 or tambons[district[row]].province != keys[row][0]
        ):
            raise answers.error(
                place,
                tr(
                    "It is not the code of a tambon of the layer in this row's province. Correct "
                    "it, or write 0 for a place outside the layer."
                ),
            )
        fit = Fit(True, [] if outside[row] else [int(district[row])])
        if linked.setdefault(keys[row], fit) != fit:
            raise answers.error(
                place, tr("It contradicts an earlier row for this place. Keep one.")
            )
    return linked


def _account(
    people: dict[tuple[int, int], np.ndarray], unmatched: int, codes: AreaCodes, feedback: Feedback
) -> None:
    if unmatched:
        feedback.warn(
            tr(
                "{count} rows fit no tambon, or several. Save the table of unmatched rows, fill in "
                "its column 'code' (0 for a place outside the layer), and run again with it as "
                "the links.",
                count=unmatched,
            )
        )
    lacking = np.delete(codes.labels, sorted({district for _, district in people}))
    if len(lacking):
        feedback.warn(
            tr(
                "{count} tambons have no row, or may lack one, and get no population: {codes}.",
                count=len(lacking),
                codes=", ".join(lacking[:10]),
            )
        )


def _long(people: dict[tuple[int, int], np.ndarray], codes: AreaCodes) -> pd.DataFrame:
    cell, sex, band = np.indices((len(people), 2, len(_AGES))).reshape(3, -1)
    year, district = np.array(list(people), int).reshape(-1, 2)[cell].T
    return pd.DataFrame(
        {
            "year": year,
            "code": codes.labels[district],
            "sex": np.array(["male", "female"])[sex],
            "age": np.array(_AGES)[band],
            "population": np.ravel(list(people.values())).astype(int),
        }
    )


def _form(
    unmatched: dict[Key, tuple[Row, set[int]]], tambons: list[Tambon], codes: AreaCodes
) -> pd.DataFrame:
    def described(districts: set[int]) -> str:
        first = sorted(districts)[:5]
        names = [f"{codes.labels[d]} {tambons[d].name} ({tambons[d].amphoe})" for d in first]
        return ", ".join(names + ["…"] * (len(districts) > len(first)))

    rows = [
        (key[0], row.office, row.tambon, None, row.people.sum(), described(districts))
        for key, (row, districts) in unmatched.items()
    ]
    return pd.DataFrame(rows, columns=[*LINK_COLUMNS, "people", "could_be"])
