"""cca:trends"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputString

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm
from .smooth_rates import exceed_parameter, naming_exceed

if TYPE_CHECKING:
    import pandas as pd

    from ...cca_qgis_plugin.layers.read.districts import Districts
    from ..framework.run import Run


class Trends(Algorithm):
    ID, GROUP = "trends", "rates"
    TITLE = phrase("Trends")
    HELP = phrase(
        "Shows where risk is rising: each district's smoothed risk in each period, its change a "
        "year, and a short forecast.\n\n"
        "Use the series of Age-standardised rates, or any table with a row for each district and "
        "period. Its expected cases must use the same rates in every period, or the trend is "
        "lost. It needs three periods.\n\n"
        "The map is pale where the direction of change is in doubt. To play the periods, open the "
        "Temporal Controller and set its step to the years of a period. A forecast is checked on "
        "the last known period against 'no change', and the log says which won."
    )
    FIELDS = {"OUTPUT": fields.TRENDS, "SMOOTHED": fields.SMOOTHED_SERIES}
    NEW_LAYERS = ("SMOOTHED",)
    CHOICES = {"series": "SERIES"}

    def definitions(self) -> list[p.Definition]:
        return [
            p.districts(),
            *p.series(),
            p.field("PREDICTORS", tr("Predictors"), many=True),
            p.region(),
            p.number("FORECAST", tr("Periods to forecast"), 0, 0, 3),
            *p.advanced(
                p.text("CASES_FIELD", tr("Series: cases field"), "cases"),
                p.text("EXPECTED_FIELD", tr("Series: expected cases field"), "expected"),
                exceed_parameter(),
            ),
            p.polygons_out(tr("Trends")),
            p.polygons_out(tr("Smoothed risk by period"), "SMOOTHED", optional=True),
            QgsProcessingOutputString("FORECAST_CHECK", tr("Check of the forecast")),
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.risk.trends import fit_trends
        from ...cca_qgis_plugin.layers import trend_styles
        from ...cca_qgis_plugin.layers.read.training_rows import read_training_rows

        districts = run.districts()
        predictors, region = run.names("PREDICTORS"), run.text("REGION")
        rows, _ = read_training_rows(districts, "", predictors, region, "", "")
        trends = fit_trends(
            run.series(districts), rows, run.feedback, run.whole("FORECAST"), run.number("EXCEED")
        )
        if trends.forecast_check:
            run.feedback.info(trends.forecast_check)
        run.results["FORECAST_CHECK"] = trends.forecast_check
        if run.wants("SMOOTHED"):
            self._write_periods(run, districts, trends.periods)
        style = trend_styles.change(trends.districts["apc"].to_numpy(), districts.name_field())
        run.write("OUTPUT", districts, trends.districts, fields.TRENDS, style)

    def _write_periods(self, run: Run, districts: Districts, periods: pd.DataFrame) -> None:
        from ...cca_qgis_plugin.layers import trend_styles
        from ...cca_qgis_plugin.layers.features import Features

        district = periods["district"].to_numpy()
        codes = run.codes(districts).labels
        table = periods.drop(columns="district").assign(code=codes[district])
        declared = naming_exceed(fields.SMOOTHED_SERIES, run.number("EXCEED"))
        rows, drawn = Features.of_table(table, declared), districts.features
        geometries = [drawn.geometries[number] for number in district]
        features = replace(drawn, fields=rows.fields, rows=rows.rows, geometries=geometries)
        shown = "asr_sm" if "asr_sm" in table else "rr"
        run.write_features(
            "SMOOTHED", features, trend_styles.periods(shown, table[shown].to_numpy())
        )
