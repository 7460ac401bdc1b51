"""Charts as data: marks on two axes. The dialog and the report each know how to draw them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Union

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .colours import FAINT, INK

Range = tuple[float, float]


class Line(NamedTuple):
    x: ArrayLike
    y: ArrayLike
    colour: str = INK
    width: float = 1.5
    dashed: bool = False


class Dots(NamedTuple):
    x: ArrayLike
    y: ArrayLike
    colour: str
    hollow: bool = False
    districts: bool = False  # one dot for each district of the evaluation, in order


class Area(NamedTuple):
    """A filled outline."""

    x: ArrayLike
    y: ArrayLike
    colour: str
    opacity: float = 1


class Note(NamedTuple):
    """Text at the right edge of a chart."""

    y: float
    text: str


Mark = Union[Line, Dots, Area, Note]


class Axis(NamedTuple):
    label: str
    limits: Range
    names: Sequence[str] = ()  # of the places 0, 1, 2 and on, in place of numbers

    @classmethod
    def over(cls, label: str, *values: ArrayLike) -> Axis:
        """An axis with room for all of `values`."""
        known = np.concatenate([np.asarray(part, float).ravel() for part in values])
        known = known[np.isfinite(known)]
        if not len(known):
            return cls(label, (0.0, 1.0))
        margin = 0.05 * (np.ptp(known) or abs(known[0]) or 1)
        return cls(label, (float(known.min() - margin), float(known.max() + margin)))

    @classmethod
    def of_rows(cls, names: Sequence[str]) -> Axis:
        return cls("", (len(names) - 0.4, -0.6), names)


class Chart(NamedTuple):
    title: str
    x: Axis
    y: Axis
    marks: list[Mark]


@dataclass(frozen=True)
class Figure:
    charts: list[Chart]
    columns: int
    caption: str
    table: pd.DataFrame  # the numbers behind it
    legend: dict[str, str] = field(default_factory=dict)  # the colour of each name


def upright(x: float, along: Axis, dashed: bool = True) -> Line:
    return Line([x, x], along.limits, FAINT, 1, dashed)


def interval(row: float, value: float, low: float, high: float, colour: str) -> list[Mark]:
    return [Line([low, high], [row, row], colour, 2), Dots([value], [row], colour)]


def round_step(length: float) -> float:
    """The largest 1, 2 or 5 times a power of ten that is at most `length`."""
    power = 10 ** np.floor(np.log10(length))
    return float(power * max(n for n in (1, 2, 5) if n * power <= length * 1.0001))
