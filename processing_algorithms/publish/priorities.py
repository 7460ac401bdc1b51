"""cca:priorities"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber, QgsProcessingParameterNumber

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run

_USUAL = {"RISK_FIELD": "rr", "PEOPLE_FIELD": "pop_scr", "EXPECTED_FIELD": "exp_scr"}


class Priorities(Algorithm):
    ID, GROUP = "priorities", "publish"
    TITLE = phrase("Screening priorities")
    HELP = phrase(
        "Ranks districts by the cases a year for each person of screening age, and says how many "
        "people the first ones have, and what share of the cases.\n\n"
        "Use the output of Smoothed rates. Choose a number of districts, or give the number of "
        "people that you can screen. Districts without a registry have no risk, and are not "
        "ranked.\n\n"
        "It counts the cases that will arise, not those that a test will find."
    )
    FIELDS = {"OUTPUT": fields.PRIORITIES}
    CHOICES = {"risk": "RISK_FIELD", "budget": "BUDGET"}

    def definitions(self) -> list[p.Definition]:
        budget = tr("People that can be screened, in place of a number of districts")
        return [
            p.districts(),
            p.number("COUNT", tr("Districts to screen first"), 30, 1, 100_000),
            QgsProcessingParameterNumber("BUDGET", budget, optional=True, minValue=0),
            *p.advanced(
                p.field("RISK_FIELD", tr("Relative risk field"), default="rr"),
                p.field("PEOPLE_FIELD", tr("People of screening age"), default="pop_scr"),
                p.field("EXPECTED_FIELD", tr("Their expected cases a year"), default="exp_scr"),
            ),
            p.polygons_out(tr("Screening priorities")),
            QgsProcessingOutputNumber("PEOPLE", tr("People in the chosen districts")),
            QgsProcessingOutputNumber("SHARE", tr("Their share of the cases")),
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.publish.priorities import PlanFields, make_plan
        from ...cca_qgis_plugin.layers import styles
        from ...cca_qgis_plugin.layers.attributes import attribute_table

        districts = run.districts()
        names = PlanFields(*(run.text(name) or usual for name, usual in _USUAL.items()))
        table = attribute_table(districts, names)
        plan = make_plan(table, names, run.whole("COUNT"), run.number("BUDGET") or None)
        run.feedback.info(str(plan))
        unranked = plan.table["priority"].isna()
        run.feedback.warn_of(unranked, tr("Districts that lack a risk or people are not ranked."))
        style = styles.priorities(plan.districts, districts.name_field())
        run.write("OUTPUT", districts, plan.table, fields.PRIORITIES, style)
        run.made["PLAN"] = plan
        run.results |= {"PEOPLE": plan.people, "SHARE": plan.share}
