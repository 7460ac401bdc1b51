"""A raster band, read in windows through GDAL."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import shapely
import shapely.affinity
from osgeo import gdal
from qgis.core import QgsRasterLayer

from ...core.covariates.fills import HUGE
from ...core.covariates.zonal import Reader
from ...core.errors import InputError
from ...core.i18n import tr
from ..projection import require_crs

_USUAL_NODATA = (-32768, -32767, -9999)
_ROWS = 256
_FLOATS = (gdal.GDT_Float32, gdal.GDT_Float64)
_ROUNDING = 2e-6  # a NoData value is often declared with six digits

Range = tuple[float, float]


class RasterBand:
    def __init__(self, layer: QgsRasterLayer, number: int) -> None:
        """Takes all that it needs of `layer`, which it does not keep."""
        self.name = layer.name()
        self.crs = layer.crs()
        self._path = _gdal_path(layer.source())
        self._number = number
        if layer.providerType() != "gdal":
            raise InputError(
                tr("'{layer}' is not a raster file. Export it as a GeoTIFF.", layer=self.name)
            )
        require_crs(self.crs, self.name)
        if not 1 <= number <= layer.bandCount():
            raise InputError(
                tr(
                    "'{layer}' has no band {band}. Choose one from 1 to {count}.",
                    layer=self.name,
                    band=number,
                    count=layer.bandCount(),
                )
            )
        self._nodata: list[Range] = [(value, value) for value in _USUAL_NODATA]
        self._nodata += [(-np.inf, -HUGE), (HUGE, np.inf)]
        self._nodata += [(r.min(), r.max()) for r in layer.dataProvider().userNoDataValues(number)]
        with self._open() as dataset:
            band = dataset.GetRasterBand(number)
            self.scale, self.offset = band.GetScale() or 1.0, band.GetOffset() or 0.0
            self.unit = band.GetUnitType()
            self._measure(dataset)

    def _measure(self, dataset: gdal.Dataset) -> None:
        band = dataset.GetRasterBand(self._number)
        geotransform = dataset.GetGeoTransform(can_return_null=True)
        if geotransform is None:
            raise InputError(
                tr("'{layer}' is not georeferenced. Warp it to a CRS first.", layer=self.name)
            )
        self.geotransform = np.reshape(geotransform, (2, 3))
        self.width, self.height = dataset.RasterXSize, dataset.RasterYSize
        block = band.GetBlockSize()[1]
        # Whole blocks, so that no block is decompressed twice.
        self.strip_height = -(-_ROWS // block) * block if block <= 4 * _ROWS else _ROWS
        self._masked = not band.GetMaskFlags() & (gdal.GMF_ALL_VALID | gdal.GMF_NODATA)
        if (declared := band.GetNoDataValue()) is not None and np.isfinite(declared):
            slack = abs(declared) * _ROUNDING * (band.DataType in _FLOATS)
            self._nodata = [*self._nodata, (declared - slack, declared + slack)]

    def with_tiles(self, tiles: Sequence[RasterBand]) -> RasterBand:
        """One mosaic, with the finest cells. Where tiles overlap, the first with data counts."""
        if not tiles:
            return self
        for tile in tiles:
            if tile.crs != self.crs or tile._meaning != self._meaning:
                raise InputError(
                    tr(
                        "'{tile}' has another CRS, unit or scale than '{layer}'. Convert the "
                        "tiles to the same.",
                        tile=tile.name,
                        layer=self.name,
                    )
                )
        mosaic, parts = copy.copy(self), [*reversed(tiles), self]
        mosaic._number = 1
        mosaic._nodata = list({ends for part in parts for ends in part._nodata})
        try:
            with gdal.ExceptionMgr():
                sources = [part._as_floats() for part in parts]
                dataset = gdal.BuildVRT(
                    "", sources, resolution="highest", VRTNodata="nan", strict=True
                )
        except RuntimeError as error:
            raise InputError(
                tr(
                    "The tiles make no mosaic ({reason}). Warp them to north-up grids.",
                    reason=error,
                )
            ) from error
        mosaic._path = dataset.GetMetadata("xml:VRT")[0]
        mosaic._measure(dataset)
        return mosaic

    @property
    def _meaning(self) -> tuple[float, float, str]:
        return (
            self.scale,
            self.offset,
            "" if re.fullmatch("m|met(er|re)s?", self.unit) else self.unit,
        )

    def _as_floats(self) -> str:
        """The band as a virtual raster that can hold NaN, which the gaps between tiles need."""
        dataset = gdal.Translate(
            "",
            self._path,
            format="VRT",
            bandList=[self._number],
            maskBand=f"mask,{self._number}" if self._masked else None,
            outputType=gdal.GDT_Float64,
            outputSRS=self.crs.toWkt(),
            colorInterpretation=["gray"],
        )
        return dataset.GetMetadata("xml:VRT")[0]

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

    def align(self, polygons: np.ndarray) -> np.ndarray:
        """Move polygons in this CRS by whole turns, since a grid may run from 0 to 360."""
        if not self.crs.isGeographic():
            return polygons
        middle = (self.geotransform @ (1, self.width / 2, self.height / 2))[0]
        turns = np.round((middle - shapely.bounds(polygons)[:, [0, 2]].mean(axis=1)) / 360)
        aligned = polygons.copy()
        for place in np.flatnonzero(np.abs(turns) > 0):
            aligned[place] = shapely.affinity.translate(polygons[place], 360 * turns[place])
        return aligned

    @contextmanager
    def reader(self, fills: Sequence[float]) -> Iterator[Reader]:
        nodata = [*self._nodata, *((fill, fill) for fill in fills)]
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
                missing = _missing(values, nodata)
                if self._masked:
                    missing.append(band.GetMaskBand().ReadAsArray(*window) == 0)
                return values, np.logical_or.reduce(missing) if missing else None

            yield read


def _gdal_path(source: str) -> str:
    """QGIS marks any zip file as a folder, but GDAL opens a zipped SRTM tile as it is."""
    return source.removeprefix("/vsizip/") if source.lower().endswith(".hgt.zip") else source


def _missing(values: np.ndarray, nodata: Sequence[Range]) -> list[np.ndarray]:
    """A mask for each kind of missing value that the window's range allows."""
    low, high = float(values.min()), float(values.max())
    masks = [] if np.isfinite([low, high]).all() else [~np.isfinite(values)]
    for ends in nodata:
        with np.errstate(over="ignore"):  # compare in the band's own precision
            first, last = np.array(ends, values.dtype if values.dtype.kind == "f" else float)
        if not (last < low or first > high or np.isnan(first)):
            masks.append(values == first if first == last else (values >= first) & (values <= last))
    return masks
