"""cca:hotspots"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingOutputNumber,
)

from ..cca_qgis_plugin.core.errors import InputError
from ..cca_qgis_plugin.core.i18n import tr
from ..cca_qgis_plugin.layers import fields
from . import parameters as p
from .base import Algorithm

if TYPE_CHECKING:
    from .run import Run


class HotSpots(Algorithm):
    ID, GROUP = "hotspots", "rates"
    TITLE = tr("Hot spots")
    HELP = tr(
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
        import numpy as np

        from ..cca_qgis_plugin.core.spatial.moran import global_moran, local_moran
        from ..cca_qgis_plugin.core.spatial.neighbours import queen_neighbours
        from ..cca_qgis_plugin.layers import styles

        districts, field = run.districts(), run.text("FIELD")
        values = districts.numbers(field)
        known = np.flatnonzero(np.isfinite(values))
        neighbours = queen_neighbours(districts.polygons[known])
        moran = global_moran(values[known], neighbours)
        if np.isnan(moran.p_value):
            raise InputError(
                tr(
                    "'{field}' in '{layer}' is constant, or too few districts that touch have a "
                    "value. Choose another field, or close the gaps between the polygons.",
                    field=field,
                    layer=districts.name,
                )
            )
        table = local_moran(
            values[known], neighbours, run.whole("SEED"), run.feedback.part(0.2, 0.9)
        )
        run.feedback.info(tr("Global Moran's I is {m.i:.3f} (p = {m.p_value:.3g}).", m=moran))
        islands, absent = table["cluster"].isna().sum(), len(values) - len(known)
        if islands or absent:
            run.feedback.warn(
                tr(
                    "NULL: {islands} districts without a neighbour, and {absent} without a value.",
                    islands=islands,
                    absent=absent,
                )
            )
        table = table.set_axis(known).reindex(range(len(values)))
        run.outputs.districts(
            "OUTPUT", districts, table, fields.HOT_SPOTS, styles.clusters(districts.name_field())
        )
        run.outputs.results |= {"MORAN_I": moran.i, "P_VALUE": moran.p_value}
