"""cca:smoothrates"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run


def exceed_parameter() -> p.Definition:
    return p.number("EXCEED", tr("Give the probability of a relative risk over"), 1.0, 0.001, 1000)


def naming_exceed(declared: fields.Fields, exceed: float) -> fields.Fields:
    """The fields, with the threshold in use in the alias of `p_exceed`."""
    label = tr("Probability that the relative risk is over {risk:g}", risk=exceed)
    return tuple(replace(f, label=label) if f.name == "p_exceed" else f for f in declared)


class SmoothRates(Algorithm):
    ID, GROUP = "smoothrates", "rates"
    TITLE = phrase("Smoothed rates")
    HELP = phrase(
        "Steadies the rates of small districts with a spatial count model, and gives the "
        "probability that each district's risk is raised.\n\n"
        "Cases are Poisson around the expected cases, with smooth effects of the predictors, a "
        "region effect, a spatial effect and each district's own. The data decide how much to "
        "smooth. Use the output of Age-standardised rates.\n\n"
        "Map this, not the raw rate, where districts have few cases."
    )
    FIELDS = {"OUTPUT": fields.SMOOTHED}

    def definitions(self) -> list[p.Definition]:
        return [
            p.districts(),
            p.field("CASES_FIELD", tr("Cases field"), default="cases"),
            p.field("EXPECTED_FIELD", tr("Expected cases field"), default="expected"),
            p.field("RATE_FIELD", tr("Rate field"), default="asr"),
            p.field("PREDICTORS", tr("Predictors"), many=True),
            p.region(),
            exceed_parameter(),
            p.polygons_out(tr("Smoothed rates")),
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.risk.smoothing import smooth_rates
        from ...cca_qgis_plugin.layers import styles
        from ...cca_qgis_plugin.layers.read.training_rows import read_training_rows

        districts, rate = run.districts(), run.text("RATE_FIELD")
        if rate == "asr" and not districts.has(rate):
            rate = ""
        counts = (run.text("CASES_FIELD") or "cases", run.text("EXPECTED_FIELD") or "expected")
        training, _ = read_training_rows(
            districts, rate, run.names("PREDICTORS"), run.text("REGION"), *counts
        )
        exceed = run.number("EXCEED")
        table = smooth_rates(training, run.feedback, exceed)
        shown = "asr_sm" if "asr_sm" in table else "rr"
        style = styles.smoothed(
            shown, table[shown].to_numpy(), training.cases, districts.name_field()
        )
        run.write("OUTPUT", districts, table, naming_exceed(fields.SMOOTHED, exceed), style)
