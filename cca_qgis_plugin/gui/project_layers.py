"""Find the study's layers in the project by their fields, and one district in any of them."""

from __future__ import annotations

from collections.abc import Collection, Iterable

import pandas as pd
from qgis.core import (
    Qgis,
    QgsCoordinateTransform,
    QgsCsException,
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsProject,
    QgsVectorLayer,
)

from ..core import fields
from ..core.tables.table import as_text
from ..layers.read.sources import plain

_LEAST_OVERLAP = 0.7  # a simplified copy of a district has more; its province has far less


def layers_with(names: Iterable[str]) -> list[QgsVectorLayer]:
    """The vector layers that have all of these fields, from the top of the legend down."""
    layers = [node.layer() for node in QgsProject.instance().layerTreeRoot().findLayers()]
    return [
        layer
        for layer in layers
        if isinstance(layer, QgsVectorLayer) and set(names) <= set(layer.fields().names())
    ]


def polygon_layers(names: Iterable[str] = ()) -> list[QgsVectorLayer]:
    return [each for each in layers_with(names) if each.geometryType() == Qgis.GeometryType.Polygon]


def same_district(
    feature: QgsFeature, source: QgsVectorLayer, layer: QgsVectorLayer
) -> list[QgsFeature]:
    """The features of `layer` that cover the same ground as a feature of `source`."""
    shape = QgsGeometry(feature.geometry())
    try:
        shape.transform(QgsCoordinateTransform(source.crs(), layer.crs(), QgsProject.instance()))
    except QgsCsException:
        return []
    shape = shape.makeValid()
    if not shape.area() > 0:
        return []

    def is_same(other: QgsGeometry) -> bool:
        shared = shape.intersection(other.makeValid()).area()
        return shared >= _LEAST_OVERLAP * max(shape.area(), other.area())

    near = layer.getFeatures(QgsFeatureRequest(shape.pointOnSurface().boundingBox()))
    return [other for other in near if is_same(other.geometry())]


def text_of(value: object) -> str:
    """A cell as a label; empty for NULL."""
    return as_text(plain(value))


def region_among(feature: QgsFeature, layer: QgsVectorLayer, regions: Collection[str]) -> str:
    """The feature's region, or "". It is read from the field that holds all of `regions` and the
    least else, for a district may be named after another province, and a count may equal a code."""
    found = []
    for position, field in enumerate(layer.fields()):
        value = text_of(feature[position])
        if value in regions and not fields.named(field.name()):
            held = set(map(text_of, layer.uniqueValues(position)))
            if held >= set(regions) and len(held) <= max(layer.featureCount() / 2, len(regions)):
                found.append((len(held), value))
    return min(found, default=(0, ""))[1]


def numbers_of(features: Iterable[QgsFeature], layer: QgsVectorLayer) -> pd.DataFrame:
    """A row for each feature that has a period. What is no number is NaN."""
    rows = [[plain(value) for value in feature.attributes()] for feature in features]
    cells = pd.DataFrame(rows, columns=layer.fields().names(), dtype=object)
    return cells.apply(pd.to_numeric, errors="coerce").astype(float).dropna(subset="period")
