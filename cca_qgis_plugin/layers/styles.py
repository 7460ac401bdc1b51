"""Map styles. Each is a function of a layer, so it can be applied wherever one turns up."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from qgis.core import (
    Qgis,
    QgsExpression,
    QgsFillSymbol,
    QgsLinePatternFillSymbolLayer,
    QgsRuleBasedRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ..core.clusters import moran
from ..core.i18n import Phrase, phrase, tr
from ..figures.class_breaks import (
    ValueClass,
    diverging_classes,
    sequential_classes,
)
from ..figures.colours import NO_DATA, SELECTED

Style = Callable[[QgsVectorLayer], None]
_DRAWN = "cca/renderer"  # a layer's property: its renderer as we left it
MAPPED = "cca/field"  # a layer's property: the field that it shows
_column = QgsExpression.quotedColumnRef


class Rule(NamedTuple):
    label: str
    condition: str
    colour: str


class Hatch(NamedTuple):
    label: Phrase
    field: str
    value: int
    opacity: int


UNSTABLE = Hatch(phrase("Unstable: under 16 cases"), "unstable", 1, 130)
NOT_APPLICABLE = Hatch(phrase("Unlike the training data"), "applicable", 0, 200)
UNRELIABLE = Hatch(phrase("The model is not to be trusted here"), "reliable", 0, 200)


def sequential(
    field: str, values: np.ndarray, name_field: str, hatch: Hatch | None = None
) -> Style:
    """Layers that are given the same `values` get the same class breaks."""
    return by_rules(class_rules(field, sequential_classes(values)), field, name_field, hatch)


def diverging(field: str, values: np.ndarray, name_field: str) -> Style:
    return by_rules(class_rules(field, diverging_classes(values)), field, name_field, None)


def clusters(name_field: str) -> Style:
    """GeoDa's colours, which readers of cluster maps know."""
    kinds = (
        (moran.HIGH_HIGH, tr("High among high (hot spot)"), "#e31a1c"),
        (moran.LOW_LOW, tr("Low among low (cold spot)"), "#1f4fd8"),
        (moran.HIGH_LOW, tr("High among low"), "#f4ada8"),
        (moran.LOW_HIGH, tr("Low among high"), "#a7adf9"),
        (moran.NOT_SIGNIFICANT, tr("Not significant"), "#f5f5f5"),
    )
    rules = [
        Rule(label, QgsExpression.createFieldEqualityExpression("cluster", kind), colour)
        for kind, label, colour in kinds
    ]
    return by_rules(rules, "q_value", name_field, heading=tr("Hot and cold spots"))


def class_rules(field: str, classes: Sequence[ValueClass]) -> list[Rule]:
    """The outer classes are open, so that a value edited later is still drawn."""
    rules = []
    for each in classes:
        above = [f"{_column(field)} > {each.low!r}"] * (each is not classes[0])
        below = [f"{_column(field)} <= {each.high!r}"] * (each is not classes[-1])
        rules.append(
            Rule(
                each.label,
                " AND ".join(above + below) or f"{_column(field)} IS NOT NULL",
                each.colour,
            )
        )
    return rules


def by_rules(
    rules: list[Rule], field: str, name_field: str, hatch: Hatch | None = None, heading: str = ""
) -> Style:
    """A map of `field`. The legend's heading is by default the field's alias."""

    def apply(layer: QgsVectorLayer) -> None:
        if layer.customProperty(_DRAWN, "") not in ("", layer.renderer().dump()):
            return  # the user has restyled it since
        alias = layer.attributeDisplayName(layer.fields().lookupField(field))
        legend = QgsRuleBasedRenderer.Rule(None, label=heading or alias)
        for label, condition, colour in [
            *rules,
            Rule(tr("No data"), f"{_column(field)} IS NULL", NO_DATA),
        ]:
            fill = QgsFillSymbol.createSimple(
                {"color": colour, "outline_color": "45,45,45,170", "outline_width": "0.1"}
            )
            legend.appendChild(QgsRuleBasedRenderer.Rule(fill, filterExp=condition, label=label))
        if hatch and layer.fields().lookupField(hatch.field) >= 0:
            condition = f"{_column(hatch.field)} = {hatch.value} AND {_column(field)} IS NOT NULL"
            legend.appendChild(
                QgsRuleBasedRenderer.Rule(
                    _hatching(hatch.opacity), filterExp=condition, label=str(hatch.label)
                )
            )
        root = QgsRuleBasedRenderer.Rule(None)
        root.appendChild(legend)
        layer.setRenderer(QgsRuleBasedRenderer(root))
        layer.setCustomProperty(MAPPED, field)
        layer.setCustomProperty(_DRAWN, layer.renderer().dump())
        layer.setMapTipTemplate(_map_tip(layer, field, name_field))
        selection = layer.selectionProperties()
        selection.setSelectionRenderingMode(Qgis.SelectionRenderingMode.CustomColor)
        selection.setSelectionColor(QColor(SELECTED))

    return apply


def _hatching(opacity: int) -> QgsFillSymbol:
    lines = QgsLinePatternFillSymbolLayer()
    lines.setLineAngle(45)
    lines.setDistance(1.4)
    lines.setLineWidth(0.15)
    lines.setColor(QColor(30, 30, 30, opacity))
    return QgsFillSymbol([lines])


def _map_tip(layer: QgsVectorLayer, field: str, name_field: str) -> str:
    fields = layer.fields()

    def number(name: str) -> str:
        return f"[% coalesce(format_number({_column(name)}, 2), '–') %]"

    tip = ""
    if fields.lookupField(name_field) >= 0 and "%]" not in name_field:
        escaped = (
            f"replace(to_string({_column(name_field)}), array('&', '<'), array('&amp;', '&lt;'))"
        )
        tip = f"<b>[% {escaped} %]</b><br>"
    alias = layer.attributeDisplayName(fields.lookupField(field))
    tip += f"{html.escape(alias).replace('[', '&#91;')}: {number(field)}"
    if fields.lookupField(f"{field}_lo") >= 0:
        tip += "<br>" + tr(
            "95% limits: {low} to {high}", low=number(f"{field}_lo"), high=number(f"{field}_hi")
        )
    return tip
