"""ICD-10 and ICD-O topography codes."""

from __future__ import annotations

import re

import numpy as np

from ..errors import InputError
from ..i18n import tr
from .table import MISSING, Column, tidy

WANTED, OTHER, VAGUE, ABSENT = range(4)

_LETTERED = re.compile(r"(?<![a-z0-9])([a-z]) ?(\d\d)(?:[.,]?(\d{1,3}))?(?!\d)", re.ASCII)
_MORPHOLOGY = re.compile(r"m-? ?\d{4}(/\d+)?")
_DOTTED = re.compile(r"(\d\d?)[.,](\d{1,2})(?!\d)", re.ASCII)
_DIGITS = re.compile(r"(\d{1,3})(?:[.,]0+)?(?![\d.,])", re.ASCII)


def _codes(texts: list[str], typed: bool = False) -> list[str | None]:
    """Each text as a code like c221, or None."""
    # Saved as numbers, 24.0 turns into 24 and 019 into 19; the other values tell which it was.
    dotted = any(_DOTTED.match(text) for text in texts) and not typed
    three = any(re.match(r"\d{3}", text) for text in texts) and not typed

    def code(text: str) -> str | None:
        if lettered := set(map("".join, _LETTERED.findall(_MORPHOLOGY.sub("", text)))):
            return lettered.pop() if len(lettered) == 1 else None
        if found := _DOTTED.match(text):
            return f"c{found.group(1):0>2}{found.group(2)}"
        if not (found := _DIGITS.match(text)):
            return None
        digits = found.group(1)
        if typed and len(digits) < 2:  # the 8 of "C24.0,8" is not C08
            return None
        if len(digits) < 3 and dotted:
            return f"c{digits:0>2}0"
        return "c" + digits.zfill(3 if three else 2)

    return [code(text) for text in texts]


def parse_site_list(sites: str) -> list[tuple[str, str]]:
    """A typed list such as "C22.1, C24, C00-C14" as (first, last) codes."""
    ranges = []
    for item in re.split(r"[,;/+&]|\b(?:and|or)\b|และ|หรือ|(?<=\d) (?=[a-z]?\d)", tidy(sites)):
        ends = _codes([end.strip() for end in item.split("-", 1)], typed=True)
        if ends[0] and ends[-1] and ends[0][: len(ends[-1])] <= ends[-1]:
            ranges.append((ends[0], ends[-1]))
        elif item.strip():
            raise InputError(
                tr("'{item}' is not a site code. List sites like C22.1, C24 or C00-C14.", item=item)
            )
    return ranges


def match_sites(column: Column, ranges: list[tuple[str, str]]) -> np.ndarray:
    """For each row: WANTED, OTHER, VAGUE (C24 where only some of C24 is wanted) or ABSENT."""
    codes = _codes(column.texts)
    column.refuse(
        [code is None and text not in MISSING for code, text in zip(codes, column.texts)],
        tr("It is not one site code. Write it like C22.1, or leave the cell empty."),
    )

    def wanted(code: str) -> bool:
        return any(first <= code and code[: len(last)] <= last for first, last in ranges)

    def verdict(code: str | None) -> int:
        if code is None or code.startswith("c99"):  # no such site exists; it stands for unknown
            return ABSENT
        subsites = [wanted(f"{code}{digit}") for digit in range(10)]
        if all(subsites):
            return WANTED
        return VAGUE if any(subsites) else OTHER

    return column.rows([verdict(code) for code in codes], np.int8)
