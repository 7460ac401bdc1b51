"""Class breaks, shared by the map layers and the report."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..core.i18n import tr
from .colours import DIVERGING, SEQUENTIAL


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


def _rounded(values: np.ndarray, spread: float) -> np.ndarray:
    return np.round(values, int(1 - np.floor(np.log10(spread))))


def sequential_classes(values: np.ndarray) -> list[ValueClass]:
    """Rounded quantiles, with a narrow top class so that the highest rates stand out."""
    values = values[np.isfinite(values)]
    if not len(values):
        return []
    low, high = values.min(), values.max()
    inner = np.quantile(values, [0.2, 0.4, 0.6, 0.8, 0.95])
    # Breaks in the third digit would draw noise, which for a rare disease is single cases.
    inner = np.unique(_rounded(inner, max(np.ptp(inner) / 2, abs(inner[0])) or abs(high) or 1))
    # A digit fewer, where that moves no break by more than a quarter of the narrowest class.
    coarser = _rounded(inner, 10 * (np.ptp(inner) / 2 or abs(high) or 1))
    if len(inner) > 1 and np.abs(coarser - inner).max() <= np.diff(inner, prepend=0).min() / 4:
        inner = coarser
    inner = inner[(inner >= low) & (inner < high)]
    colours = np.linspace(0, len(SEQUENTIAL) - 1, len(inner) + 1).round().astype(int)
    edges = [low, *inner, high]
    return [
        ValueClass(float(a), float(b), SEQUENTIAL[colour], label)
        for a, b, colour, label in zip(edges, edges[1:], colours, _labels(inner, high))
    ]


def _labels(breaks: np.ndarray, only: float) -> list[str]:
    """At one precision. The outer classes are open, and so name no district's own value."""
    if not len(breaks):
        return [number(only)]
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
    a, b, c = _rounded(np.array(spread / 2), spread) * np.array([1, 2, 4])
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
