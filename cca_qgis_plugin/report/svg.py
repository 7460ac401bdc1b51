"""A small chart in SVG. The browser draws its text, so every script renders and prints sharply."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

Range = tuple[float, float]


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


def round_step(length: float) -> float:
    """The largest 1, 2 or 5 times a power of ten that is at most `length`."""
    power = 10 ** np.floor(np.log10(length))
    return float(power * max(n for n in (1, 2, 5) if n * power <= length * 1.0001))


def _ticks(low: float, high: float) -> np.ndarray:
    step = round_step((high - low) / 2.5)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0


class Chart:
    def __init__(
        self,
        title: str,
        x: Range,
        y: Range,
        left: float = 44,
        width: float = 280,
        height: float = 240,
    ) -> None:
        self._title, self._x, self._y, self._size = title, x, y, (width, height)
        self._left, self._right, self._top, self._bottom = (
            left,
            width - 10,
            22 if title else 8,
            height - 36,
        )
        self._parts = (
            [element("text", title, x=(left + self._right) / 2, y=13, class_="title")]
            if title
            else []
        )

    @classmethod
    def of_rows(cls, title: str, x: Range, names: Sequence[str]) -> Chart:
        """A row for each name, from the top down."""
        chart = cls(title, x, (len(names) - 0.5, -0.5), 190, 430, 58 + 21 * len(names))
        for at, name in zip(chart._py(np.arange(len(names))), names):
            short = name if len(name) <= 34 else name[:33] + "…"
            chart._parts.append(element("text", short, x=184, y=at + 4, class_="end"))
        return chart

    def _px(self, x: np.ndarray) -> np.ndarray:
        return np.interp(x, self._x, (self._left, self._right))

    def _py(self, y: np.ndarray) -> np.ndarray:
        share = (np.asarray(y, float) - self._y[0]) / (self._y[1] - self._y[0])
        return self._bottom + share * (self._top - self._bottom)

    def _points(self, x: np.ndarray, y: np.ndarray) -> list[str]:
        points = np.column_stack([self._px(x), self._py(y)])
        return [f"{a:.1f} {b:.1f}" for a, b in points[np.isfinite(points).all(axis=1)].tolist()]

    def x_axis(self, label: str) -> None:
        for value in _ticks(*self._x):
            at = float(self._px(value))
            self._parts.append(
                element("path", d=f"M{at:.1f} {self._top}V{self._bottom}", class_="grid")
            )
            self._parts.append(element("text", f"{value:,.8g}", x=at, y=self._bottom + 14))
        self._parts.append(
            element("text", label, x=(self._left + self._right) / 2, y=self._bottom + 30)
        )

    def y_axis(self, label: str) -> None:
        for value in _ticks(*self._y):
            at = float(self._py(value))
            self._parts.append(
                element("path", d=f"M{self._left} {at:.1f}H{self._right}", class_="grid")
            )
            self._parts.append(
                element("text", f"{value:.8g}", x=self._left - 4, y=at + 4, class_="end")
            )
        self._parts.append(
            element(
                "text",
                label,
                transform=f"translate(11 {(self._top + self._bottom) / 2}) rotate(-90)",
            )
        )

    def line(
        self,
        x: Sequence[float] | np.ndarray,
        y: Sequence[float] | np.ndarray,
        colour: str = "#222",
        width: float = 1.5,
        dashed: bool = False,
    ) -> None:
        points = self._points(np.asarray(x, float), np.asarray(y, float))
        if len(points) > 1:
            dashes = "4 3" if dashed else "none"
            self._parts.append(
                element(
                    "path",
                    d="M" + "L".join(points),
                    stroke=colour,
                    stroke_width=width,
                    stroke_dasharray=dashes,
                    fill="none",
                )
            )

    def upright(self, x: float, dashed: bool = True) -> None:
        self.line([x, x], self._y, "#666", 1, dashed)

    def dots(
        self, x: np.ndarray, y: np.ndarray, colour: str, size: float = 7, opacity: float = 1
    ) -> None:
        """Round caps on strokes of no length: thousands of dots in one element."""
        path = "".join(f"M{point}h0" for point in self._points(x, y))
        self._parts.append(
            element(
                "path",
                d=path,
                stroke=colour,
                stroke_width=size,
                stroke_linecap="round",
                opacity=opacity,
            )
        )

    def interval(self, row: float, value: float, low: float, high: float, colour: str) -> None:
        self.line([low, high], [row, row], colour, 2)
        self.dots(np.array([value]), np.array([row]), colour)

    def svg(self) -> Markup:
        return picture(*self._size, self._title, self._parts)
