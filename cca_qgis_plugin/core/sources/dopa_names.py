"""Which tambon a row of DOPA's file belongs to. The file has names, and no codes."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from typing import NamedTuple

from ..errors import InputError
from ..i18n import tr
from ..tables.places import AMPHOE, split_place
from ..tables.table import Column, tidy
from .dopa_files import Register, Row

_THAI_CODE = re.compile(r"(?:th)?(\d\d)\d{4}(?:00)?")
_LIKE_SPELLING = 0.8
_TONE_MARKS = dict.fromkeys(range(0x0E47, 0x0E4D))


class Tambon(NamedTuple):
    district: int  # its place in the layer
    province: str
    amphoe: str
    name: str


class Fit(NamedTuple):
    sure: bool
    districts: list[int]  # the one that a row is for or, if not sure, all that it may be for


def bare(name: str) -> str:
    return split_place(tidy(name))[1]


def read_tambons(codes: Column, names: Column, parents: Column) -> list[Tambon]:
    found = [_THAI_CODE.fullmatch(text) for text in codes.texts]
    codes.refuse(
        [not code for code in found],
        tr("It is not a tambon's code. Choose a field with codes like 400101 or TH400101."),
    )
    for column in (names, parents):
        if all(text.isascii() for text in column.texts):
            message = tr(
                "'{table}', column '{column}' has no Thai names. Choose the field that has them.",
                table=column.table.name,
                column=column.name,
            )
            raise InputError(message)
    columns = (
        codes.rows([code.group(1) for code in found if code], object),
        *(column.rows(list(map(bare, column.texts)), object) for column in (parents, names)),
    )
    return [Tambon(district, *row) for district, row in enumerate(zip(*columns))]


class Province:
    """The layer's tambons in the province of one file."""

    def __init__(self, register: Register, tambons: Iterable[Tambon]) -> None:
        capital = "เมือง" + bare(register.province_name)  # which layers often shorten
        self._tambons = [
            tambon._replace(amphoe=capital) if tambon.amphoe == "เมือง" else tambon
            for tambon in tambons
            if tambon.province == register.province
        ]
        self._amphoes = set(map(_amphoe_of, register.offices)) - {""}
        self._lacks_amphoes = len({t.amphoe for t in self._tambons}) < len(self._amphoes)
        self._listed = {(_amphoe_of(row.office), bare(row.tambon)) for row in register.rows}
        self._strays = {key for key in self._listed if key[0] and not self._named(*key)}

    def fit(self, row: Row) -> Fit:
        amphoe, name = _amphoe_of(row.office), bare(row.tambon)
        named = self._named(amphoe, name)
        rivals = [] if amphoe else self._rivals(name)
        if len(named) == 1 and not rivals and (amphoe or not self._lacks_amphoes):
            return Fit(True, [named[0].district])
        possible = [*named, *(tambon for rival in rivals for tambon in rival)]
        if not named:
            possible += self._resembling(amphoe, name)
        return Fit(False, sorted({tambon.district for tambon in possible}))

    def _rivals(self, name: str) -> list[list[Tambon]]:
        """Other places that a municipality, which names no amphoe, may mean by this name.

        Each is given as the tambons that it may be, which are none if the layer lacks it.
        """
        strays = [self._resembling(*key) for key in self._strays if _alike(key[1], name)]
        return strays + [
            [t]
            for t in self._tambons
            if t.name != name
            and (
                _toneless(t.name) == _toneless(name) or (self._unlisted(t) and _alike(t.name, name))
            )
        ]

    def _unlisted(self, tambon: Tambon) -> bool:
        return not {(tambon.amphoe, tambon.name), ("", tambon.name)} & self._listed

    def _named(self, amphoe: str, name: str) -> list[Tambon]:
        return [t for t in self._tambons if t.name == name and amphoe in ("", t.amphoe)]

    def _resembling(self, amphoe: str, name: str) -> list[Tambon]:
        """The tambons that a row of no known name may be for, most likely under another spelling.

        With no such sign, it may be a new tambon, cut from any of those around it.
        """
        around = [t for t in self._tambons if amphoe in ("", t.amphoe)]
        around = around or [t for t in self._tambons if t.amphoe not in self._amphoes]
        if amphoe:  # which lists each of its tambons once
            return [t for t in around if (t.amphoe, t.name) not in self._listed] or around
        signs = [t for t in around if self._unlisted(t) or _alike(t.name, name)]
        return signs or ([] if self._lacks_amphoes else around)


def _alike(name: str, other: str) -> bool:
    return difflib.SequenceMatcher(None, name, other).ratio() >= _LIKE_SPELLING


def _toneless(name: str) -> str:
    return name.translate(_TONE_MARKS)


def _amphoe_of(office: str) -> str:
    level, name = split_place(tidy(office))
    return name if level == AMPHOE else ""
