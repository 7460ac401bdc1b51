"""Match the area codes of a table to districts, without ever merging two districts."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from .places import split_place
from .table import MISSING, Column, as_text

NO_MATCH, NO_CODE = -1, -2

_PREFIXED = re.compile(r"(?:([a-z]{2,3})[ _-]?)?(\d+)", re.ASCII)
_LABELLED = re.compile(r"((?:[a-z]{2,3})?\d[\d .-]*?)[ :-]+[^\d :-]\D*", re.ASCII)
_PUNCTUATED = re.compile(r"\d\d([ .-]\d\d){1,3}|\d{6}[ .-]\d\d|\d{3}\.\d{3}", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([, ']\d{3})+", re.ASCII)
_SCIENTIFIC = re.compile(r"(\d)[.,]?(\d*)e\+(\d\d?)", re.ASCII)

Scheme = tuple[int, ...]
Place = tuple[int, int]  # a district, and the part of it

# The digits of each level's code. Only these nest, so a stray longer number matches nothing.
_THAI: Scheme = (2, 4, 6, 8)  # province, amphoe, tambon, village
_FIPS: Scheme = (2, 5, 11)  # state, county, tract


class Matches(NamedTuple):
    district: np.ndarray  # for each row: the district's place, NO_MATCH or NO_CODE
    village: (
        np.ndarray
    )  # 0 for the district itself; for a part of it, 1 and then its further digits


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
                    place, tr("It has lost digits in a spreadsheet. Save the codes as text.")
                )
            code = found.group(1) + found.group(2)
        codes.append(code)
    return codes


class AreaCodes:
    """The districts' codes. A table's code takes the strictest match that it has."""

    def __init__(self, column: Column) -> None:
        self.labels = column.rows(list(map(as_text, column.values)), object)
        self._exact: dict[str, int] = {}
        self._places: dict[tuple[str, ...], np.ndarray] = {}
        self._by_name: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._by_digits: dict[str, list[tuple[str, str, int]]] = defaultdict(list)
        codes = _canonical(column)
        for district, place in enumerate(column.index):
            code = codes[place]
            if code in self._exact:
                raise column.error(
                    place,
                    tr(
                        "It is the code of two districts. Dissolve them into one, or correct a "
                        "code."
                    ),
                )
            if code:
                self._exact[code] = district
            if found := _PREFIXED.fullmatch(code):
                prefix, digits = found.groups("")
                self._by_digits[digits.lstrip("0")].append((prefix, digits, district))
            elif code:
                level, name = split_place(code)
                self._by_name[name].append((level, district))
        self._stem, self._padding = _stem(
            [d for same in self._by_digits.values() for _, d, _ in same]
        )

    def __len__(self) -> int:
        return len(self.labels)

    def match(self, column: Column) -> Matches:
        """Each row's district. A code that nests within a district's is a part of it."""
        texts = tuple(column.texts)
        if texts not in self._places:  # cases and population mostly have the same codes
            self._places[texts] = self._place(column)
        places = self._places[texts]
        return Matches(column.rows(places[:, 0]), column.rows(places[:, 1]))

    def ours(self, column: Column, district: np.ndarray, feedback: Feedback) -> np.ndarray:
        """The rows that `match` gave a district. The others are logged, and refused if all."""
        ours, table = district >= 0, column.table.name
        if not ours.any():
            raise InputError(
                tr(
                    "No code in column '{column}' of '{table}' (such as {theirs}) matches a "
                    "district (such as {ours}). Choose the fields that hold the same codes.",
                    column=column.name,
                    table=table,
                    theirs=", ".join(column.texts[:3]) or "-",
                    ours=", ".join(self.labels[:3]),
                )
            )
        if others := (~ours).sum():
            feedback.info(
                tr("'{table}': {count} rows are for other areas.", table=table, count=others)
            )
        return ours

    def _place(self, column: Column) -> np.ndarray:
        """The district and part of each distinct code."""
        codes = _canonical(column)
        found = [{(self._exact[code], 0)} if code in self._exact else set() for code in codes]
        others = {at: code for at, code in enumerate(codes) if not found[at]}
        numbers = {at: number for at, code in others.items() if (number := _number(code))}
        schemes = _schemes([digits for _, digits in numbers.values()], self._stem)
        names = {at: split_place(code) for at, code in others.items() if at not in numbers}
        # An amphoe often has a tambon's name, so only the column's usual level is taken.
        usual = Counter(level for level, _ in names.values() if level).most_common(1)
        for at, (prefix, digits) in numbers.items():
            found[at] = {(district, 0) for district in self._numbered(prefix, digits)} or {
                place for scheme in schemes for place in self._around(prefix, digits, scheme)
            }
        for at, (level, name) in names.items():
            if codes[at] in MISSING:
                found[at] = {(NO_CODE, 0)}
            elif not level or level == usual[0][0]:
                same = self._by_name.get(name, [])
                found[at] = {(d, 0) for own, d in same if not own or not level or own == level}
        column.refuse(
            [len(places) > 1 for places in found],
            tr("It could be the code of several districts. Write it as the district layer does."),
        )
        return np.array([min(p, default=(NO_MATCH, 0)) for p in found], np.int32).reshape(-1, 2)

    def _around(self, prefix: str, digits: str, scheme: Scheme) -> list[Place]:
        """The districts whose code begins this one."""
        digits = _in_scheme(digits, scheme)
        if len(digits) < self._stem:
            return []
        # Zeros stand for the whole of the level above: 40010100 is tambon 400101.
        end = next(n for n in scheme if n >= self._stem and not digits[n:].strip("0"))
        part = int("1" + digits[self._stem : end]) if end > self._stem else 0
        own = digits[: self._stem] + "0" * self._padding
        return [(district, part) for district in self._numbered(prefix, own)]

    def _numbered(self, prefix: str, digits: str) -> list[int]:
        near = [
            (own_digits, district)
            for own_prefix, own_digits, district in self._by_digits.get(digits.lstrip("0"), [])
            if not prefix or not own_prefix or prefix == own_prefix
        ]
        return [at for own, at in near if own == digits] or [at for _, at in near]


def _number(code: str) -> tuple[str, str] | None:
    """The letters and digits of a code, also one written as 40-01-01 or followed by a name."""
    if labelled := _LABELLED.fullmatch(code):
        code = labelled.group(1)
    found = _PREFIXED.fullmatch(re.sub(r"\D", "", code) if _PUNCTUATED.fullmatch(code) else code)
    return (found.group(1) or "", found.group(2)) if found else None


def _stem(codes: list[str]) -> tuple[int, int]:
    """How many digits name a district, and how many zeros follow. 0 if nothing can nest in them."""
    lengths = {len(code) for code in codes}
    width = max(lengths, default=0)
    if width not in _THAI + _FIPS or min(lengths) < width - 1:
        return 0, 0
    if len(lengths) > 1 and max(map(int, codes)) <= len(codes):
        return 0, 0  # they only number the rows
    levels = _THAI if width in _THAI else _FIPS
    stem = next(n for n in levels if not any(c.zfill(width)[n:].strip("0") for c in codes))
    return stem, width - stem


def larger_levels(width: int) -> list[int]:
    """The digits that name each area around a code of `width` digits; by default two to a level."""
    levels = _FIPS if width in _FIPS else range(2, width - 1, 2)
    return [level for level in levels if level < width]


def _in_scheme(digits: str, scheme: Scheme) -> str:
    """The digits as a code of the scheme; empty if they are none. FIPS codes lose a first 0."""
    if scheme == _FIPS and len(digits) + 1 in scheme and digits[0] != "0":
        return "0" + digits
    return digits if len(digits) in scheme else ""


def _schemes(codes: list[str], stem: int) -> list[Scheme]:
    """The schemes that have the districts' level, and that most of a column's codes fit."""
    fits = {s: sum(bool(_in_scheme(code, s)) for code in codes) for s in (_THAI, _FIPS)}
    best = [s for s, count in fits.items() if stem in s and count == max(fits.values())]
    # Thai postcodes have five digits and end in 0, and some begin as another province does.
    postcodes = all(len(code) == 5 and code.endswith("0") for code in codes)
    return [] if postcodes and stem == 2 else best
