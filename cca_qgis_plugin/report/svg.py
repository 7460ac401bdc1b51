"""Charts in SVG. The browser draws their text, so every script renders and prints sharply."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from ..figures.charts import Area, Axis, Chart, Dots, Line, Mark, round_step

_INK = "#222"


def element(name: str, content: str | None = None, **attributes: object) -> Markup:
    """Attributes and plain-text content are escaped. `_` in an attribute's name stands for `-`."""
    pairs = Markup("").join(
        Markup(' {}="{}"').format(
            key.strip("_").replace("_", "-"), round(value, 1) if isinstance(value, float) else value
        )
        for key, value in attributes.items()
    )
    if content is None:
        return Markup("<{}{}/>").format(name, pairs)
    return Markup("<{0}{1}>{2}</{0}>").format(name, pairs, content)


def picture(width: float, height: float, label: str, parts: Sequence[Markup]) -> Markup:
    return element(
        "svg",
        Markup("").join(parts),
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        role="img",
        aria_label=label,
    )


def _ticks(axis: Axis) -> list[tuple[float, str]]:
    if axis.names:
        return [(row, n if len(n) <= 34 else n[:33] + "…") for row, n in enumerate(axis.names)]
    low, high = axis.limits
    step = round_step((high - low) / 2.5)
    values = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
    return [(value, f"{value:.8g}") for value in values]


class _Frame:
    """Where a chart's values lie in its picture."""

    def __init__(self, chart: Chart, columns: int) -> None:
        self.width = 860 / columns
        self.height = 58 + 21 * len(chart.y.names) if chart.y.names else 220
        self.left = 190 if chart.y.names else 44
        self.right = self.width - 10
        self.top = 22 if chart.title else 8
        self.bottom = self.height - 36
        self._chart = chart

    def x(self, values: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(values, float), self._chart.x.limits, (self.left, self.right))

    def y(self, values: ArrayLike) -> np.ndarray:
        low, high = self._chart.y.limits
        share = (np.asarray(values, float) - low) / (high - low)
        return self.bottom + np.clip(share, 0, 1) * (self.top - self.bottom)

    def points(self, mark: Line | Dots | Area) -> list[str]:
        points = np.column_stack([self.x(mark.x), self.y(mark.y)])
        points = points[np.isfinite(points).all(axis=1)]
        return [f"{a:.1f} {b:.1f}" for a, b in points.tolist()]


def _axes(chart: Chart, frame: _Frame) -> Iterator[Markup]:
    middle = (frame.left + frame.right) / 2
    yield element("text", chart.title, x=frame.width / 2, y=13, class_="title")
    for value, text in _ticks(chart.x):
        at = float(frame.x(value))
        yield element("path", d=f"M{at:.1f} {frame.top}V{frame.bottom}", class_="grid")
        yield element("text", text, x=at, y=frame.bottom + 14)
    for value, text in _ticks(chart.y):
        at = float(frame.y(value))
        yield element("path", d=f"M{frame.left} {at:.1f}H{frame.right:.0f}", class_="grid")
        yield element("text", text, x=frame.left - 4, y=at + 4, class_="end")
    yield element("text", chart.x.label, x=middle, y=frame.bottom + 30)
    turned = f"translate(11 {(frame.top + frame.bottom) / 2}) rotate(-90)"
    yield element("text", chart.y.label, transform=turned)


def _dots(dots: Dots, points: list[str]) -> Markup:
    """Round caps on strokes of no length: thousands of dots in one element."""
    size = (4 if np.size(dots.x) < 2000 else 2) if dots.districts else 7
    shared = {"d": "".join(f"M{point}h0" for point in points), "stroke_linecap": "round"}
    opacity = 0.6 if dots.districts else 1
    drawn = element(
        "path", stroke=dots.colour or _INK, stroke_width=size, opacity=opacity, **shared
    )
    return drawn + element("path", stroke="#fff", stroke_width=5, **shared) * dots.hollow


def _mark(mark: Mark, frame: _Frame) -> Markup:
    if not isinstance(mark, (Line, Dots, Area)):
        return element("text", mark.text, x=frame.right, y=float(frame.y(mark.y)) + 4, class_="end")
    points = frame.points(mark)
    if isinstance(mark, Dots):
        return _dots(mark, points)
    path, colour = "M" + "L".join(points) if points else "", mark.colour or _INK
    if isinstance(mark, Area):
        return element("path", d=path, fill=colour, fill_opacity=str(mark.opacity))
    dashes = "4 3" if mark.dashed else "none"
    return element(
        "path", d=path, stroke=colour, stroke_width=mark.width, stroke_dasharray=dashes, fill="none"
    )


def draw_chart(chart: Chart, columns: int) -> Markup:
    """A chart whose text has the page's size when `columns` of them stand side by side."""
    frame = _Frame(chart, columns)
    parts = [*_axes(chart, frame), *(_mark(mark, frame) for mark in chart.marks)]
    return picture(frame.width, frame.height, chart.title or chart.x.label, parts)
