"""Numbers held as text. The decimal mark is decided once for each column."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from ..i18n import tr
from .table import MISSING, Column, Table, find_name

_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}(\D|$))")
_FORMS = {
    decimal: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}(\{group}\d{{2}})*(\{group}\d{{3}})+)(\{decimal}\d*)?"
        rf"|\{decimal}\d+)(e[+-]?\d+)?"
    )
    for decimal, group in (".,", ",.")
}


def read_numbers(
    table: Table, name: str, large: bool = False, words: Mapping[str, float] | None = None
) -> np.ndarray:
    """The numbers in a column, with NaN where there is none."""
    cells = table.frame[name]
    if cells.dtype.kind in "fiub":
        values = cells.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)
    column = table.column(name)
    return column.rows(parse_numbers(column, large, words))


def parse_numbers(
    column: Column, large: bool = False, words: Mapping[str, float] | None = None, problem: str = ""
) -> np.ndarray:
    """One number for each distinct value.

    `large` marks quantities that run into thousands, such as people. `words` gives the value of
    cells such as T for a trace of rain. `problem` is what to say of a cell that is no number.
    """
    known = {**dict.fromkeys(MISSING, np.nan), **(words or {})}
    numbers = np.full(len(column.values), np.nan)
    written = {}
    for place, (value, text) in enumerate(zip(column.values, column.texts)):
        if text in known:
            numbers[place] = known[text]
        elif isinstance(value, (int, float, np.number)):
            numbers[place] = value
        else:
            written[place] = _SPACED_THOUSANDS.sub("", text)
    problem = problem or tr("It is not a number. Correct it, or leave the cell empty.")
    decimal = _decimal_mark(column, written, large, problem)
    to_python = str.maketrans(decimal, ".", "," if decimal == "." else ".")
    numbers[list(written)] = [float(text.translate(to_python)) for text in written.values()]
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _decimal_mark(column: Column, written: dict[int, str], large: bool, problem: str) -> str:
    fails = {
        mark: [place for place, text in written.items() if not form.fullmatch(text)]
        for mark, form in _FORMS.items()
    }
    if fails["."] and fails[","]:
        neither = np.isin(np.arange(len(column.values)), list({*fails["."]} & {*fails[","]}))
        column.refuse(neither, problem)
        raise column.error(
            min(fails.values(), key=len)[0],
            tr("It has another decimal mark than the rest of the column. Use one mark throughout."),
        )
    if fails["."] or fails[","]:
        return "," if fails["."] else "."
    return _mark_before_three_digits(column, written, large)


def _mark_before_three_digits(column: Column, written: dict[int, str], large: bool) -> str:
    """Decide a column in which every mark could be decimal or thousands, as in 1,245."""
    marked = {place: text for place, text in written.items() if "." in text or "," in text}
    if not marked:
        return "."
    place, text = next(iter(marked.items()))
    mark, other = ".," if "." in text else ",."
    if "e" in text:  # no one groups thousands before an exponent
        return mark
    plain = [abs(float(text)) for at, text in written.items() if at not in marked]
    if max(plain, default=0) >= 1000 and not large:
        return mark  # thousands are written without a mark here
    hundreds = max(plain, default=0) >= 100
    if mark == "," and (large or hundreds):
        return other
    # No number format gives both 820 and 1.500 unless the mark groups thousands.
    if hundreds and any(text.endswith("0") for text in marked.values()):
        return other
    if mark == "." and not large and not hundreds:
        return mark
    if mark == "." and all(abs(float(text)) >= 100 for text in marked.values()) and not large:
        return mark
    raise column.error(
        place,
        tr(
            "It could hold a decimal mark or a thousands separator. Save the column without "
            "thousands separators, or with another number of decimals."
        ),
    )


def numbers_if_any(table: Table, name: str) -> np.ndarray:
    """All NaN where the table has no column of that name, in any letter case."""
    names = list(table.frame)
    place = find_name(name, names)
    return np.full(len(table), np.nan) if place is None else read_numbers(table, names[place])


def read_amounts(table: Table, name: str) -> np.ndarray:
    """Cases or people, which may be unknown but not negative."""
    amounts = read_numbers(table, name)
    if (amounts < 0).any():
        raise table.column(name).row_error(amounts < 0, tr("It is negative. Correct the count."))
    return amounts


def read_counts(table: Table, name: str) -> np.ndarray:
    """Counts of people or cases. Statistical tables print a dash for none."""
    column = table.column(name)
    problem = tr("It is not a count. Enter the number, or 0 for none.")
    counts = parse_numbers(column, large=True, words={"-": 0}, problem=problem)
    column.refuse(counts < 0, tr("It is negative. Correct the count."))
    column.refuse(np.isnan(counts), problem)
    return column.rows(counts)
