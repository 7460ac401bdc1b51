"""The Department of Provincial Administration's files of population by single age.

A row is a name and 219 numbers: male and female for ages 0 to 100 and over 100, then five triples
for people without an age and for the total. The province's row comes first. Then each registry
office, an amphoe's or a municipality's, has its row and one for each tambon that it serves.
"""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..i18n import tr
from ..registry.bands import BAND_YEARS, TOP_AGE
from ..tables.dates import common_era
from ..tables.files import decode
from ..tables.headers import Request
from ..tables.places import TAMBON, split_place
from ..tables.table import tidy

MAX_FILE_BYTES = 20_000_000  # a province takes under 1 MB

_FILE_NAME = re.compile(r"(\d\d)(?:0[1-9]|1[012])cc(\d\d)", re.IGNORECASE)
_AGES, _NUMBERS = 102, 219
_NUMBER = re.compile(r"[0-9]{1,9}|[0-9]{1,3}(,[0-9]{3}){1,2}")


class Row(NamedTuple):
    office: str
    tambon: str
    people: np.ndarray  # by sex and the standard's age band


class Register(NamedTuple):
    """One file: a province in one year."""

    file: str
    year: int
    province: str  # its code
    province_name: str
    offices: list[str]
    rows: list[Row]
    without_age: int


def read_register(file: str, data: bytes, encoding: str) -> Register:
    """`file` is the name that the Department gave it, which alone holds the year and province."""
    named = _FILE_NAME.match(file)
    if not named:
        raise InputError(
            tr(
                "The name '{file}' does not give the year and province. Name the file as DOPA "
                "does: 6412cc40.txt is for 2564, month 12 and province 40.",
                file=file,
            )
        )
    text, _ = decode(data, Request(file, [], encoding=encoding))
    numbered = enumerate(text.splitlines(), 1)
    lines = [_line(file, number, line) for number, line in numbered if line.strip(" \x1a")]
    if not lines:
        raise InputError(tr("'{table}' is empty. Check the file.", table=file))
    (province, whole), offices, rows, total = lines[0], [], [], 0
    for name, numbers in lines[1:]:
        if split_place(tidy(name))[0] != TAMBON:
            offices.append(name)
        elif numbers[-1]:
            rows.append(Row(offices[-1] if offices else "", name, _in_bands(numbers)))
            total += numbers[-1]
    if total != whole[-1]:
        raise InputError(
            tr(
                "The tambons in '{file}' have {total:,} people, but its first row has {whole:,}. "
                "Rows are lost or repeated, or their names lack the word ตำบล. Download the file "
                "again, and leave it unedited.",
                file=file,
                total=total,
                whole=whole[-1],
            ),
            about=["encoding"],
        )
    year = common_era(2500 + int(named.group(1)))
    without_age = int(whole[-1] - _in_bands(whole).sum())
    return Register(file, year, named.group(2), province, offices, rows, without_age)


def _line(file: str, number: int, line: str) -> tuple[str, np.ndarray]:
    name, *cells = (cell.strip() for cell in line.strip().removesuffix("|").split("|"))
    if len(cells) != _NUMBERS or not all(map(_NUMBER.fullmatch, cells)):
        raise InputError(
            tr(
                "'{file}', line {line} is not a name and {count} numbers with | between them. "
                "Download DOPA's text file of population by single age, and leave it unedited.",
                file=file,
                line=number,
                count=_NUMBERS,
            )
        )
    return name, np.array([int(cell.replace(",", "")) for cell in cells], np.int64)


def _in_bands(numbers: np.ndarray) -> np.ndarray:
    by_age = numbers[: 2 * _AGES].reshape(_AGES, 2).T
    return np.add.reduceat(by_age, np.arange(0, TOP_AGE + 1, BAND_YEARS), axis=1)
