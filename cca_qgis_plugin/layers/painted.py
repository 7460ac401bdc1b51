"""Ask a style for its colours, so that a report's map is the layer's own."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from qgis.core import QgsRenderContext, QgsVectorLayer

from ..figures.colours import NO_DATA
from ..figures.maps import Map
from .features import Features
from .styles import Style, dressing, is_hatch


def painted(features: Features, style: Style | None) -> Map:
    layer = QgsVectorLayer("Polygon?crs=EPSG:4326", "", "memory")
    layer.dataProvider().addAttributes(features.fields)
    layer.updateFields()
    dressing(features.fields, style)(layer)
    heading, *rules = layer.renderer().rootRule().children()
    rows = list(replace(features, geometries=()))
    context = QgsRenderContext()
    context.expressionContext().setFields(features.fields)
    colours, legend = np.full(len(rows), NO_DATA), {}
    hatched, hatch = np.zeros(len(rows), bool), ""
    for rule in rules:
        rule.filter().prepare(context.expressionContext())
        applies = np.array([rule.isFilterOK(row, context) for row in rows], bool)
        if is_hatch(rule):
            hatched, hatch = applies, rule.label()
            continue
        colours[applies] = colour = rule.symbol().color().name()
        if applies.any() or colour != NO_DATA:
            legend[rule.label()] = colour
    return Map(heading.label(), colours, legend, hatched, hatch)
