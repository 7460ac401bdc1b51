"""pyqtgraph plots in the application's theme, and a scatter plot that is linked to the map."""

from __future__ import annotations

import html
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QPointF, Qt  # before pyqtgraph, so that it picks QGIS's Qt
from qgis.PyQt.QtGui import QColor, QCursor, QPalette
from qgis.PyQt.QtWidgets import QApplication, QLabel, QToolTip

import pyqtgraph as pg  # isort: skip

from ..core.classes import SELECTED, number
from ..core.i18n import tr
from .map_link import MapLink

_PICK_PIXELS = 8


def ink(alpha: int = 255) -> QColor:
    colour = QApplication.palette().color(QPalette.ColorRole.Text)
    colour.setAlpha(alpha)
    return colour


def paper() -> QColor:
    return QApplication.palette().color(QPalette.ColorRole.Base)


def stroke(colour: QColor | str, width: float = 1, **style: Any) -> Any:
    """pyqtgraph counts a pen's width in device pixels, which are small on a dense screen."""
    return pg.mkPen(colour, width=width * QApplication.instance().devicePixelRatio(), **style)


def dashed() -> Any:
    return stroke(ink(150), style=Qt.PenStyle.DashLine)


def rich_label(markup: str = "") -> QLabel:
    """Callers escape what users typed."""
    label = QLabel(markup)
    label.setTextFormat(Qt.TextFormat.RichText)
    label.setWordWrap(True)
    return label


def legend(colours: dict[str, str]) -> str:
    return " &nbsp; ".join(
        f"<span style='color:{colour}'>●</span>&nbsp;{html.escape(name).replace(' ', '&nbsp;')}"
        for name, colour in colours.items()
    )


class Canvas(pg.GraphicsLayoutWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setBackground(paper())

    def add_plot(
        self, place: int, columns: int, title: str, x: str, y: str, view: pg.ViewBox | None = None
    ) -> pg.PlotItem:
        plot = self.addPlot(*divmod(place, columns), viewBox=view, enableMenu=False)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        self.ci.layout.setColumnStretchFactor(place % columns, 1)
        if title:
            plot.setTitle(html.escape(title), color=ink(), size="10pt")
            plot.titleLabel.setMinimumWidth(0)  # or a long title would push the plot off the canvas
        for side, text in (("bottom", x), ("left", y)):
            axis = plot.getAxis(side)
            axis.setPen(ink(110))
            axis.setTextPen(ink())
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1, maxTextLevel=0)
            if text:
                axis.setLabel(html.escape(text), color=ink().name())
        return plot


def name_rows(plot: pg.PlotItem, names: Sequence[str]) -> None:
    """One row for each name, from the top down. Tick labels are drawn as plain text."""
    plot.invertY(True)
    plot.setYRange(-0.6, len(names) - 0.4, padding=0)
    plot.getAxis("left").setTicks([list(enumerate(names))])


def add_interval(plot: pg.PlotItem, row: int, values: Sequence[float], colour: str) -> None:
    """`values` are an estimate and its two limits."""
    value, *limits = values
    plot.plot(limits, [row, row], pen=stroke(colour, width=2))
    plot.plot(
        [value], [row], pen=None, symbol="o", symbolSize=8, symbolBrush=colour, symbolPen=None
    )


class _Dots(pg.ScatterPlotItem):
    def mouseClickEvent(self, event: Any) -> None:
        event.ignore()  # so that the click reaches the view


class LinkedView(pg.ViewBox):
    """Hovering names a district; a click or a dragged box selects, and Shift or Ctrl adds."""

    def __init__(self, link: MapLink, names: np.ndarray, x: np.ndarray, y: np.ndarray) -> None:
        super().__init__(enableMenu=False)
        self._link, self._names, self.points = link, names, np.column_stack([x, y])
        self._shown = np.isfinite(self.points).all(axis=1)
        self.highlight = _Dots(size=10, brush=pg.mkBrush(SELECTED), pen=stroke("k"))
        self.highlight.setZValue(10)
        self.addItem(self.highlight, ignoreBounds=True)
        self.setAcceptHoverEvents(True)

    def draw(self, colours: np.ndarray) -> None:
        crowded = self._shown.sum() > 2000
        # In a crowd, regions are drawn in turns, so that the last does not bury the others.
        turn = np.arange(len(colours)) % (6 if crowded else 1)
        for each, name in itertools.product(np.unique(turn), np.unique(colours[self._shown])):
            colour = QColor(name)
            colour.setAlpha(170)
            x, y = self.points[self._shown & (colours == name) & (turn == each)].T
            self.addItem(_Dots(x, y, size=4 if crowded else 6, brush=colour, pen=None))
        self.light_up()

    def light_up(self) -> None:
        self.highlight.setData(*self.points[self._shown & self._link.selected].T)

    def row_at(self, position: QPointF) -> int | None:
        """The district under a point of the scene."""
        at = self.mapSceneToView(position)
        pixels = np.hypot(*((self.points - (at.x(), at.y())) / self.viewPixelSize()).T)
        return int(np.nanargmin(pixels)) if (pixels <= _PICK_PIXELS).any() else None

    def hoverEvent(self, event: Any) -> None:
        row = None if event.isExit() else self.row_at(event.scenePos())
        if row is None:
            QToolTip.hideText()
            return
        x, y = map(number, self.points[row])
        place = html.escape(tr("across {x}, up {y}", x=x, y=y))
        QToolTip.showText(QCursor.pos(), f"<b>{html.escape(str(self._names[row]))}</b><br>{place}")

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        self._select(np.arange(len(self.points)) == self.row_at(event.scenePos()), event)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if not event.isFinish():
            self.updateScaleBox(event.buttonDownPos(), event.pos())
            return
        self.rbScaleBox.hide()
        corners = [self.mapSceneToView(p) for p in (event.buttonDownScenePos(), event.scenePos())]
        low, high = np.sort([(corner.x(), corner.y()) for corner in corners], axis=0)
        self._select(((self.points >= low) & (self.points <= high)).all(axis=1), event)

    def _select(self, rows: np.ndarray, event: Any) -> None:
        keys = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
        self._link.select(rows, add=bool(event.modifiers() & keys))
