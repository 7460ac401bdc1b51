"""A raster band, read in windows through GDAL."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import shapely
from osgeo import gdal
from qgis.core import QgsCoordinateTransformContext, QgsRasterLayer

from ..core.covariates.zonal import Reader
from ..core.errors import InputError
from ..core.i18n import tr
from .projection import from_lonlat, require_crs

_USUAL_NODATA = (-32768, -32767, -9999)
_ROWS = 256


class RasterBand:
    def __init__(self, layer: QgsRasterLayer, number: int) -> None:
        self.name, self._path, self._number, self._crs = (
            layer.name(),
            layer.source(),
            number,
            layer.crs(),
        )
        if layer.providerType() != "gdal":
            raise InputError(
                tr("'{layer}' is not a raster file. Export it as a GeoTIFF.", layer=self.name)
            )
        require_crs(self._crs, self.name)
        if not 1 <= number <= layer.bandCount():
            raise InputError(
                tr(
                    "'{layer}' has no band {band}. Choose one from 1 to {count}.",
                    layer=self.name,
                    band=number,
                    count=layer.bandCount(),
                )
            )
        with self._open() as dataset:
            band = dataset.GetRasterBand(number)
            self.width, self.height = dataset.RasterXSize, dataset.RasterYSize
            self.scale, self.offset = band.GetScale() or 1.0, band.GetOffset() or 0.0
            self._placing = dataset.GetGeoTransform(can_return_null=True)
            block = band.GetBlockSize()[1]
            # Whole blocks, so that no block is decompressed twice.
            self.strip_height = -(-_ROWS // block) * block if block <= 4 * _ROWS else _ROWS
            self._masked = not band.GetMaskFlags() & (gdal.GMF_ALL_VALID | gdal.GMF_NODATA)
            declared = [] if band.GetNoDataValue() is None else [band.GetNoDataValue()]
        if self._placing is None:
            raise InputError(
                tr("'{layer}' is not georeferenced. Warp it to a CRS first.", layer=self.name)
            )
        self._nodata = [(value, value) for value in {*declared, *_USUAL_NODATA}]
        self._nodata += [(r.min(), r.max()) for r in layer.dataProvider().userNoDataValues(number)]

    def _unreadable(self) -> InputError:
        return InputError(
            tr(
                "'{layer}' cannot be read ({reason}). Check the file and any tiles it lists.",
                layer=self.name,
                reason=gdal.GetLastErrorMsg(),
            )
        )

    @contextmanager
    def _open(self) -> Iterator[gdal.Dataset]:
        """GDAL returns None or raises, as some other plugin has chosen for the whole process."""
        try:
            dataset = gdal.OpenEx(self._path, gdal.OF_RASTER)
            if dataset is None:
                raise self._unreadable()
            yield dataset
        except RuntimeError as error:
            raise self._unreadable() from error

    def to_cells(self, polygons: np.ndarray, context: QgsCoordinateTransformContext) -> np.ndarray:
        """Polygons in longitude and latitude, as columns and rows of this grid."""
        x0, a, b, y0, c, d = self._placing
        inverse = np.linalg.inv([[a, b], [c, d]]).T
        shapes = from_lonlat(polygons, self._crs, context)
        points, owner = shapely.get_coordinates(shapes, return_index=True)
        if self._crs.isGeographic():  # a grid may run from 0 to 360
            middle = x0 + (a * self.width + b * self.height) / 2
            points[:, 0] += (
                360
                * np.round((middle - shapely.bounds(shapes)[:, [0, 2]].mean(axis=1)) / 360)[owner]
            )
        return shapely.set_coordinates(shapes.copy(), (points - (x0, y0)) @ inverse)

    @contextmanager
    def reader(self) -> Iterator[Reader]:
        with self._open() as dataset:
            band = dataset.GetRasterBand(self._number)

            def read(rows: slice, columns: slice) -> tuple[np.ndarray, np.ndarray | None]:
                window = [
                    int(n)
                    for n in (
                        columns.start,
                        rows.start,
                        columns.stop - columns.start,
                        rows.stop - rows.start,
                    )
                ]
                values = band.ReadAsArray(*window)
                if values is None:
                    raise self._unreadable()
                missing = self._missing(values)
                if self._masked:
                    missing.append(band.GetMaskBand().ReadAsArray(*window) == 0)
                return values, np.logical_or.reduce(missing) if missing else None

            yield read

    def _missing(self, values: np.ndarray) -> list[np.ndarray]:
        """A mask for each kind of missing value that the window's range allows."""
        low, high = float(values.min()), float(values.max())
        masks = [] if np.isfinite([low, high]).all() else [~np.isfinite(values)]
        for ends in self._nodata:
            with np.errstate(over="ignore"):  # compare in the band's own precision
                first, last = np.array(ends, values.dtype if values.dtype.kind == "f" else float)
            if not (last < low or first > high or np.isnan(first)):
                masks.append(
                    values == first if first == last else (values >= first) & (values <= last)
                )
        return masks
