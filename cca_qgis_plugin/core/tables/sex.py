"""Sex as registries code it."""

from __future__ import annotations

import re

import numpy as np

from ..i18n import tr
from .table import MISSING, TOTAL, Column, tidy

MALE, FEMALE, UNKNOWN, BOTH = range(4)

_SPELLINGS = {
    **dict.fromkeys("1 m male males man men ช ชาย เพศชาย ผู้ชาย".split(), MALE),
    **dict.fromkeys("2 f w female females woman women ญ หญิง เพศหญิง ผู้หญิง".split(), FEMALE),
    **dict.fromkeys([*MISSING, *"3 9 99 u x o other อื่นๆ".split()], UNKNOWN),
    **dict.fromkeys(["t", "b"], BOTH),
}
_IN_HEADER = re.compile(r"(?<![a-z])(females?|males?|women|men|f|m)(?![a-z])|(?:เพศ)?(ชาย|หญิง)")


def _plain(text: str) -> str:
    return re.sub(r"^0(?=\d)|(?<=\d)[.,]0+$|(?<=\w)\.$", "", text)


def _meaning(text: str, spellings: dict[str, int]) -> int:
    if TOTAL.fullmatch(text):
        return BOTH
    labelled = re.fullmatch(r"\d ?[ =:.-] ?(\D+)", text)  # "1 = male": the word decides
    return spellings.get(text, spellings.get(labelled.group(1), -1) if labelled else -1)


def parse_sex(column: Column, male: str = "", female: str = "") -> np.ndarray:
    """MALE, FEMALE, UNKNOWN or BOTH for each row. `male` and `female` name the codes in use."""
    spellings = _SPELLINGS
    if male or female:
        spellings = {text: sex for text, sex in spellings.items() if sex in (UNKNOWN, BOTH)}
        spellings |= {_plain(tidy(code)): sex for sex, code in enumerate((male, female)) if code}
    texts = [_plain(text) for text in column.texts]
    sexes = np.array([_meaning(text, spellings) for text in texts], np.int8)
    if male and female and "0" in texts and sexes[texts.index("0")] < 0:
        sexes[texts.index("0")] = UNKNOWN
    column.refuse(
        sexes < 0,
        tr(
            "It does not say which sex it means. Give the values for male and female under the "
            "advanced parameters, and leave the cell empty where sex is unknown."
        ),
    )
    return column.rows(sexes)


def split_header(header: str) -> tuple[int, str]:
    """The sex in a wide table's header such as male_0_4 (BOTH if none), and the rest of it."""
    text = tidy(header)
    found = _IN_HEADER.search(text)
    if not found:
        return BOTH, text
    rest = f"{text[: found.start()]} {text[found.end() :]}".strip(" _.:-/()")
    return _SPELLINGS[found.group(1) or found.group(2)], rest
