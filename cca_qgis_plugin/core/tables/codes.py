"""Match the area codes of a table to districts, without ever merging two districts."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..i18n import tr
from .table import MISSING, Column, as_text

NO_MATCH, NO_CODE = -1, -2

_PREFIXED = re.compile(r"(?:([a-z]{2,3})[ _-]?)?(\d+)", re.ASCII)
_TAMBON = re.compile(r"(\d\d)[ .-]?(\d\d)[ .-]?(\d\d)(?:[ .-]?(\d\d))?(?:[ :-]+\D+)?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([, ']\d{3})+", re.ASCII)
_SCIENTIFIC = re.compile(r"(\d)[.,]?(\d*)e\+(\d\d?)", re.ASCII)


class Matches(NamedTuple):
    district: np.ndarray  # for each row: the district's place, NO_MATCH or NO_CODE
    village: np.ndarray  # the last two digits of a village code; 0 for the district itself


def _canonical(column: Column) -> list[str]:
    """Codes without what spreadsheets add: 400101.0, 400,101, '0101, ="0101" and 4.00101E+05."""
    codes = []
    for place, text in enumerate(column.texts):
        if text.isalnum():
            codes.append(text)
            continue
        code = re.sub(r"^(\d[\d,]*)\.0+$|^(\d+),0{1,2}$", r"\1\2", text.strip("='\""))
        if _GROUPED.fullmatch(code):
            code = re.sub(r"\D", "", code)
        if found := _SCIENTIFIC.fullmatch(code):
            if len(found.group(2)) != int(found.group(3)):
                raise column.error(
                    place, tr("has lost digits in a spreadsheet. Save the codes as text.")
                )
            code = found.group(1) + found.group(2)
        codes.append(code)
    return codes


class AreaCodes:
    """The districts' codes. A table's code takes the strictest match that it has."""

    def __init__(self, column: Column) -> None:
        self.labels = column.rows(list(map(as_text, column.values)), object)
        self._exact: dict[str, int] = {}
        self._found: dict[str, tuple[list[int], int]] = {}
        self._by_digits: dict[str, list[tuple[str, str, int]]] = defaultdict(list)
        codes = _canonical(column)
        for district, place in enumerate(column.index):
            code = codes[place]
            if code in self._exact:
                raise column.error(
                    place,
                    tr("is the code of two districts. Dissolve them into one, or correct a code."),
                )
            if code:
                self._exact[code] = district
            if found := _PREFIXED.fullmatch(code):
                prefix, digits = found.groups("")
                self._by_digits[digits.lstrip("0")].append((prefix, digits, district))
        lengths = {len(digits) for group in self._by_digits.values() for _, digits, _ in group}
        # Thai codes nest: six digits for a tambon, then two for a village or 00 for all of it.
        self._tambons = lengths == {6}
        self._padded = lengths == {8} and all(key.endswith("00") for key in self._by_digits)

    def __len__(self) -> int:
        return len(self.labels)

    def match(self, column: Column) -> Matches:
        codes = _canonical(column)
        self._found |= {code: self._candidates(code) for code in codes if code not in self._found}
        found = [self._found[code] for code in codes]
        column.refuse(
            [len(districts) > 1 for districts, _ in found],
            tr("could be the code of several districts. Write it as the district layer does."),
        )
        return Matches(
            column.rows(
                [districts[0] if districts else NO_MATCH for districts, _ in found], np.int32
            ),
            column.rows([village for _, village in found], np.int8),
        )

    def _candidates(self, code: str) -> tuple[list[int], int]:
        if code in self._exact:
            return [self._exact[code]], 0
        if code in MISSING:
            return [NO_CODE], 0
        if self._tambons and (written := _TAMBON.fullmatch(code)):
            code = "".join(written.groups(""))
        if self._tambons and re.fullmatch(r"\d{3}\.\d{3}", code):
            code = code.replace(".", "")
        if not (found := _PREFIXED.fullmatch(code)):
            return [], 0
        prefix, digits = found.groups("")
        if districts := self._numbered(prefix, digits):
            return districts, 0
        if len(digits) == 8 and (self._tambons or self._padded):
            return self._numbered(prefix, digits[:6] + "00" * self._padded), int(digits[6:])
        if len(digits) == 6 and self._padded:
            return self._numbered(prefix, digits + "00"), 0
        return [], 0

    def _numbered(self, prefix: str, digits: str) -> list[int]:
        near = [
            (own_digits, district)
            for own_prefix, own_digits, district in self._by_digits.get(digits.lstrip("0"), [])
            if not prefix or not own_prefix or prefix == own_prefix
        ]
        return [at for own, at in near if own == digits] or [at for _, at in near]
