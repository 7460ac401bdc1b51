"""Features of a QGIS source as Python values and shapely geometry."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsFeature,
    QgsFeatureRequest,
    QgsFeatureSource,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QVariant

from ..core.errors import MAX_WATER_FEATURES, check_limit
from ..core.feedback import Feedback
from ..core.i18n import tr
from ..core.tables.table import find_name, missing_field
from .projection import WGS84, placed, reproject, require_crs

_BATCH = 5000
_PLAIN_TYPES = (str, int, float, bool, type(None))


def batches(
    source: QgsFeatureSource, request: QgsFeatureRequest, feedback: Feedback
) -> Iterator[list[QgsFeature]]:
    """Invalid geometry passes, whatever Processing's setting: it is repaired later."""
    lenient = isinstance(source, QgsProcessingFeatureSource)
    flags = [Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks] if lenient else []
    features = source.getFeatures(request, *flags)
    while batch := list(itertools.islice(features, _BATCH)):
        feedback.check()
        yield batch


def plain(value: Any) -> Any:
    """A Qt value as a hashable Python one."""
    if isinstance(value, _PLAIN_TYPES):
        return value
    if isinstance(value, QDateTime):
        value = value.date()
    if isinstance(value, QDate):
        return value.toString("yyyy-MM-dd") or None
    return None if isinstance(value, QVariant) else str(value)


def field_places(source: QgsFeatureSource, names: Iterable[str], layer: str) -> dict[str, int]:
    fields, places = source.fields().names(), {}
    for name in names:
        place = find_name(name, fields)
        if place is None:
            raise missing_field(layer, name, fields)
        places[name] = place
    return places


@cache
def _is_flat(kind: Qgis.WkbType) -> bool:
    return kind == QgsWkbTypes.linearType(QgsWkbTypes.flatType(kind))


def _flat_wkb(geometry: QgsGeometry) -> bytes | None:
    if geometry.isEmpty():
        return None
    if not _is_flat(geometry.wkbType()):
        geometry = QgsGeometry(geometry.constGet().segmentize())
        geometry.get().dropZValue()
        geometry.get().dropMValue()
    return geometry.asWkb().data()


def shapes_of(features: Sequence[QgsFeature]) -> np.ndarray:
    """Flat, straight-edged geometry in the features' own CRS; None where there is none."""
    wkb = np.array([_flat_wkb(feature.geometry()) for feature in features], object)
    shapes = shapely.from_wkb(wkb, on_invalid="ignore")
    # GEOS rejects an unclosed ring or a line of one point, which QGIS can mend.
    for place in np.flatnonzero(shapely.is_missing(shapes) & wkb.astype(bool)).tolist():
        shapes[place] = shapely.from_wkb(
            _flat_wkb(features[place].geometry().makeValid()), on_invalid="ignore"
        )
    return shapes


def all_layers_of(path: str, first: QgsVectorLayer, feedback: Feedback) -> list[QgsVectorLayer]:
    """A file given without a layer name stands for all its layers, where QGIS takes the first."""
    if not path.lower().endswith(".gpkg"):
        return [first]
    found = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(path)
    layers = [
        QgsVectorLayer(d.uri(), d.name()) for d in found if d.wkbType() != Qgis.WkbType.NoGeometry
    ]
    if len(layers) < 2:
        return [first]
    feedback.info(
        tr(
            "'{path}': read the layers {names}.",
            path=Path(path).name,
            names=", ".join(each.name() for each in layers),
        )
    )
    return layers


def lonlat_batches(
    layers: Sequence[QgsVectorLayer], context: QgsProcessingContext, feedback: Feedback
) -> Iterator[np.ndarray]:
    """The geometry of large layers, a little at a time."""
    total, done = sum(max(layer.featureCount(), 0) for layer in layers), 0
    check_limit(
        total, MAX_WATER_FEATURES, ", ".join(layer.name() for layer in layers), tr("features")
    )
    for layer in layers:
        require_crs(layer.crs(), layer.name())
        source = QgsProcessingFeatureSource(layer, context)
        for batch in batches(source, QgsFeatureRequest().setNoAttributes(), feedback):
            done += len(batch)
            feedback.progress(done / max(total, done))
            crs, transforms = layer.crs(), context.transformContext()
            yield reproject(
                placed(shapes_of(batch), crs, transforms, layer.name()), crs, WGS84, transforms
            )
