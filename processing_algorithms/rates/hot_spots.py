"""cca:hotspots"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingOutputNumber,
)

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run


class HotSpots(Algorithm):
    ID, GROUP = "hotspots", "rates"
    TITLE = phrase("Hot spots")
    HELP = phrase(
        "Finds clusters of high and low values with local Moran's I, and tests the whole map with "
        "the global one.\n\n"
        "Neighbours are districts that touch. Clusters are marked at a false discovery rate of 5%, "
        "so a map without pattern seldom shows any. Islands and districts without a value are "
        "NULL.\n\n"
        "Use a raw rate or a residual. Smoothed rates resemble their neighbours by construction."
    )
    FIELDS = {"OUTPUT": fields.HOT_SPOTS}

    def definitions(self) -> list[p.Definition]:
        return [
            p.districts(),
            p.field("FIELD", tr("Field"), optional=False, suggest="asr"),
            *p.advanced(p.seed()),
            p.polygons_out(tr("Hot spots")),
            QgsProcessingOutputNumber("MORAN_I", tr("Global Moran's I")),
            QgsProcessingOutputNumber("P_VALUE", tr("Its one-sided p-value")),
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.clusters.hot_spots import find_hot_spots
        from ...cca_qgis_plugin.layers import styles

        districts, field = run.districts(), run.text("FIELD")
        table, moran = find_hot_spots(
            districts.table(field), field, districts.polygons, run.whole("SEED"), run.feedback
        )
        style = styles.clusters(districts.name_field())
        run.write("OUTPUT", districts, table, fields.HOT_SPOTS, style)
        run.results |= {"MORAN_I": moran.i, "P_VALUE": moran.p_value}
