"""cca:waterdistance"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterMultipleLayers,
)

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run


class WaterDistance(Algorithm):
    ID, GROUP = "waterdistance", "covariates"
    TITLE = phrase("Distance to water by district")
    HELP = phrase(
        "Measures the ground distance to the nearest water, averaged over each district's area "
        "and from its centroid.\n\n"
        "Water may be any number of layers of points, lines and polygons. Distance is to the "
        "nearest point of a line or shore, and 0 inside a water body. Water outside the districts "
        "counts, so do not clip it to them. A file that has several layers counts with all.\n\n"
        "With another prefix it measures the distance to anything, such as hospitals."
    )
    FIELDS = {"OUTPUT": fields.WATER}

    def definitions(self) -> list[p.Definition]:
        return [
            p.districts(),
            QgsProcessingParameterMultipleLayers(
                "WATER", tr("Water layers"), Qgis.ProcessingSourceType.VectorAnyGeometry
            ),
            *p.advanced(p.text("PREFIX", tr("Prefix of the new fields"), "water")),
            p.polygons_out(tr("Districts with distance to water")),
        ]

    def new_fields(self, output: str, parameters: dict[str, Any]) -> fields.Fields:
        return _named(str(parameters.get("PREFIX") or ""))

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.covariates.water import Water, water_distances
        from ...cca_qgis_plugin.layers.read.sources import lonlat_batches

        districts, new = run.districts(), _named(run.text("PREFIX"))
        water = Water(lonlat_batches(run.inputs["WATER"], run.feedback.part(0, 0.3)), run.feedback)
        table = water_distances(districts.polygons, water, run.feedback.part(0.3, 1))
        table = table.rename(columns={old.name: f.name for old, f in zip(fields.WATER, new)})
        run.write("OUTPUT", districts, table, new)


def _named(prefix: str) -> fields.Fields:
    prefix = prefix.strip().rstrip("_")
    if prefix in ("", "water"):
        return fields.WATER
    mean, centre = fields.WATER
    return (
        replace(mean, name=f"{prefix}_km", label=phrase("Distance to {name}, mean", name=prefix)),
        replace(
            centre,
            name=f"{prefix}_ctr",
            label=phrase("Distance to {name} from the centroid", name=prefix),
        ),
    )
