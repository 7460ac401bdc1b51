"""Class breaks, shared by the map layers and the report."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..core.arrays import on_grid
from ..core.i18n import tr
from .colours import DIVERGING, SEQUENTIAL

_LADDER = (1, 1.5, 2, 3, 5, 7)
_MOST_LIFT = 1.3  # of a smoothed rate, by one case
_LEAST_HEAP = 0.05  # of the districts


class ValueClass(NamedTuple):
    low: float
    high: float  # inclusive
    colour: str
    label: str


def number(value: float) -> str:
    """Three significant digits, without an exponent."""
    if not np.isfinite(value):
        return "–"
    text = np.format_float_positional(value + 0.0, 3, unique=False, fractional=False, trim="-")
    return f"{value:,.0f}" if abs(value) >= 1000 else text


def _round_breaks(quantiles: np.ndarray, high: float) -> np.ndarray:
    spread = np.ptp(quantiles) / 2
    breaks = np.unique(on_grid(quantiles, max(spread, abs(quantiles[0])) or abs(high) or 1))
    # A digit fewer, where that moves no break by more than a quarter of the narrowest class.
    coarser = on_grid(breaks, 10 * (np.ptp(breaks) / 2 or abs(high) or 1))
    if len(breaks) > 1 and np.abs(coarser - breaks).max() <= np.diff(breaks, prepend=0).min() / 4:
        return coarser
    return breaks


def _wide_breaks(quantiles: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Smoothed rates of a rare disease heap up by region, and a case lifts its district a little.

    A break in a heap, or just over it, would draw where the patients live.
    """
    steps = np.round(np.outer(10.0 ** np.arange(-6, 6), _LADDER).ravel(), 8)
    just_under = [np.mean((step / _MOST_LIFT < rates) & (rates <= step)) for step in steps]
    steps = steps[np.less(just_under, _LEAST_HEAP)]
    return np.unique([steps[np.abs(np.log(steps / q)).argmin()] for q in quantiles if q > 0])


def sequential_classes(values: np.ndarray, cases: np.ndarray | None = None) -> list[ValueClass]:
    """Rounded quantiles, with a narrow top class so that the highest rates stand out.

    `cases` are those that smoothed `values` were made from.
    """
    values = values[np.isfinite(values)]
    if not len(values):
        return []
    low, high = values.min(), values.max()
    inner = np.quantile(values, [0.2, 0.4, 0.6, 0.8, 0.95])
    if cases is not None and np.nansum(cases) < np.isfinite(cases).sum():  # under one a district
        inner = _wide_breaks(inner, values)
    else:
        inner = _round_breaks(inner, high)
    inner = inner[(inner >= low) & (inner < high)]
    colours = np.linspace(0, len(SEQUENTIAL) - 1, len(inner) + 1).round().astype(int)
    edges = [low, *inner, high]
    return [
        ValueClass(float(a), float(b), SEQUENTIAL[colour], label)
        for a, b, colour, label in zip(edges, edges[1:], colours, _labels(inner, values))
    ]


def _labels(breaks: np.ndarray, values: np.ndarray) -> list[str]:
    """At one precision. The outer classes are open, and so name no district's own value."""
    if not len(breaks):
        middle = number(np.median(values))
        return [tr("About {value}", value=middle) if np.ptp(values) else middle]
    decimals = max(len(np.format_float_positional(b).partition(".")[2]) for b in breaks)
    names = [f"{value:,.{decimals}f}" for value in breaks]
    return [
        tr("Up to {value}", value=names[0]),
        *(f"{low} – {high}" for low, high in zip(names, names[1:])),
        tr("Over {value}", value=names[-1]),
    ]


def diverging_classes(residuals: np.ndarray) -> list[ValueClass]:
    """Seven classes, symmetric about zero, about one standard deviation wide."""
    residuals = residuals[np.isfinite(residuals)]
    spread = float(np.sqrt(np.mean(residuals**2))) if residuals.any() else 1.0
    a, b, c = on_grid(np.array(spread / 2), spread) * np.array([1, 2, 4])
    outer = max(np.abs(residuals).max(initial=0), 2 * c)
    edges = [-outer, -c, -b, -a, a, b, c, outer]
    more = [f"{a:g} – {b:g}", f"{b:g} – {c:g}", f"> {c:g}"]
    labels = [
        *(tr("{amount} less than predicted", amount=amount) for amount in reversed(more)),
        tr("Within {value:g} of predicted", value=a),
        *(tr("{amount} more than predicted", amount=amount) for amount in more),
    ]
    return [
        ValueClass(float(low), float(high), *rest)
        for low, high, *rest in zip(edges, edges[1:], DIVERGING, labels)
    ]
