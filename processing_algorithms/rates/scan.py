"""cca:scan"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingParameterFeatureSink, QgsProcessingParameterFeatureSource

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.errors import InputError
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ...cca_qgis_plugin.core.clusters.scan_counts import Counts
    from ...cca_qgis_plugin.layers.read.districts import Districts
    from ..framework.run import Run


class Scan(Algorithm):
    ID, GROUP = "scan", "rates"
    TITLE = phrase("Cluster scan")
    HELP = phrase(
        "Finds circles of districts with more cases than chance explains, by Kulldorff's Poisson "
        "scan, the method of SaTScan.\n\n"
        "Use the output of Age-standardised rates, or any polygons or points with cases and "
        "expected cases. Clusters share no district. Only those with p at most 0.05 are coloured, "
        "so one map in twenty without a pattern shows any. Districts without counts are left "
        "out.\n\n"
        "With a region field, each district is compared with its own region. With counts by "
        "period, the scan finds when as well as where: the cases and expected cases are then read "
        "from that table, and compared within each period.\n\n"
        "A cluster's edge is uncertain, and not every district in it has a raised risk."
    )
    FIELDS = {"OUTPUT": fields.SCAN, "CLUSTERS": fields.CLUSTERS}
    CHOICES = {
        "cases": "CASES_FIELD",
        "expected": "EXPECTED_FIELD",
        "max_share": "MAX_SHARE",
        "replicates": "REPLICATES",
    }

    def definitions(self) -> list[p.Definition]:
        kinds = Qgis.ProcessingSourceType
        share = tr("Largest share of the expected cases in a cluster")
        return [
            QgsProcessingParameterFeatureSource(
                "INPUT", tr("Districts"), [kinds.VectorPolygon, kinds.VectorPoint]
            ),
            p.field("CASES_FIELD", tr("Cases field"), default="cases"),
            p.field("EXPECTED_FIELD", tr("Expected cases field"), default="expected"),
            p.number("MAX_SHARE", share, 0.1, 0.0001, 0.5),
            p.region(),
            *p.series(optional=True),
            *p.advanced(p.number("REPLICATES", tr("Replicates"), 999, 19, 99_999), p.seed()),
            QgsProcessingParameterFeatureSink("OUTPUT", tr("Clusters"), kinds.VectorAnyGeometry),
            p.table_out("CLUSTERS", tr("Table of clusters")),
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.clusters.scan import Settings, scan
        from ...cca_qgis_plugin.layers.read.places import places_of, read_districts
        from ...cca_qgis_plugin.layers.scan_styles import scan_style

        districts = run.naming(read_districts(run.inputs["INPUT"], run.feedback))
        settings = Settings(run.number("MAX_SHARE"), run.whole("REPLICATES"), run.whole("SEED"))
        places = places_of(districts, run.text("REGION"))
        table, clusters = scan(_counts(run, districts), places, settings, run.feedback)
        style = scan_style(clusters, districts.name_field(), bool(run.text("REGION")))
        run.write("OUTPUT", districts, table, fields.SCAN, style)
        run.write_table("CLUSTERS", clusters, fields.CLUSTERS)


def _counts(run: Run, districts: Districts) -> Counts:
    from ...cca_qgis_plugin.core.clusters.scan_counts import Counts

    if run.inputs.get("SERIES") is None:
        names = (run.text("CASES_FIELD") or "cases", run.text("EXPECTED_FIELD") or "expected")
        cases, expected = (districts.numbers(name)[:, None] for name in names)
        return Counts(districts.name, cases, expected)
    if not run.text("AREA_FIELD"):
        raise InputError(
            tr(
                "To match the counts by period to '{layer}', choose its field of district codes.",
                layer=districts.name,
            ),
            ["AREA_FIELD"],
        )
    series = run.series(districts)
    name = tr("Counts by district and period")
    return Counts(name, series.cases, series.expected, series.periods)
