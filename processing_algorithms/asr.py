"""cca:asr"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingOutputNumber,
    QgsProcessingOutputString,
    QgsProcessingParameterBoolean,
)

from ..cca_qgis_plugin.core import fields
from ..cca_qgis_plugin.core.errors import InputError
from ..cca_qgis_plugin.core.i18n import phrase, tr
from ..cca_qgis_plugin.core.rates.standards import STANDARDS
from . import parameters as p
from .base import Algorithm

if TYPE_CHECKING:
    from ..cca_qgis_plugin.core.registry.assemble import Registry
    from ..cca_qgis_plugin.layers.read.districts import Districts
    from .run import Run

_CASE_KEYS = ("area", "age", "birth", "sex", "date", "site", "count", "male", "female")
_POPULATION_KEYS = ("area", "count", "age", "sex", "year", "male", "female")


class Asr(Algorithm):
    ID, GROUP = "asr", "rates"
    TITLE = phrase("Age-standardised rates")
    HELP = phrase(
        "Turns a registry's cases and a population table into age-standardised rates per 100,000 "
        "person-years, with 95% limits, by sex, and with expected cases and incidence ratios.\n\n"
        "Give either the first and last year, between which populations are interpolated, or say "
        "that the counts are person-years already. Without an area field, cases are placed by "
        "their points. A wide population table gives its age columns in place of age and count.\n\n"
        "The log accounts for every case: counted, or excluded for a stated reason. Rates from "
        "under 16 cases are marked unstable and hatched on the map."
    )
    FIELDS = {"OUTPUT": fields.RATES, "EXCLUDED": fields.EXCLUDED, "SUMMARY": fields.SUMMARY}
    CHOICES = {
        **{f"cases.{key}": f"CASE_{key.upper()}" for key in _CASE_KEYS},
        **{f"population.{key}": f"POP_{key.upper()}" for key in _POPULATION_KEYS},
        "population.wide": "POP_COLUMNS",
        "population.sum_repeated": "SUM_REPEATED",
        "first_year": "START_YEAR",
        "last_year": "END_YEAR",
        "person_years": "PERSON_YEARS",
    }

    def definitions(self) -> list[p.Definition]:
        return [
            p.districts(),
            p.field("AREA_FIELD", tr("District code field"), optional=False, suggest="code"),
            p.region(),
            p.table("CASES", tr("Cases")),
            p.field("CASE_AREA", tr("Cases: district code"), "CASES", suggest="address"),
            p.field("CASE_AGE", tr("Cases: age"), "CASES", suggest="age"),
            p.field("CASE_SEX", tr("Cases: sex"), "CASES", suggest="sex"),
            p.field(
                "CASE_DATE", tr("Cases: date or year of diagnosis"), "CASES", suggest="diagnosed"
            ),
            p.field("CASE_SITE", tr("Cases: site code"), "CASES", suggest="site"),
            p.text("SITES", tr("Sites that count"), "C22.1, C24.0, C24.8, C24.9"),
            p.table("POPULATION", tr("Population")),
            p.field(
                "POP_AREA",
                tr("Population: district code"),
                "POPULATION",
                optional=False,
                suggest="code",
            ),
            p.field("POP_COUNT", tr("Population: count"), "POPULATION", suggest="population"),
            p.field("POP_AGE", tr("Population: age band"), "POPULATION", suggest="age"),
            p.field("POP_SEX", tr("Population: sex"), "POPULATION", suggest="sex"),
            p.field("POP_YEAR", tr("Population: year"), "POPULATION", suggest="year"),
            p.year("START_YEAR", tr("First year")),
            p.year("END_YEAR", tr("Last year")),
            QgsProcessingParameterBoolean(
                "PERSON_YEARS", tr("The population counts are person-years already"), False
            ),
            p.choice("STANDARD", tr("Standard population"), [str(s.name) for s in STANDARDS]),
            *p.advanced(
                p.field("CASE_BIRTH", tr("Cases: date of birth, in place of age"), "CASES"),
                p.field("CASE_COUNT", tr("Cases: number of cases in the row"), "CASES"),
                p.number("UNKNOWN_AGE", tr("Cases: code for unknown age"), 999, -99999, 99999),
                p.text("CASE_MALE", tr("Cases: value for male")),
                p.text("CASE_FEMALE", tr("Cases: value for female")),
                p.field(
                    "POP_COLUMNS",
                    tr("Population: age columns of a wide table"),
                    "POPULATION",
                    many=True,
                ),
                p.text("POP_MALE", tr("Population: value for male")),
                p.text("POP_FEMALE", tr("Population: value for female")),
                p.flag("SUM_REPEATED", tr("Population: add up repeated rows")),
                p.encoding(),
            ),
            p.polygons_out(tr("Age-standardised rates")),
            p.table_out("EXCLUDED", tr("Excluded cases")),
            p.table_out("SUMMARY", tr("Rates by region")),
            QgsProcessingOutputNumber("CASES_READ", tr("Cases read")),
            QgsProcessingOutputNumber("CASES_COUNTED", tr("Cases counted")),
            QgsProcessingOutputNumber("OVERALL_ASR", tr("ASR over all districts")),
            QgsProcessingOutputString("DESCRIPTION", tr("How the rates were made")),
        ]

    def execute(self, run: Run) -> None:
        from ..cca_qgis_plugin.core.rates import account
        from ..cca_qgis_plugin.core.rates.incidence import incidence
        from ..cca_qgis_plugin.layers import styles

        districts, standard = run.districts(), STANDARDS[run.choice("STANDARD")]
        region = districts.texts(run.text("REGION")) if run.text("REGION") else None
        registry = _registry(run, districts)
        rates = incidence(registry, standard, districts.polygons, region)
        account.log_rates(rates, registry.period, run.feedback)

        asr, overall = rates.districts["asr"].to_numpy(), float(rates.summary["asr"].iloc[-1])
        style = styles.sequential("asr", asr, districts.name_field(), styles.UNSTABLE)
        run.write_table("EXCLUDED", registry.cases.excluded, fields.EXCLUDED)
        run.write_table("SUMMARY", rates.summary, fields.SUMMARY)
        run.write("OUTPUT", districts, rates.districts, fields.RATES, style)
        run.results |= {
            "CASES_READ": registry.cases.read,
            "CASES_COUNTED": registry.cases.counted,
            "OVERALL_ASR": overall if overall >= 0 else None,
            "DESCRIPTION": account.describe(rates, registry.cases, registry.period, standard),
        }


def _registry(run: Run, districts: Districts) -> Registry:
    from ..cca_qgis_plugin.core.registry.assemble import assemble
    from ..cca_qgis_plugin.core.registry.case_fields import CaseFields
    from ..cca_qgis_plugin.core.registry.cases import districts_at
    from ..cca_qgis_plugin.core.registry.period import Period
    from ..cca_qgis_plugin.core.registry.population_rows import PopulationFields
    from ..cca_qgis_plugin.core.tables.codes import AreaCodes

    start, end = (run.whole(name) or None for name in ("START_YEAR", "END_YEAR"))
    period = Period.between(start, end, run.ticked("PERSON_YEARS"))
    codes = AreaCodes(districts.table(run.text("AREA_FIELD")).column(run.text("AREA_FIELD")))
    named = {key: run.text(f"POP_{key.upper()}") for key in _POPULATION_KEYS}
    of_people = PopulationFields(
        wide=run.names("POP_COLUMNS"), sum_repeated=run.ticked("SUM_REPEATED"), **named
    )
    people = run.inputs["POPULATION"].read(of_people.names, run.feedback, others=True)
    run.feedback.progress(0.3)
    named = {key: run.text(f"CASE_{key.upper()}") for key in _CASE_KEYS}
    of_cases = CaseFields(sites=run.text("SITES"), unknown_age=run.whole("UNKNOWN_AGE"), **named)
    source = run.inputs["CASES"]
    if of_cases.area:
        records = source.read(of_cases.names, run.feedback, private=True)
        district = codes.match(records.column(of_cases.area)).district
    elif source.has_points:
        records, lonlat = source.read_points(of_cases.names, run.feedback, private=True)
        district = districts_at(lonlat, districts.polygons)
    else:
        message = tr(
            "'{table}' is not a point layer. Choose the field with its district codes.",
            table=source.name,
        )
        raise InputError(message, about=["cases.area"])
    return assemble(records, of_cases, district, people, of_people, codes, period, run.feedback)
