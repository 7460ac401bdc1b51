"""The columns of a registry's tables: those that the analyst chose, and those recognised."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import phrase, tr
from ..tables.ages import parse_band, parse_bands
from ..tables.codes import AreaCodes
from ..tables.dates import parse_dates
from ..tables.numbers import parse_numbers
from ..tables.recognise import Usual, mostly, named_like, recognise
from ..tables.sex import BOTH, UNKNOWN, parse_sex, split_header
from ..tables.sites import match_sites, parse_site_list
from ..tables.table import Column, Table

_CODE = (
    r"(area|district|tambon|subdistrict|county|geo|res|addr(ess)?)?(code|id)|adm\dpcode|pcode|fips"
    r"|addr(ess)?|area|district|subdistrict|tambon|county|geo|ที่อยู่|(รหัส)?(ตำบล|อำเภอ|พื้นที่)|รหัส.*"
)
_AGE = r"age(group|band|class|years|(at)?(diagnosis|dx))?|.*yearagegroups|(กลุ่ม|ช่วง)?อายุ.*"
_DIAGNOSED = (
    r"(date|year)?(of)?(diagnos(is|ed)|diag|dx|incid(ence)?)(date|year)?|date|year|period"
    r"|(dx|diag|inc)?yr|(year|date)inc|(วัน|วันที่|ปี|ปีที่|วันเดือนปีที่)(วินิจฉัย.*)?|(ปี)?[พค]ศ"
)
_SITE = (
    r"(primary|cancer)?site(code)?|top(o(graphy)?)?|i(cd)?10(code)?|icd(o3?)?|(รหัส)?(ตำแหน่ง.*|โรค)"
    r"|cancer(type)?|disease|(ชนิด)?มะเร็ง"
)
OTHER_DATE = re.compile(r"birth|born|[dy]ob|death|dead|died|dod|last|updat|entr|เกิด|ตาย|เสียชีวิต")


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

    @property
    def names(self) -> list[str]:
        names = (self.area, self.age, self.birth, self.sex, self.date, self.site, self.count)
        return [name for name in names if name]

    def check(self, table: str, located: bool) -> None:
        if not self.area and not located:
            message = tr(
                "'{table}' is not a point layer. Choose the field with its district codes.",
                table=table,
            )
            raise InputError(message, about=["cases.area"])
        if not self.age and not (self.birth and self.date):
            message = tr(
                "Choose the cases' age field, or both their date of birth and date of diagnosis."
            )
            raise InputError(message, about=["cases.age", "cases.birth", "cases.date"])


def _area(table: str, codes: AreaCodes) -> Usual:
    def district(column: Column) -> np.ndarray:
        return codes.match(column).district

    def is_known(column: Column) -> bool:
        return bool((district(column) >= 0).any())

    def fits(column: Column) -> bool:
        try:
            return is_known(column)
        except InputError:
            return False

    def is_long_code(column: Column) -> bool:
        return len(column.texts[0]) > 4 and is_known(column)  # an age or a year is shorter

    label = phrase("district code")
    return Usual(f"{table}.area", label, _CODE, fits, district, mostly(is_long_code))


def _age(table: str, unknown: int = 999) -> Usual:
    def first_ages(column: Column) -> np.ndarray:
        # In five-year bands, so that an age and its age group are the same.
        return column.rows(
            [band.first // 5 if band else -1 for band in parse_bands(column, unknown)]
        )

    return Usual(f"{table}.age", phrase("age"), _AGE, mostly(first_ages), first_ages)


def _sex(table: str, male: str, female: str) -> Usual:
    def sexes(column: Column) -> np.ndarray:
        return parse_sex(column, male, female)

    def is_word(column: Column) -> bool:
        return len(column.texts[0]) > 2 and sexes(column)[0] < UNKNOWN

    names = "(patient|pt)?(se?x|gender)(code|id|name|label)?|(รหัส)?เพศ"
    return Usual(f"{table}.sex", phrase("sex"), names, lambda _: True, sexes, mostly(is_word))


def site_column(sites: str) -> Usual:
    def verdicts(column: Column) -> np.ndarray:
        return match_sites(column, parse_site_list(sites))

    lettered = mostly(lambda column: bool(re.match(r"c ?\d\d[.,]?\d?\b", column.texts[0])))
    return Usual("cases.site", phrase("site"), _SITE, mostly(verdicts), verdicts, lettered)


def _years(column: Column) -> np.ndarray:
    return parse_dates(column, year_only=True).year


def _looks_like_a_date(column: Column) -> bool:
    return bool(re.fullmatch(r"\d+([/.-])\w+\1\d+( .*)?", column.texts[0]))


def _is_date(column: Column) -> bool:
    return _looks_like_a_date(column) or bool(_years(column).any())


def _is_only_date(column: Column) -> bool:
    return not OTHER_DATE.search(column.name.lower()) and _looks_like_a_date(column)


def _numbers(column: Column) -> np.ndarray:
    return column.rows(parse_numbers(column, large=True, words={"-": 0}))


def _is_count(column: Column) -> bool:
    serial = column.texts[:5] == list("12345") and len(column.values) == len(column.index)
    # One cell cannot settle its decimal mark, so the test is only that it looks like a number.
    return not serial and mostly(lambda c: bool(re.fullmatch(r"\d[\d.,' e+]*", c.texts[0])))(column)


_BIRTH = Usual(
    "cases.birth",
    phrase("date of birth"),
    "(date)?(of)?birth(d|date|day)?|dob|born|วัน(เดือนปี)?เกิด",
    mostly(_is_date),
    _years,
)
RECORD_ID = Usual(
    "",
    phrase("record number"),
    "(case|record|patient|tumou?r|reg(istry)?)?(id|no|number)|hn|[cp]id|เลขทะเบียน.*|รหัสผู้ป่วย",
    bool,
    _numbers,
)
DATE = Usual(
    "cases.date",
    phrase("date of diagnosis"),
    _DIAGNOSED,
    mostly(_is_date),
    _years,
    mostly(_is_only_date),
)
COUNT = Usual(
    "cases.count",
    phrase("number of cases"),
    "(n|no|num|number|new)?(of)?(cases|deaths|patients)|(case)?count|n|freq(uency)?|total|observed"
    "|จำนวน(ผู้ป่วย|ราย)?|ผู้ป่วย|รวม",
    _is_count,
    _numbers,
)
_PEOPLE = Usual(
    "population.count",
    phrase("population"),
    "pop(ulation)?(count)?|people|persons|personyears|py(ears|rs)?|count|n|(obs)?value"
    "|จำนวน(ประชากร|คน)?|ประชากร",
    _is_count,
    _numbers,
)
_YEAR = Usual(
    "population.year",
    phrase("year"),
    "(census|ref)?year|(time)?period|time|date|ปี(พศ)?|พศ",
    mostly(_is_date),
    _years,
)


def _recognised(
    table: Table, chosen: Mapping[str, Any], usuals: Sequence[Usual], feedback: Feedback
) -> dict[str, str]:
    """A name for each of `usuals` that is not among the `chosen`."""
    found: dict[str, str] = {}
    for usual in usuals:
        key = usual.choice.partition(".")[2]
        if not chosen.get(key):
            found[key] = recognise(table, usual, [*chosen.values(), *found.values()], feedback)
    return found


def case_columns(
    table: Table, fields: CaseFields, codes: AreaCodes | None, feedback: Feedback
) -> CaseFields:
    """`fields`, with the unchosen ones recognised. Without `codes`, cases go by their points."""

    def add(*usuals: Usual) -> CaseFields:
        found: dict[str, Any] = _recognised(table, vars(fields), usuals, feedback)
        return replace(fields, **found)

    fields = add(_age("cases", fields.unknown_age), _sex("cases", fields.male, fields.female))
    fields = add(*([] if fields.age else [_BIRTH]), DATE)
    fields = add(_area("cases", codes)) if codes else fields
    fields = fields if lists_patients(table, fields) else add(COUNT)
    if fields.sites.strip():
        site = site_column(fields.sites)
        # A table of counts with one site for each area was drawn up for its disease already.
        named = named_like(table, site, fields.names)
        if not (fields.count and named) or any(varies(table, fields, name) for name in named):
            fields = add(site)
    return fields


def lists_patients(table: Table, fields: CaseFields) -> bool:
    """Whether rows have a record number, or an age in years and a full date.

    Beside a patient, N is a stage and Deaths a flag, and neither is a number of cases.
    """
    numbers = (table.frame[name] for name in named_like(table, RECORD_ID, fields.names))
    if fields.birth or any(
        cells[:1000].nunique() > 0.45 * len(cells[:1000]) > 1 for cells in numbers
    ):
        return True
    if not (fields.age and fields.date):
        return False
    in_years = any(re.fullmatch(r"\d*[2-46-9]", text) for text in table.column(fields.age).texts)
    return in_years and len(table.column(fields.date).values) > min(len(table) / 2, 200)


def varies(table: Table, fields: CaseFields, name: str) -> bool:
    """Whether a column tells the rows of one district apart."""
    area = table.column(fields.area).index if fields.area else np.zeros(len(table))
    return bool(pd.Series(table.column(name).index).groupby(area).nunique().max() > 1)


def population_columns(
    table: Table, chosen: Mapping[str, Any], codes: AreaCodes, feedback: Feedback
) -> dict[str, Any]:
    """The `chosen` arguments of PopulationFields, with the others recognised."""
    usuals = [_YEAR, _sex("population", chosen["male"], chosen["female"])]
    usuals += [] if chosen["wide"] else [_age("population"), _PEOPLE]
    usuals.append(_area("population", codes))
    found = {**chosen, **_recognised(table, chosen, usuals, feedback)}
    if not found["wide"] and not found["age"] and (wide := _age_columns(table)):
        feedback.info(
            tr(
                "'{table}': columns '{first}' to '{last}' are taken as the population by age.",
                table=table.name,
                first=wide[0],
                last=wide[-1],
            )
        )
        found["wide"] = wide
    return found


def _age_columns(table: Table) -> list[str]:
    headers = {name: split_header(name) for name in table.frame}
    sexes = {name: sex for name, (sex, age) in headers.items() if age and parse_band(age)}
    by_sex = [name for name, sex in sexes.items() if sex != BOTH]
    return (by_sex or list(sexes)) if len(sexes) >= 3 else []


def code_field(districts: Table, people: Table, area: str, feedback: Feedback) -> str:
    """The district field whose codes the population uses. `area` is its column there, if chosen."""
    theirs = Usual("", phrase("district code"), _CODE, bool, _numbers)
    names = [area] if area else named_like(people, theirs, ()) or list(people.frame)[:1]

    def fits(column: Column) -> bool:
        try:
            usual = _area("population", AreaCodes(column))
        except InputError:  # the codes repeat
            return False
        return any(usual.fits(people.column(name)) for name in names)

    def is_text(column: Column) -> bool:
        return all(len(text) > 2 for text in column.texts) and fits(column)

    # Two fields that both fit name the same districts, so either will do.
    usual = Usual("districts.code", theirs.label, _CODE, fits, lambda _: [0], is_text)
    if name := recognise(districts, usual, (), feedback):
        return name
    message = tr(
        "No codes were recognised that '{layer}' and '{table}' share. Choose the code field of "
        "each.",
        layer=districts.name,
        table=people.name,
    )
    raise InputError(message, about=["districts.code", "population.area"])


def unique_codes(table: Table) -> list[str]:
    """The fields that are named like a code, and differ in every row."""
    usual = Usual("", phrase("district code"), f"{_CODE}|(og[cr])?fid", bool, _numbers)
    return [name for name in named_like(table, usual, ()) if table.frame[name].dropna().is_unique]


def region_field(districts: Table, feedback: Feedback) -> str:
    """The field that groups the districts into regions; empty if there is none."""

    def groups(column: Column) -> bool:
        return 1 < len(column.values) <= len(districts) / 2

    for names in ("region(name)?", "adm1en|province(name)?|state", "adm1.*|จังหวัด|ภาค"):
        usual = Usual("districts.region", phrase("region"), names, groups, lambda _: [0])
        if name := recognise(districts, usual, (), feedback):
            return name
    return ""
