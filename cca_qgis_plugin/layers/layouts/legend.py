"""A page's one legend. Its labels stay those of the layers, and so follow a later restyling."""

from __future__ import annotations

from qgis.core import (
    QgsLayout,
    QgsLayoutItemLegend,
    QgsLegendRenderer,
    QgsLegendStyle,
    QgsMapLayerLegendUtils,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QPointF, QRectF, QSizeF

from ...core.i18n import tr
from .items import literal, measuring_context, place, shrinking, text_format
from .notes import shown_field

_PARTS = QgsLegendStyle.Style
_POINTS = 8
_PERIOD = """[% aggregate(@layer, 'min', "period") %]"""


def add_legend(
    layout: QgsLayout, layers: list[QgsVectorLayer], room: QSizeF, gap: float
) -> QgsLayoutItemLegend:
    """With a column within `room` to stand under each layer's maps, which are `gap` apart."""
    legend = QgsLayoutItemLegend(layout)
    legend.setAutoUpdateModel(False)
    legend.model().rootGroup().clear()
    for layer in layers:
        _add_column(legend, layer)
    legend.setBackgroundEnabled(False)
    legend.setBoxSpace(0)
    legend.setColumnCount(len(layers))
    legend.setEqualColumnWidth(True)
    legend.setColumnSpace(0)
    for points in shrinking(_POINTS):
        size = _set_type(legend, points)
        if size.width() > room.width() * len(layers):
            legend.setWrapString(", ")  # QGIS 3.40 cannot wrap a legend by width
        elif size.height() <= room.height():
            break
    legend.setColumnSpace(room.width() + gap - size.width() / len(layers))
    return place(legend, tr("Legend"), QRectF(QPointF(), _size_of(legend)))


def _add_column(legend: QgsLayoutItemLegend, layer: QgsVectorLayer) -> None:
    node, items = legend.model().rootGroup().addLayer(layer), layer.renderer().legendSymbolItems()
    node.setCustomProperty("legend/column-break", len(node.parent().children()) > 1)
    field = layer.fields().lookupField(shown_field(layer))
    title = layer.attributeDisplayName(field) if field >= 0 else layer.name()
    node.setCustomProperty("legend/title-label", literal(title))
    if layer.fields().lookupField("period") >= 0:  # the one that it is filtered to
        node.setCustomProperty("legend/title-label", tr("Period from {year}", year=_PERIOD))
    elif items and not items[0].symbol():  # our styles have a heading of their own
        QgsLegendRenderer.setNodeLegendStyle(node, _PARTS.Hidden)
    for number, item in enumerate(items):
        if literal(item.label()) != item.label():
            QgsMapLayerLegendUtils.setLegendNodeUserLabel(node, number, literal(item.label()))
    legend.model().refreshLayerLegend(node)


def _set_type(legend: QgsLayoutItemLegend, points: float) -> QSizeF:
    """Scale the text and the symbols together. Returns the legend's size."""
    for part in (_PARTS.Subgroup, _PARTS.SymbolLabel):
        legend.rstyle(part).setTextFormat(text_format(points))
    legend.rstyle(_PARTS.Subgroup).setMargin(0)
    legend.rstyle(_PARTS.Symbol).setMargin(QgsLegendStyle.Side.Top, 0.14 * points)
    legend.setSymbolWidth(0.75 * points)
    legend.setSymbolHeight(0.42 * points)
    return _size_of(legend)


def _size_of(legend: QgsLayoutItemLegend) -> QSizeF:
    context = measuring_context(legend.layout())
    return QgsLegendRenderer(legend.model(), legend.legendSettings()).minimumSize(context)
