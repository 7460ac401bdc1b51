"""Find a column that the analyst did not choose, by its usual names and its content."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import Phrase, tr
from .table import MISSING, Column, Table, tidy

Test = Callable[[Column], bool]

_SAMPLE_ROWS = 200
_SAMPLE_VALUES = 9


class Usual(NamedTuple):
    """What one kind of column is usually like."""

    choice: str  # what an error is `about`
    label: Phrase
    names: str  # a pattern for the whole name, in lower case and without spaces or punctuation
    fits: Test  # whether a column of such a name has the content
    read: Callable[[Column], ArrayLike]  # two columns that read alike are as good as one
    unmistakable: Test | None = None  # content that settles it under any name


def mostly(parse: Callable[[Column], object]) -> Test:
    """A test that most values parse. One bad cell then gets its error, and hides no column."""

    def parses(column: Column, place: int) -> bool:
        try:
            one = replace(column, values=[column.values[place]], index=np.zeros(1, int))
            return parse(one) is not False
        except InputError:
            return False

    def fits(column: Column) -> bool:
        places = _spread(column.index, _SAMPLE_ROWS)
        filled = np.array([p for p in places if tidy(column.values[p]) not in MISSING], int)
        tried = [parses(column, place) for place in _spread(filled, _SAMPLE_VALUES)]
        return sum(tried) > len(tried) / 2

    return fits


def named_like(table: Table, usual: Usual, taken: Collection[str]) -> list[str]:
    """The columns with one of the usual names, but for those `taken`."""
    plain = {name: re.sub(r"[\s_.,:()/-]", "", tidy(name)) for name in table.frame}
    return [name for name in plain if name not in taken and re.fullmatch(usual.names, plain[name])]


def recognise(table: Table, usual: Usual, taken: Collection[str], feedback: Feedback) -> str:
    """The name of the column, which is logged; empty if none fits. Raises if two fit and differ."""
    found = [name for name in named_like(table, usual, taken) if usual.fits(table.column(name))]
    if not found and usual.unmistakable:
        some = sample_of(table)
        free = [name for name in table.frame if name not in taken]
        found = [name for name in free if usual.unmistakable(some.column(name))]
    if not found:
        return ""
    facts = {"table": table.name, "label": usual.label}
    if not all(_read_alike(table, usual, found[0], other) for other in found[1:]):
        message = tr(
            "'{table}': several columns could give the {label} ({names}). Choose one.",
            names=", ".join(f"'{name}'" for name in found),
            **facts,
        )
        raise InputError(message, about=[usual.choice])
    feedback.info(tr("'{table}': column '{name}' is taken as the {label}.", name=found[0], **facts))
    return found[0]


def sample_of(table: Table) -> Table:
    """A few rows from all through the table."""
    return replace(table, frame=table.frame.iloc[_spread(np.arange(len(table)), _SAMPLE_ROWS)])


def _read_alike(table: Table, usual: Usual, first: str, second: str) -> bool:
    try:
        one, other = (pd.Series(usual.read(table.column(name))) for name in (first, second))
    except InputError:
        return False
    return one.equals(other)


def _spread(items: np.ndarray, most: int) -> np.ndarray:
    return items[np.linspace(0, len(items) - 1, min(len(items), most)).astype(int)]
