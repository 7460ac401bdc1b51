"""cca:waterdistance"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsProcessingParameterMultipleLayers,
)

from ..cca_qgis_plugin.core.i18n import tr
from ..cca_qgis_plugin.layers import fields
from . import parameters as p
from .base import Algorithm

if TYPE_CHECKING:
    from .run import Run


class WaterDistance(Algorithm):
    ID, GROUP = "waterdistance", "covariates"
    TITLE = tr("Distance to water by district")
    HELP = tr(
        "Measures the ground distance to the nearest water, averaged over each district's area "
        "and from its centroid.\n\n"
        "Water may be any number of layers of points, lines and polygons. Distance is to the "
        "nearest point of a line or shore, and 0 inside a water body. Water outside the districts "
        "counts, so do not clip it to them."
    )
    FIELDS = {"OUTPUT": fields.WATER}

    def definitions(self) -> list[p.Definition]:
        return [
            p.districts(),
            QgsProcessingParameterMultipleLayers(
                "WATER", tr("Water layers"), Qgis.ProcessingSourceType.VectorAnyGeometry
            ),
            p.polygons_out(tr("Districts with distance to water")),
        ]

    def execute(self, run: Run) -> None:
        from ..cca_qgis_plugin.core.covariates.water import Water, water_distances
        from ..cca_qgis_plugin.layers.sources import lonlat_batches

        districts, layers = run.districts(), run.vector_layers("WATER")
        water = Water(lonlat_batches(layers, run.context, run.feedback.part(0, 0.3)))
        table = water_distances(districts.polygons, water, run.feedback.part(0.3, 0.9))
        run.outputs.districts("OUTPUT", districts, table, fields.WATER)
