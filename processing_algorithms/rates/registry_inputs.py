"""The parameters of cca:asr that say what the registry's files hold, and reading by them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from ...cca_qgis_plugin.core.errors import InputError
from ...cca_qgis_plugin.core.feedback import together
from ...cca_qgis_plugin.core.i18n import tr
from ..framework import parameters as p

if TYPE_CHECKING:
    import numpy as np

    from ...cca_qgis_plugin.core.audit.places import Places
    from ...cca_qgis_plugin.core.registry.assemble import Sources
    from ...cca_qgis_plugin.core.registry.columns import CaseFields
    from ...cca_qgis_plugin.core.tables.table import Table
    from ...cca_qgis_plugin.layers.read.districts import Districts
    from ..framework.run import Run

_CASE_KEYS = ("area", "age", "birth", "sex", "date", "site", "count", "male", "female")
_POPULATION_KEYS = ("area", "count", "age", "sex", "year", "male", "female")
CHOICES = {
    **{f"cases.{key}": f"CASE_{key.upper()}" for key in _CASE_KEYS},
    **{f"population.{key}": f"POP_{key.upper()}" for key in _POPULATION_KEYS},
    "population.wide": "POP_COLUMNS",
    "population.sum_repeated": "SUM_REPEATED",
    "districts.code": "AREA_FIELD",
    "districts.region": "REGION",
}


class Read(NamedTuple):
    sources: Sources
    places: Places
    code_field: str
    region_field: str
    unusual_region: bool  # suppression would not recognise it


def column_definitions() -> list[p.Definition]:
    return p.advanced(
        p.field("CASE_AREA", tr("Cases: district code"), "CASES"),
        p.field("CASE_AGE", tr("Cases: age"), "CASES"),
        p.field("CASE_SEX", tr("Cases: sex"), "CASES"),
        p.field("CASE_DATE", tr("Cases: date or year of diagnosis"), "CASES"),
        p.field("CASE_SITE", tr("Cases: site code"), "CASES"),
        p.field("CASE_BIRTH", tr("Cases: date of birth, in place of age"), "CASES"),
        p.field("CASE_COUNT", tr("Cases: number of cases in the row"), "CASES"),
        p.number("UNKNOWN_AGE", tr("Cases: code for unknown age"), 999, -99999, 99999),
        p.text("CASE_MALE", tr("Cases: value for male")),
        p.text("CASE_FEMALE", tr("Cases: value for female")),
        p.field("POP_AREA", tr("Population: district code"), "POPULATION"),
        p.field("POP_COUNT", tr("Population: count"), "POPULATION"),
        p.field("POP_AGE", tr("Population: age band"), "POPULATION"),
        p.field("POP_SEX", tr("Population: sex"), "POPULATION"),
        p.field("POP_YEAR", tr("Population: year"), "POPULATION"),
        p.field(
            "POP_COLUMNS", tr("Population: age columns of a wide table"), "POPULATION", many=True
        ),
        p.text("POP_MALE", tr("Population: value for male")),
        p.text("POP_FEMALE", tr("Population: value for female")),
        p.flag("SUM_REPEATED", tr("Population: add up repeated rows")),
        p.flag("RECOGNISE", tr("Recognise the columns that are not chosen"), True),
        p.encoding(),
    )


def read_registry(run: Run, districts: Districts) -> Read:
    from ...cca_qgis_plugin.core.audit.places import Places
    from ...cca_qgis_plugin.core.registry import columns
    from ...cca_qgis_plugin.core.registry.assemble import Sources
    from ...cca_qgis_plugin.core.registry.cases import districts_at
    from ...cca_qgis_plugin.core.registry.population_rows import PopulationFields
    from ...cca_qgis_plugin.layers.attributes import attribute_table

    chosen: dict[str, Any] = {key: run.text(f"POP_{key.upper()}") for key in _POPULATION_KEYS}
    chosen["wide"] = run.names("POP_COLUMNS")
    run.feedback.check()
    measures = chosen["wide"] or [chosen["age"], chosen["count"]]
    named = [name for name in (chosen["area"], chosen["sex"], chosen["year"], *measures) if name]
    fields = _case_fields(run)
    people, (records, lonlat), attributes, _ = together(
        lambda: run.inputs["POPULATION"].read(named, run.feedback, others=True),
        lambda: _records(run, fields),
        lambda: attribute_table(districts),
        lambda: districts.polygons,
    )
    run.feedback.progress(0.3)
    code, region, recognise = run.text("AREA_FIELD"), run.text("REGION"), run.ticked("RECOGNISE")
    code = code or columns.code_field(attributes, people, chosen["area"], run.feedback)
    guessed = recognise and not region
    usual = columns.region_field(attributes, run.feedback if guessed else run.feedback.silent())
    region = usual if guessed else region
    codes = run.codes(districts, code)
    if recognise:
        chosen = columns.population_columns(people, chosen, codes, run.feedback)
    if not chosen["area"]:
        message = tr(
            "No column of '{table}' has the codes of '{layer}'. Choose the one with its district "
            "codes.",
            table=people.name,
            layer=districts.name,
        )
        raise InputError(message, about=["population.area", "districts.code"])
    of_people = PopulationFields(sum_repeated=run.ticked("SUM_REPEATED"), **chosen)
    located = None if lonlat is None else districts_at(lonlat, districts.polygons)
    if recognise:
        by_code = codes if located is None else None
        fields = columns.case_columns(records, fields, by_code, run.feedback)
    fields.check(records.name, located is not None)
    sources = Sources(records, fields, located, people, of_people, codes)
    places = Places(
        districts.name,
        codes.labels,
        districts.names(districts.name_field() or code),
        districts.polygons,
        districts.texts(region) if region else None,
    )
    return Read(sources, places, code, region, region.lower() not in ("", usual.lower()))


def _case_fields(run: Run) -> CaseFields:
    from ...cca_qgis_plugin.core.registry.columns import CaseFields

    named: dict[str, Any] = {key: run.text(f"CASE_{key.upper()}") for key in _CASE_KEYS}
    return CaseFields(sites=run.text("SITES"), unknown_age=run.whole("UNKNOWN_AGE"), **named)


def _records(run: Run, fields: CaseFields) -> tuple[Table, np.ndarray | None]:
    """The cases, with their longitude and latitude if they are placed by their points."""
    source = run.inputs["CASES"]
    if source.has_points and not fields.area:
        return source.read_points(fields.names, run.feedback, others=True, private=True)
    return source.read(fields.names, run.feedback, others=True, private=True), None
