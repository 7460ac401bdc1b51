"""cca:asr"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber, QgsProcessingOutputString

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.audit.findings import KINDS
from ...cca_qgis_plugin.core.feedback import together
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ...cca_qgis_plugin.core.rates.standards import STANDARDS
from ..framework import parameters as p
from ..framework.base import Algorithm
from . import registry_inputs

if TYPE_CHECKING:
    from ...cca_qgis_plugin.core.rates.incidence import Incidence
    from ...cca_qgis_plugin.core.registry.assemble import Scope
    from ...cca_qgis_plugin.layers.read.districts import Districts
    from ..framework.run import Run


class Asr(Algorithm):
    ID, GROUP = "asr", "rates"
    TITLE = phrase("Age-standardised rates")
    HELP = phrase(
        "Turns a registry's cases and a population table into age-standardised rates per 100,000 "
        "person-years, with 95% limits, by district, region, sex and period.\n\n"
        "Columns are recognised by their usual names and their content, and the log names each. "
        "Without years, the period is the years that the cases cover whole. Cases that are points "
        "are placed by their points.\n\n"
        "An audit looks for gaps, repeats and codes for unknown. A block of districts without a "
        "case is taken as not covered, and a cancer of one sex goes over that sex's people. Where "
        "the meaning is in doubt, the run stops and says what to do.\n\n"
        "The log accounts for every case. Rates from under 16 cases are hatched on the map."
    )
    FIELDS = {
        "OUTPUT": fields.RATES,
        "EXCLUDED": fields.EXCLUDED,
        "SUMMARY": fields.SUMMARY,
        "REGIONS": fields.SUMMARY,
        "SERIES": fields.SERIES,
        "REGION_SERIES": fields.REGION_SERIES,
    }
    NEW_LAYERS = ("REGIONS",)
    CHOICES = {
        **registry_inputs.CHOICES,
        "first_year": "START_YEAR",
        "last_year": "END_YEAR",
        **{
            term: term.upper()
            for term in "person_years sex sites unknown_age cover_from cover_to accept".split()
        },
    }

    def definitions(self) -> list[p.Definition]:
        sexes = [tr("Both, unless the cases are of one"), tr("Male"), tr("Female"), tr("Both")]
        findings = [f"{number}: {kind.value}" for number, kind in enumerate(KINDS)]
        return [
            p.districts(),
            p.field("AREA_FIELD", tr("District code field")),
            p.region(),
            p.table("CASES", tr("Cases")),
            p.table("POPULATION", tr("Population")),
            p.text("SITES", tr("Sites that count"), "C22.1, C24.0, C24.8, C24.9"),
            p.year("START_YEAR", tr("First year (from the cases if unset)")),
            p.year("END_YEAR", tr("Last year (from the cases if unset)")),
            p.choice("SEX", tr("Sex"), sexes),
            p.choice("STANDARD", tr("Standard population"), [str(s.name) for s in STANDARDS]),
            *p.advanced(
                p.choices("ACCEPT", tr("Findings that you have checked and accept"), findings),
                p.field("COVER_FROM", tr("Field with a district's first year in the registry")),
                p.field("COVER_TO", tr("Field with a district's last year in the registry")),
                p.flag("PERSON_YEARS", tr("The population counts are person-years already")),
                p.number("PERIOD_YEARS", tr("Years in a period of the series"), 1, 1, 100),
                p.number("SCREEN_AGE", tr("Age at which screening begins"), 40, 0, 85),
            ),
            *registry_inputs.column_definitions(),
            p.polygons_out(tr("Age-standardised rates")),
            p.table_out("EXCLUDED", tr("Excluded cases")),
            p.table_out("SUMMARY", tr("Rates by region")),
            p.polygons_out(tr("Map of the regions"), "REGIONS", optional=True, made=False),
            p.table_out("SERIES", tr("Rates by district and period")),
            p.table_out("REGION_SERIES", tr("Rates by region and period")),
            p.file_out("REPORT", tr("Incidence report"), tr("HTML files"), "html"),
            QgsProcessingOutputNumber("CASES_READ", tr("Cases read")),
            QgsProcessingOutputNumber("CASES_COUNTED", tr("Cases counted")),
            QgsProcessingOutputNumber("OVERALL_ASR", tr("ASR over all districts")),
            QgsProcessingOutputString("DESCRIPTION", tr("How the rates were made")),
            QgsProcessingOutputString("CODE_FIELD", tr("The district code field that was used")),
            QgsProcessingOutputString("REGION_FIELD", tr("The region field that was used")),
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.audit.audit import audit
        from ...cca_qgis_plugin.core.rates import account
        from ...cca_qgis_plugin.core.rates.incidence import Incidence
        from ...cca_qgis_plugin.core.registry.assemble import assemble

        districts, accepted = run.districts(), [KINDS[n] for n in run.choices("ACCEPT")]
        read = registry_inputs.read_registry(run, districts)
        registry = assemble(read.sources, _scope(run, districts), run.feedback)
        rates = Incidence(
            *audit(registry, read.places, accepted, run.feedback),
            read.places,
            STANDARDS[run.choice("STANDARD")],
            run.whole("PERIOD_YEARS"),
            run.whole("SCREEN_AGE"),
        )
        by_period = rates.has_years and run.wants("SERIES")
        together(lambda: by_period and rates.series, lambda: (rates.districts, rates.summary))
        account.log_rates(rates, run.feedback)
        _write(run, districts, rates, read.unusual_region)
        overall = float(rates.summary["asr"].iloc[-1])
        run.results |= {
            "CASES_READ": registry.ledger.read,
            "CASES_COUNTED": registry.ledger.counted,
            "OVERALL_ASR": overall if overall >= 0 else None,
            "DESCRIPTION": account.describe(rates),
            "CODE_FIELD": read.code_field,
            "REGION_FIELD": read.region_field,
        }


def _scope(run: Run, districts: Districts) -> Scope:
    from ...cca_qgis_plugin.core.registry.assemble import Scope
    from ...cca_qgis_plugin.core.registry.period import cover_years
    from ...cca_qgis_plugin.core.tables.sex import BOTH, FEMALE, MALE

    names = [run.text("COVER_FROM"), run.text("COVER_TO")]
    ends = [districts.table(name).column(name) if name else None for name in names]
    return Scope(
        run.whole("START_YEAR") or None,
        run.whole("END_YEAR") or None,
        run.ticked("PERSON_YEARS"),
        (None, MALE, FEMALE, BOTH)[run.choice("SEX")],
        cover_years(ends[0], ends[1], len(districts)),
        run.ticked("RECOGNISE"),
    )


def _write(run: Run, districts: Districts, rates: Incidence, with_regions: bool) -> None:
    from ...cca_qgis_plugin.layers import styles
    from ...cca_qgis_plugin.layers.attributes import dissolved
    from ...cca_qgis_plugin.layers.features import Features

    def scoped(declared: fields.Fields) -> fields.Fields:
        return fields.in_scope(rates.scope, declared, str(rates.registry.period))

    run.made["INCIDENCE"] = rates
    run.write_table("EXCLUDED", rates.registry.ledger.excluded(), fields.EXCLUDED)
    run.write_table("SUMMARY", rates.summary, scoped(fields.SUMMARY))
    by_period = rates.has_years or not run.is_step  # a study goes on without them
    if by_period and run.wants("SERIES"):
        run.write_table("SERIES", rates.series, fields.SERIES)
    if by_period and run.wants("REGION_SERIES"):
        run.write_table("REGION_SERIES", rates.region_series, fields.REGION_SERIES)
    if run.wants("REGIONS"):
        numbers, names = rates.region_numbers
        # Without regions, the one row for all districts is drawn.
        rows, group = (rates.summary[:-1], numbers) if names else (rates.summary, numbers + 1)
        regions = Features.of_table(rows, scoped(fields.SUMMARY))
        style = styles.sequential("asr", rows["asr"].to_numpy(), "region", styles.UNSTABLE)
        run.write_features("REGIONS", dissolved(districts, group, regions), style)
    asr = rates.districts["asr"].to_numpy()
    style = styles.sequential("asr", asr, districts.name_field(), styles.UNSTABLE)
    table = (
        rates.districts.assign(summed_in=rates.places.region) if with_regions else rates.districts
    )
    run.write("OUTPUT", districts, table, scoped(fields.RATES), style)
    run.write_file("REPORT", lambda path: _report(run, rates, path))


def _report(run: Run, rates: Incidence, path: Path) -> None:
    from ...cca_qgis_plugin.report.incidence import IncidencePart
    from ...cca_qgis_plugin.report.page import write_report

    write_report(path, {"rates": run.map_of("OUTPUT")}, IncidencePart(rates))
