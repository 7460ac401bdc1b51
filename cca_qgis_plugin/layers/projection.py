"""Reproject whole arrays with QGIS's own transforms, so that the project's datum choices hold."""

from __future__ import annotations

import struct

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsGeometry,
    QgsUnitTypes,
)

from ..core.errors import InputError
from ..core.geometry.shapes import unwrap_dateline
from ..core.i18n import tr

WGS84 = QgsCoordinateReferenceSystem("EPSG:4326")

_LONGEST_EDGE_METRES = 50_000  # a longer straight edge is visibly curved in another CRS
_NO_PLACE = (-999, -9999, -99999)
_LINE_HEADER = struct.Struct("<BII")


def transform_points(
    points: np.ndarray,
    source: QgsCoordinateReferenceSystem,
    target: QgsCoordinateReferenceSystem,
    context: QgsCoordinateTransformContext,
) -> np.ndarray:
    """Points that cannot be transformed come back infinite."""
    if source == target or not len(points):
        return points
    # One line string carries them all in a single call. pyproj is no option: its contexts do not
    # survive QGIS's worker threads.
    line = QgsGeometry()
    line.fromWkb(_LINE_HEADER.pack(1, 2, len(points)) + points.astype("<f8").tobytes())
    try:
        line.transform(QgsCoordinateTransform(source, target, context))
    except QgsCsException:
        return np.full(points.shape, np.inf)
    return np.frombuffer(line.asWkb().data(), "<f8", offset=_LINE_HEADER.size).reshape(-1, 2)


def require_crs(crs: QgsCoordinateReferenceSystem, layer: str) -> None:
    if not crs.isValid():
        raise InputError(
            tr("'{layer}' has no CRS. Set it with the tool Assign projection.", layer=layer)
        )


def points_to_lonlat(
    points: np.ndarray,
    crs: QgsCoordinateReferenceSystem,
    context: QgsCoordinateTransformContext,
    layer: str,
) -> np.ndarray:
    """WGS 84 coordinates, refusing those that cannot belong to the declared CRS.

    A point at 0, 0 or at a code such as -999 has no known place, and becomes NaN.
    """
    require_crs(crs, layer)
    coded = np.isin(points, _NO_PLACE).any(axis=1) | ~points.any(axis=1)
    known = np.isfinite(points).all(axis=1) & ~coded
    lonlat = np.full(points.shape, np.nan)
    lonlat[known] = transform_points(points[known], crs, WGS84, context)
    if known.any() and not _plausible(points[known], lonlat[known], crs):
        raise InputError(
            tr(
                "The coordinates of '{layer}' cannot belong to its CRS, {crs}. Set the right one "
                "with the tool Assign projection. If it is right, check that its datum grid is "
                "installed.",
                layer=layer,
                crs=crs.authid() or crs.description(),
            )
        )
    return lonlat


def _plausible(points: np.ndarray, lonlat: np.ndarray, crs: QgsCoordinateReferenceSystem) -> bool:
    if not (np.abs(lonlat) <= (360, 90.001)).all():
        return False
    if crs.isGeographic():
        return True
    # Degrees labelled as metres make a speck beside the projection's origin.
    if (np.abs(points) <= (180, 90)).all() and (points % 1).any():
        return False
    use = crs.bounds()
    if use.isEmpty() or use.width() > 180:
        return True
    lon, lat = np.median(lonlat, axis=0)
    return bool(use.buffered(30).contains(lon, lat))  # CRSs are often stretched past their zone


def reproject(
    geometries: np.ndarray,
    source: QgsCoordinateReferenceSystem,
    target: QgsCoordinateReferenceSystem,
    context: QgsCoordinateTransformContext,
) -> np.ndarray:
    """Geometries in `target`, with None for those that it cannot show."""
    if source == target:
        return geometries
    to_units = QgsUnitTypes.fromUnitToUnitFactor(Qgis.DistanceUnit.Meters, source.mapUnits())
    step, moved = _LONGEST_EDGE_METRES * to_units, geometries.copy()
    long = shapely.length(geometries) > step
    moved[long] = shapely.segmentize(geometries[long], step)
    moved = shapely.transform(
        moved, lambda points: transform_points(points, source, target, context)
    )
    moved[~np.isfinite(shapely.bounds(moved)).all(axis=1)] = None
    return unwrap_dateline(moved) if target.isGeographic() else moved


def checked(
    geometries: np.ndarray,
    crs: QgsCoordinateReferenceSystem,
    context: QgsCoordinateTransformContext,
    layer: str,
) -> np.ndarray:
    """Geometries whose coordinates are checked against their CRS, whole across the date line."""
    points_to_lonlat(shapely.bounds(geometries).reshape(-1, 2), crs, context, layer)
    return unwrap_dateline(geometries) if crs.isGeographic() else geometries
