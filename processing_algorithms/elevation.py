"""cca:elevation"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsProcessingParameterBand,
    QgsProcessingParameterRasterLayer,
)

from ..cca_qgis_plugin.core.errors import InputError
from ..cca_qgis_plugin.core.i18n import tr
from ..cca_qgis_plugin.layers import fields
from . import parameters as p
from .base import Algorithm

if TYPE_CHECKING:
    from .run import Run


class Elevation(Algorithm):
    ID, GROUP = "elevation", "covariates"
    TITLE = tr("Elevation by district")
    HELP = tr(
        "Summarises a raster in each district: mean, standard deviation, minimum and maximum.\n\n"
        "Each cell counts by the exact share of it that lies in the district, so cells may be "
        "larger than the districts. NoData, NaN, masked cells and the values -32768, -32767 and "
        "-9999 are missing. Where too little of a district has data, its statistics are NULL.\n\n"
        "With another prefix it serves any raster, such as land cover or night lights. For a "
        "Shapefile, keep the prefix to four letters."
    )

    def definitions(self) -> list[p.Definition]:
        return [
            p.districts(),
            QgsProcessingParameterRasterLayer("RASTER", tr("Elevation raster")),
            *p.advanced(
                QgsProcessingParameterBand("BAND", tr("Band"), 1, "RASTER", optional=True),
                p.text("PREFIX", tr("Prefix of the new fields"), "elev"),
                p.number(
                    "MIN_COVER", tr("Least share of a district that must have data"), 0.5, 0, 1
                ),
            ),
            p.polygons_out(tr("Districts with elevation")),
        ]

    def new_fields(self, output: str, parameters: dict[str, Any]) -> Mapping[str, str]:
        return fields.zonal_fields(str(parameters.get("PREFIX") or "elev"))

    def execute(self, run: Run) -> None:
        from ..cca_qgis_plugin.core.covariates.zonal import zonal_statistics
        from ..cca_qgis_plugin.layers.raster import RasterBand

        districts, prefix = run.districts(), run.text("PREFIX").strip().rstrip("_") or "elev"
        layer = run.value("RasterLayer", "RASTER")
        if layer is None:
            raise InputError(tr("The raster cannot be opened. Check its path and format."))
        band = RasterBand(layer, run.whole("BAND") or 1)
        polygons = band.align(districts.polygons_in(band.crs))
        table = zonal_statistics(polygons, band, run.feedback.part(0, 0.9))
        if not (table["cover"] > 0).any():
            raise InputError(
                tr(
                    "'{raster}' has no data in any district of '{layer}'. Check that the layers "
                    "overlap and that each has the right CRS.",
                    raster=band.name,
                    layer=districts.name,
                )
            )
        sparse = (table["cover"] < run.number("MIN_COVER")) | (table["cover"] == 0)
        table.loc[sparse, ["mean", "sd", "min", "max"]] = float("nan")
        if sparse.any():
            run.feedback.warn(
                tr(
                    "Districts that are NULL because too little of them has data: {count}.",
                    count=sparse.sum(),
                )
            )
        run.outputs.districts(
            "OUTPUT", districts, table.add_prefix(f"{prefix}_"), fields.zonal_fields(prefix)
        )
