"""The items of a print layout. Lengths are in millimetres, and sizes of text in points."""

from __future__ import annotations

import re
from typing import TypeVar

from qgis.core import (
    Qgis,
    QgsFillSymbol,
    QgsLayout,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsLayoutItemShape,
    QgsLayoutUtils,
    QgsMapLayerStyle,
    QgsRenderContext,
    QgsTextFormat,
    QgsTextRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QMarginsF, QRectF, QSizeF
from qgis.PyQt.QtGui import QColor, QFont

from ...core.i18n import tr
from ...figures.charts import round_step
from .content import Frame

Item = TypeVar("Item", bound=QgsLayoutItem)

BLACK, GREY = "#1a1a1a", "#555555"
_BAR_HEIGHT = 5
_PADDING = QMarginsF(2, 2, 2, 1.5 + _BAR_HEIGHT)  # between a box and its districts


def literal(text: str) -> str:
    """Text in which QGIS will find no [% expression %] or $CURRENT_DATE to evaluate."""
    return re.sub(r"\[(?=%)|\$(?=CURRENT_DATE)", r"[% '\g<0>' %]", text)


def text_format(size: float, colour: str = BLACK, bold: bool = False) -> QgsTextFormat:
    style = QgsTextFormat()
    style.setFont(QFont())
    style.setSize(size)
    style.setColor(QColor(colour))
    style.setForcedBold(bold)
    style.setLineHeight(1.12)  # Thai stacks marks above and below its letters
    return style


def measuring_context(layout: QgsLayout) -> QgsRenderContext:
    """One in which text has the size that it is drawn at, not that of a whole number of pixels."""
    context = QgsLayoutUtils.createRenderContextForLayout(layout, None)
    context.setFlag(Qgis.RenderContextFlag.ApplyScalingWorkaroundForTextRendering)
    return context


def shrinking(points: float) -> list[float]:
    """Sizes of type to try in turn, until something fits."""
    return [points * 0.95**step for step in range(16)]


def place(item: Item, name: str, where: QRectF) -> Item:
    """`name` is what the layout's list of items shows."""
    item.setId(name)
    item.layout().addLayoutItem(item)
    item.attemptSetSceneRect(where)
    return item


def add_label(
    layout: QgsLayout, name: str, text: str, style: QgsTextFormat, room: QRectF
) -> QgsLayoutItemLabel:
    """At the top of `room` and as tall as it needs, in smaller type if it would not fit."""
    context = measuring_context(layout)
    dots, style = context.scaleFactor(), QgsTextFormat(style)
    for points in shrinking(style.size()):  # lines break only at spaces, of which Thai has few
        style.setSize(points)
        lines = [
            line
            for paragraph in text.split("\n")
            for line in QgsTextRenderer.wrappedText(context, paragraph, room.width() * dots, style)
        ]
        width = QgsTextRenderer.textWidth(context, style, lines) / dots
        height = QgsTextRenderer.textHeight(context, style, lines, Qgis.TextLayoutMode.Rectangle)
        if width <= room.width() and height / dots <= room.height():
            break
    label = QgsLayoutItemLabel(layout)
    label.setTextFormat(style)
    label.setText(literal(text))
    return place(label, name, QRectF(room.topLeft(), QSizeF(room.width(), height / dots + 1)))


def map_scale(frame: Frame, box: QRectF) -> float:
    """Millimetres of paper for a metre of ground, when the frame's districts fill `box`."""
    room = box.marginsRemoved(_PADDING)
    return max(min(room.width() / frame.extent.width(), room.height() / frame.extent.height()), 0)


def add_map(layout: QgsLayout, name: str, layer: QgsVectorLayer, frame: Frame, box: QRectF) -> None:
    """In a box with a scale bar. The map is no larger than its districts, or it would show
    slivers of the next region."""
    border = QgsLayoutItemShape(layout)
    outline = {"style": "no", "outline_color": "#b0b0b0", "outline_width": "0.15"}
    border.setSymbol(QgsFillSymbol.createSimple(outline))
    place(border, "", box)
    scale = map_scale(frame, box)
    extent = frame.extent.buffered(0.5 / scale)
    where = QRectF(0, 0, extent.width() * scale, extent.height() * scale)
    where.moveCenter(box.marginsRemoved(_PADDING).center())
    view = place(QgsLayoutItemMap(layout), name, where)
    view.setLayers([layer])
    view.setKeepLayerSet(True)
    if has_annotations(layer):
        view.setKeepLayerStyles(True)
        view.setLayerStyleOverrides({layer.id(): _style_without_annotations(layer)})
    view.setDrawAnnotations(False)
    view.setCrs(frame.crs)
    view.zoomToExtent(extent)
    _add_scale_bar(view, round_step(min(box.width() / 3, 40) / scale / 1000), box)


def has_annotations(layer: QgsVectorLayer) -> bool:
    """Labels and diagrams, which could give a district's own numbers."""
    return layer.labelsEnabled() or layer.diagramsEnabled()


def _style_without_annotations(layer: QgsVectorLayer) -> str:
    plain, style = layer.clone(), QgsMapLayerStyle()
    plain.setLabelsEnabled(False)
    plain.setDiagramRenderer(None)
    style.readFromLayer(plain)
    return style.xmlData()


def _add_scale_bar(view: QgsLayoutItemMap, km: float, box: QRectF) -> None:
    bar = QgsLayoutItemScaleBar(view.layout())
    bar.setLinkedMap(view)
    bar.setStyle("Line Ticks Up")
    bar.setUnits(Qgis.DistanceUnit.Kilometers)
    bar.setUnitLabel(tr("km"))
    bar.setNumberOfSegments(1)
    bar.setNumberOfSegmentsLeft(0)
    bar.setUnitsPerSegment(km)
    bar.setTextFormat(text_format(6, GREY))
    bar.setHeight(0.8)
    bar.setLabelBarSpace(0.5)
    bar.setBoxContentSpace(0.5)
    for line in (bar.lineSymbol(), bar.divisionLineSymbol()):
        line.setWidth(0.2)
        line.setColor(QColor(GREY))
    place(bar, "", QRectF(box.left() + 1, box.bottom() - _BAR_HEIGHT - 0.3, 1, 1))
    bar.resizeToMinimumWidth()
