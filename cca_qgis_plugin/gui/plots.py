"""Charts drawn by pyqtgraph, in the application's theme."""

from __future__ import annotations

import html
from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QPointF, Qt, pyqtSlot  # before pyqtgraph, so that it picks QGIS's Qt
from qgis.PyQt.QtGui import QColor, QCursor, QPalette
from qgis.PyQt.QtWidgets import QApplication, QToolTip

import pyqtgraph as pg  # isort: skip

from ..figures.charts import Area, Chart, Dots, Figure, Line, Mark
from ..figures.class_breaks import number
from ..figures.colours import SELECTED
from .map_link import MapLink

_PICK_PIXELS = 8


def ink(alpha: int = 255) -> QColor:
    colour = QApplication.palette().color(QPalette.ColorRole.Text)
    colour.setAlpha(alpha)
    return colour


def _colour(name: str, opacity: float = 1) -> QColor:
    colour = QColor(name) if name else ink()
    colour.setAlphaF(opacity)
    return colour


def _stroke(colour: QColor | str, width: float = 1, dashed: bool = False) -> Any:
    """pyqtgraph counts a pen's width in device pixels, which are small on a dense screen."""
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return pg.mkPen(colour, width=width * QApplication.instance().devicePixelRatio(), style=style)


class Canvas(pg.GraphicsLayoutWidget):
    """One figure, for good: under QGIS, pyqtgraph raises an error for each item that it removes."""

    def __init__(self, figure: Figure, link: MapLink | None) -> None:
        super().__init__()
        self.setBackground(QApplication.palette().color(QPalette.ColorRole.Base))
        self.views: list[LinkedView] = []
        if link:
            link.changed.connect(self.light_up)
        for position, chart in enumerate(figure.charts):
            row, column = divmod(position, figure.columns)
            linked = [m for m in chart.marks if isinstance(m, Dots) and m.districts]
            views = [LinkedView(link, chart, dots) for dots in linked if link]
            plot = self.addPlot(row, column, viewBox=views[0] if views else None, enableMenu=False)
            self.ci.layout.setColumnStretchFactor(column, 1)
            self.views += views
            _lay_out(plot, chart)
            for mark in chart.marks:
                plot.addItem(_item(mark, chart))

    @pyqtSlot()
    def light_up(self) -> None:
        for view in self.views:
            view.light_up()


def _lay_out(plot: pg.PlotItem, chart: Chart) -> None:
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    if chart.title:
        plot.setTitle(html.escape(chart.title), color=ink(), size="11pt", bold=True)
        plot.titleLabel.setMinimumWidth(1)  # or a long title would push the plot off the canvas
        plot.layout.removeItem(plot.titleLabel)
        plot.layout.addItem(plot.titleLabel, 0, 0, 1, 3)  # over the axis's names too
    for side, described in (("bottom", chart.x), ("left", chart.y)):
        axis = plot.getAxis(side)
        axis.setPen(ink(110))
        axis.setTextPen(ink())
        axis.enableAutoSIPrefix(False)
        axis.setStyle(maxTickLevel=1, maxTextLevel=0)
        if described.label:
            axis.setLabel(html.escape(described.label), color=ink().name())
        if described.names:  # drawn as plain text
            axis.setTicks([list(enumerate(described.names))])
    plot.invertY(bool(chart.y.names))
    plot.setRange(xRange=chart.x.limits, yRange=sorted(chart.y.limits), padding=0)


def _item(mark: Mark, chart: Chart) -> pg.GraphicsObject:
    if not isinstance(mark, (Line, Dots, Area)):
        text = pg.TextItem(mark.text, ink(), anchor=(1, 0.5))
        text.setPos(chart.x.limits[1], mark.y)
        return text
    points = np.array([mark.x, mark.y], float)
    x, y = points[:, np.isfinite(points).all(axis=0)]
    if isinstance(mark, Line):
        pen = _stroke(_colour(mark.colour), mark.width, mark.dashed)
        return pg.PlotCurveItem(x, y, pen=pen, antialias=True)
    if isinstance(mark, Area):
        brush = _colour(mark.colour, mark.opacity)
        return pg.PlotCurveItem(x, y, pen=None, brush=brush, fillLevel="enclosed")
    if mark.hollow:
        return _Dots(x, y, size=8, brush=None, pen=_colour(mark.colour, 0.7))
    size, opacity = (4 if len(x) > 2000 else 6, 0.6) if mark.districts else (8, 1)
    return _Dots(x, y, size=size, brush=_colour(mark.colour, opacity), pen=None)


class _Dots(pg.ScatterPlotItem):
    def mouseClickEvent(self, event: Any) -> None:
        event.ignore()  # so that the click reaches the view


class LinkedView(pg.ViewBox):
    """Hovering names a district; a click or a dragged box selects, and Shift or Ctrl adds."""

    def __init__(self, link: MapLink, chart: Chart, dots: Dots) -> None:
        super().__init__(enableMenu=False)
        self._link, self._chart = link, chart
        self.points = np.column_stack([dots.x, dots.y])
        self._shown = np.isfinite(self.points).all(axis=1)
        self.highlight = _Dots(size=10, brush=pg.mkBrush(SELECTED), pen=_stroke("k"))
        self.highlight.setZValue(10)
        self.addItem(self.highlight, ignoreBounds=True)
        self.setAcceptHoverEvents(True)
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
        axes = zip((self._chart.x, self._chart.y), self.points[row])
        lines = [html.escape(f"{axis.label}: {number(value)}") for axis, value in axes]
        name = html.escape(str(self._link.names[row]))
        QToolTip.showText(QCursor.pos(), "<br>".join([f"<b>{name}</b>", *lines]))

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
