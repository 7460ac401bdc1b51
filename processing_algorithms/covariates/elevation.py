"""cca:elevation"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterBand,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterRasterLayer,
)

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run


class Elevation(Algorithm):
    ID, GROUP = "elevation", "covariates"
    TITLE = phrase("Elevation by district")
    HELP = phrase(
        "Summarises a raster in each district: mean, standard deviation, minimum and maximum.\n\n"
        "Each cell counts by the exact share of it that lies in the district, so cells may be "
        "larger than the districts. NoData, masked cells and fill values such as -9999 or 32767 "
        "are missing. Where too little of a district has data, its statistics are NULL. More "
        "tiles make one mosaic with the raster.\n\n"
        "With another prefix it serves any raster, such as land cover or night lights. For a "
        "Shapefile, keep the prefix to four letters."
    )

    CHOICES = {"prefix": "PREFIX"}

    def definitions(self) -> list[p.Definition]:
        return [
            p.districts(),
            QgsProcessingParameterRasterLayer("RASTER", tr("Elevation raster")),
            QgsProcessingParameterMultipleLayers(
                "TILES", tr("More tiles of it"), Qgis.ProcessingSourceType.Raster, optional=True
            ),
            *p.advanced(
                QgsProcessingParameterBand("BAND", tr("Band"), 1, "RASTER", optional=True),
                p.text("PREFIX", tr("Prefix of the new fields"), "elev"),
                p.number(
                    "MIN_COVER", tr("Least share of a district that must have data"), 0.5, 0, 1
                ),
            ),
            p.polygons_out(tr("Districts with elevation")),
        ]

    def new_fields(self, output: str, parameters: dict[str, Any]) -> fields.Fields:
        return fields.zonal(str(parameters.get("PREFIX") or "elev"))

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.covariates.terrain import summarise_raster

        districts = run.districts()
        band = run.inputs["RASTER"].with_tiles(run.inputs.get("TILES", []))
        prefix = run.text("PREFIX").strip().rstrip("_") or "elev"
        polygons = band.align(districts.polygons_in(band.crs))
        table = summarise_raster(
            polygons, band, run.number("MIN_COVER"), prefix == "elev", run.feedback
        )
        run.write("OUTPUT", districts, table.add_prefix(f"{prefix}_"), fields.zonal(prefix))
