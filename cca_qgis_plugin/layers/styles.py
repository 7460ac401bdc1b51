"""Map styles. Each is a function of a layer, so it can be applied wherever one turns up."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from qgis.core import (
    Qgis,
    QgsExpression,
    QgsFields,
    QgsFillSymbol,
    QgsLinePatternFillSymbolLayer,
    QgsMarkerSymbol,
    QgsRuleBasedRenderer,
    QgsSymbol,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QMetaType
from qgis.PyQt.QtGui import QColor

from ..core.clusters import moran
from ..core.fields import scope_in
from ..core.i18n import Phrase, phrase, tr
from ..figures.class_breaks import (
    ValueClass,
    diverging_classes,
    sequential_classes,
)
from ..figures.colours import NEUTRAL, NO_DATA, PRIORITY, SELECTED

Style = Callable[[QgsVectorLayer], None]
_DRAWN = "cca/renderer"  # a layer's property: its renderer as we left it
MAPPED = "cca/field"  # a layer's property: the field that it shows
_column = QgsExpression.quotedColumnRef


class Rule(NamedTuple):
    label: str
    condition: str
    colour: str


class Hatch(NamedTuple):
    label: Phrase | str
    field: str
    value: int | str
    opacity: int


UNSTABLE = Hatch(phrase("Unstable: under 16 cases"), "unstable", 1, 130)
UNRELIABLE = Hatch(phrase("The model is not to be trusted here"), "reliable", 0, 200)


def sequential(
    field: str, values: np.ndarray, name_field: str, hatch: Hatch | None = None
) -> Style:
    """Layers that are given the same `values` get the same class breaks."""
    return by_rules(class_rules(field, sequential_classes(values)), field, name_field, hatch)


def smoothed(field: str, values: np.ndarray, cases: np.ndarray, name_field: str) -> Style:
    return by_rules(class_rules(field, sequential_classes(values, cases)), field, name_field, None)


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


class Drawn(NamedTuple):
    """The classes of one of our styles."""

    field: str
    heading: str
    rules: list[Rule]


def drawn(layer: QgsVectorLayer) -> Drawn | None:
    """None unless the layer, or the file of a layer that is not in a project, has our style."""
    if not layer.project() and not layer.customProperty(_DRAWN):
        layer = QgsVectorLayer(layer.source(), "", layer.providerType())
    if not layer.renderer() or layer.customProperty(_DRAWN) != layer.renderer().dump():
        return None
    heading, *rules = layer.renderer().rootRule().children()
    classes = [
        Rule(rule.label(), rule.filterExpression(), rule.symbol().color().name())
        for rule in rules
        if not is_hatch(rule) and rule.symbol().color().name() != NO_DATA
    ]
    return Drawn(layer.customProperty(MAPPED), heading.label(), classes)


def is_hatch(rule: QgsRuleBasedRenderer.Rule) -> bool:
    return rule.symbol().symbolLayer(0).layerType() == "LinePatternFill"


def by_label(source: Drawn, labels: str, name_field: str, hatch: Hatch | None) -> Style:
    """The same map, from the field `labels`, which has the label of each district's class."""
    equals = QgsExpression.createFieldEqualityExpression
    rules = [rule._replace(condition=equals(labels, rule.label)) for rule in source.rules]
    colour = by_rules(rules, labels, name_field, hatch, source.heading)

    def apply(layer: QgsVectorLayer) -> None:
        colour(layer)
        layer.setCustomProperty(MAPPED, source.field)

    return apply


def priorities(chosen: int, name_field: str) -> Style:
    """The chosen districts in up to three steps, and the rest in a neutral colour."""
    ends = np.unique(np.ceil(np.arange(1, 4) * chosen / 3).astype(int))
    rules = [
        Rule(
            f"{first} – {last}" if first < last else str(last),
            f'"priority" BETWEEN {first} AND {last}',
            colour,
        )
        for first, last, colour in zip(np.append(0, ends) + 1, ends, PRIORITY)
    ]
    rules.append(Rule(tr("Later"), '"chosen" = 0', NEUTRAL))
    return by_rules(rules, "priority", name_field, heading=tr("Screening priority"))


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
        # The heading is a rule that draws nothing. As the others' parent, it would fold them away.
        parts = [(None, "FALSE", _heading(layer, heading) or alias)]
        no_data = Rule(tr("No data"), f"{_column(field)} IS NULL", NO_DATA)
        parts += [(_symbol(layer, r.colour), r.condition, r.label) for r in (*rules, no_data)]
        if hatch and layer.fields().lookupField(hatch.field) >= 0:
            marked = QgsExpression.createFieldEqualityExpression(hatch.field, hatch.value)
            condition = f"{marked} AND {_column(field)} IS NOT NULL"
            parts.append((_hatching(hatch.opacity), condition, str(hatch.label)))
        root = QgsRuleBasedRenderer.Rule(None)
        for symbol, condition, label in parts:
            root.appendChild(QgsRuleBasedRenderer.Rule(symbol, filterExp=condition, label=label))
        layer.setRenderer(QgsRuleBasedRenderer(root))
        layer.setCustomProperty(MAPPED, field)
        layer.setCustomProperty(_DRAWN, layer.renderer().dump())
        layer.setMapTipTemplate(_map_tip(layer, field, name_field))
        selection = layer.selectionProperties()
        selection.setSelectionRenderingMode(Qgis.SelectionRenderingMode.CustomColor)
        selection.setSelectionColor(QColor(SELECTED))

    return apply


def _symbol(layer: QgsVectorLayer, colour: str) -> QgsSymbol:
    kind = QgsMarkerSymbol if layer.geometryType() == Qgis.GeometryType.Point else QgsFillSymbol
    return kind.createSimple(
        {"color": colour, "outline_color": "45,45,45,170", "outline_width": "0.1"}
    )


def _heading(layer: QgsVectorLayer, heading: str) -> str:
    """With the sex and years of the layer's cases, unless it names them."""
    place = layer.fields().lookupField("cases")
    scope = scope_in(layer.attributeAlias(place)) if place >= 0 else ""
    return heading if not heading or scope in heading else f"{heading} – {scope}"


def dressing(fields: QgsFields, style: Style | None) -> Style:
    """Memory layers and Shapefiles lose aliases, so they are set again with the style."""
    aliases = {each.name(): each.alias() for each in fields if each.alias()}

    def dress(layer: QgsVectorLayer) -> None:
        for place, name in enumerate(layer.fields().names()):
            if name in aliases:
                layer.setFieldAlias(place, aliases[name])
        if style and layer.isSpatial():
            style(layer)
        layer.triggerRepaint()

    return dress


def _hatching(opacity: int) -> QgsFillSymbol:
    lines = QgsLinePatternFillSymbolLayer()
    lines.setLineAngle(45)
    lines.setDistance(1.4)
    lines.setLineWidth(0.15)
    lines.setColor(QColor(30, 30, 30, opacity))
    # On a dark legend, dark lines show only by the pale ones beside them.
    pale = lines.clone()
    pale.setOffset(0.15)
    pale.setColor(QColor(255, 255, 255, 110))
    return QgsFillSymbol([lines, pale])


def _map_tip(layer: QgsVectorLayer, field: str, name_field: str) -> str:
    fields = layer.fields()

    def text(name: str) -> str:
        escaped = f"replace(to_string({_column(name)}), array('&', '<'), array('&amp;', '&lt;'))"
        return f"[% coalesce({escaped}, '–') %]"

    def number(name: str) -> str:
        if fields.field(name).type() != QMetaType.Type.Double:
            return text(name)
        return f"[% coalesce(format_number({_column(name)}, 2), '–') %]"

    named = fields.lookupField(name_field) >= 0 and "%]" not in name_field
    tip = f"<b>{text(name_field)}</b><br>" if named else ""
    alias = layer.attributeDisplayName(fields.lookupField(field))
    tip += f"{html.escape(alias).replace('[', '&#91;')}: {number(field)}"
    if fields.lookupField(f"{field}_lo") >= 0:
        tip += "<br>" + tr(
            "95% limits: {low} to {high}", low=number(f"{field}_lo"), high=number(f"{field}_hi")
        )
    return tip
