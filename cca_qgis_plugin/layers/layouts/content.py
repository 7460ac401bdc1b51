"""What a page shows: styled layers, and a frame for each area. Use it on the project's thread."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
)

from ...core.errors import InputError
from ...core.geometry.panels import far_apart
from ...core.i18n import tr
from ..projection import WGS84, transform_points
from ..read.districts import Districts
from ..read.places import PointDistricts

_READING_ORDER = (0.25, -1)  # weights of longitude and latitude: the north first, then the west
_LEAST_SIDE_METRES = 500  # of a frame, for a lone point


class Frame(NamedTuple):
    title: str
    crs: QgsCoordinateReferenceSystem  # centred on it, so that north is up and the scale is true
    extent: QgsRectangle


def for_project(layer: QgsVectorLayer, project: QgsProject, by_path: bool) -> QgsVectorLayer:
    """The layer if it is the project's, or else a copy that the project may take."""
    if project.mapLayer(layer.id()):
        return layer
    copy = layer.clone()
    if by_path:
        copy.loadDefaultStyle()  # which Processing leaves out when it opens a file
    return copy


def frames_of(
    layers: list[Districts], region_field: str, transforms: QgsCoordinateTransformContext
) -> list[Frame]:
    """Frames that together show every district of every layer."""
    bounds = np.vstack([_bounds(layer) for layer in layers])
    named = [layer for layer in layers if layer.has(region_field)]
    if region_field and not named:
        layers[0].texts(region_field)  # raises the usual error, which lists the fields
    labels = [
        layer.texts(region_field) if layer in named else np.full(len(layer), None)
        for layer in layers
    ]
    region, names = pd.factorize(np.concatenate(labels), sort=True)
    areas = far_apart(bounds, region, list(names))
    areas.sort(key=lambda area: bounds[area.rows, :2].mean(axis=0) @ _READING_ORDER)
    frames = [_frame(title, bounds[rows], transforms) for title, rows in areas]
    for layer in layers:  # QGIS would draw nothing, and say nothing
        if not QgsCoordinateTransform(layer.features.crs, frames[0].crs, transforms).isValid():
            raise InputError(
                tr(
                    "QGIS cannot transform '{layer}' for the page. Check its CRS, or restart QGIS.",
                    layer=layer.name,
                )
            )
    return frames


def _bounds(layer: Districts) -> np.ndarray:
    if isinstance(layer, PointDistricts):
        if np.isnan(layer.centres).all():
            raise InputError(tr("'{layer}' has no points. Check its geometry.", layer=layer.name))
        return np.tile(layer.centres, 2)
    bounds = shapely.bounds(layer.polygons)
    drawn = pd.DataFrame(bounds).dropna()
    if drawn.duplicated().mean() >= 0.25:
        raise InputError(
            tr(
                "'{layer}' draws its districts over one another, as a layer of several periods "
                "does, so a page would show only the last. Filter it to one period.",
                layer=layer.name,
            )
        )
    return bounds


def _frame(title: str, bounds: np.ndarray, transforms: QgsCoordinateTransformContext) -> Frame:
    corners = bounds[:, [0, 1, 0, 3, 2, 1, 2, 3]].reshape(-1, 2)
    # Directions are averaged, as the numbers would put Fiji's middle in Africa.
    lon = np.angle(np.exp(1j * np.radians(corners[:, 0])).mean(), deg=True)
    crs = QgsCoordinateReferenceSystem.fromProj(
        f"+proj=laea +lat_0={corners[:, 1].mean():.2f} +lon_0={lon:.2f} +datum=WGS84 +units=m"
    )
    points = transform_points(corners, WGS84, crs, transforms)
    extent = QgsRectangle(*points.min(axis=0), *points.max(axis=0))
    extent.grow(max(_LEAST_SIDE_METRES - min(extent.width(), extent.height()), 0) / 2)
    return Frame(title, crs, extent)
