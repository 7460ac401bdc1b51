"""cca:suppress"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
)

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ...cca_qgis_plugin.layers.locations import unwrap
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run


class Suppress(Algorithm):
    ID, GROUP = "suppress", "publish"
    TITLE = phrase("Suppress small counts")
    HELP = phrase(
        "Makes a copy of a layer or table of this plugin that is fit to publish. Counts under the "
        "threshold are hidden, and beside them stays only what is known to be safe: names, the "
        "code, the population, covariates and the fields that you keep.\n\n"
        "Every district keeps the class of its smoothed rate, so the map stays whole. Rates are "
        "rounded, and fields that are sums over other districts go.\n\n"
        "Where a hidden count would follow from a region's total or from the other sex, the next "
        "smallest is hidden too. Counts in series and clusters are rounded to 5. Use the same "
        "threshold for every table that you publish."
    )
    FIELDS = {"OUTPUT": fields.PUBLISHED}
    CHOICES = {"keep": "KEEP"}

    def definitions(self) -> list[p.Definition]:
        kinds = Qgis.ProcessingSourceType
        return [
            QgsProcessingParameterFeatureSource(
                "INPUT", tr("Districts, regions or series"), [kinds.VectorPolygon, kinds.Vector]
            ),
            p.number("THRESHOLD", tr("Smallest count to show"), 16, 1, 1_000_000),
            p.field("REGION", tr("Region field (recognised if unset)")),
            p.field("KEEP", tr("Further fields that you know to be safe"), many=True),
            QgsProcessingParameterFeatureSink("OUTPUT", tr("For publication")),
        ]

    def take_more(self, parameters: dict[str, Any], context: QgsProcessingContext) -> None:
        from ...cca_qgis_plugin.layers.styles import drawn

        given = {"INPUT": unwrap(parameters.get("INPUT"), context)}
        layer = self.parameterAsVectorLayer(given, "INPUT", context)
        self._drawn = drawn(layer) if layer else None

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.publish.privacy import publishable
        from ...cca_qgis_plugin.core.publish.recognition import keys_of
        from ...cca_qgis_plugin.layers.public import public_copy, read_whole

        original, threshold = read_whole(run.inputs["INPUT"], run.feedback), run.whole("THRESHOLD")
        regions, keep = keys_of(original.table, run.text("REGION"), run.names("KEEP"), run.feedback)
        published = publishable(original.table, threshold, regions, keep)
        run.feedback.info(
            tr(
                "Counts are hidden in {count} of {all} rows. Fields with hidden values: {names}.",
                count=published.withheld.sum(),
                all=len(original.table),
                names=", ".join(published.hidden) or "-",
            )
        )
        if published.too_few:
            run.feedback.warn(
                tr(
                    "All rows together have under {count} cases. Even a class or a rank would "
                    "show where they are, so none is given.",
                    count=threshold,
                )
            )
        run.write_features("OUTPUT", *public_copy(original, self._drawn, published, threshold))
