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
    from ..cca_qgis_plugin.core.rates.cases import Cases
    from ..cca_qgis_plugin.core.rates.period import Period
    from ..cca_qgis_plugin.core.rates.population import Population
    from ..cca_qgis_plugin.core.tables.codes import AreaCodes
    from ..cca_qgis_plugin.layers.read.districts import Districts
    from .run import Run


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
            p.choice("STANDARD", tr("Standard population"), [s.name for s in STANDARDS]),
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
        from ..cca_qgis_plugin.core.geometry.ground import areas_km2
        from ..cca_qgis_plugin.core.rates import account
        from ..cca_qgis_plugin.core.rates.period import Period
        from ..cca_qgis_plugin.core.rates.standardise import standardise
        from ..cca_qgis_plugin.core.tables.codes import AreaCodes
        from ..cca_qgis_plugin.layers import styles

        start, end = (run.whole(name) or None for name in ("START_YEAR", "END_YEAR"))
        period = Period.between(start, end, run.ticked("PERSON_YEARS"))
        districts, standard = run.districts(), STANDARDS[run.choice("STANDARD")]
        codes = AreaCodes(districts.table(run.text("AREA_FIELD")).column(run.text("AREA_FIELD")))
        region = districts.texts(run.text("REGION")) if run.text("REGION") else None
        area = areas_km2(districts.polygons)
        population = _population(run, codes, period)
        period = population.period
        run.feedback.progress(0.5)
        cases = _cases(run, districts, codes, period)
        run.feedback.progress(0.8)

        rates = standardise(cases, population, standard, region)
        table = rates.districts.assign(
            area_km2=area, pop_dens=rates.districts["pyears"] / population.period.length / area
        )
        account.log_rates(rates, period, run.feedback)
        style = styles.sequential(
            "asr", table["asr"].to_numpy(), districts.name_field(), styles.UNSTABLE
        )
        run.write_table("EXCLUDED", cases.excluded, fields.EXCLUDED)
        run.write_table("SUMMARY", rates.summary, fields.SUMMARY)
        run.write("OUTPUT", districts, table, fields.RATES, style)
        overall = float(rates.summary["asr"].iloc[-1])
        run.results |= {
            "CASES_READ": cases.read,
            "CASES_COUNTED": cases.counted,
            "OVERALL_ASR": overall if overall >= 0 else None,
            "DESCRIPTION": account.describe(rates, cases, period, standard),
        }


def _population(run: Run, codes: AreaCodes, period: Period) -> Population:
    from ..cca_qgis_plugin.core.rates.population import person_years
    from ..cca_qgis_plugin.core.rates.population_rows import PopulationFields, read_population_rows

    named = {
        key: run.text(f"POP_{key.upper()}")
        for key in ("area", "count", "age", "sex", "year", "male", "female")
    }
    columns = PopulationFields(
        wide=run.names("POP_COLUMNS"), sum_repeated=run.ticked("SUM_REPEATED"), **named
    )
    table = run.inputs["POPULATION"].read(columns.names, run.feedback, others=True)
    run.feedback.progress(0.25)
    return person_years(
        read_population_rows(table, columns, codes, run.feedback), codes, period, run.feedback
    )


def _cases(run: Run, districts: Districts, codes: AreaCodes, period: Period) -> Cases:
    from ..cca_qgis_plugin.core.rates.case_fields import CaseFields
    from ..cca_qgis_plugin.core.rates.cases import count_cases, districts_at

    named = {
        key: run.text(f"CASE_{key.upper()}")
        for key in ("area", "age", "birth", "sex", "date", "site", "count", "male", "female")
    }
    columns = CaseFields(sites=run.text("SITES"), unknown_age=run.whole("UNKNOWN_AGE"), **named)
    source = run.inputs["CASES"]
    if columns.area:
        table = source.read(columns.names, run.feedback, private=True)
        district = codes.match(table.column(columns.area)).district
    elif source.has_points:
        table, lonlat = source.read_points(columns.names, run.feedback, private=True)
        district = districts_at(lonlat, districts.polygons)
    else:
        raise InputError(
            tr(
                "'{table}' is not a point layer. Choose the field with its district codes "
                "(CASE_AREA).",
                table=source.name,
            )
        )
    return count_cases(table, columns, district, len(districts), period, run.feedback)
