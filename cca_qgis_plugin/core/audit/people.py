"""Faults in the population: its unit, its years, its sex and its gaps."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..arrays import divide
from ..i18n import phrase, tr
from ..registry.assemble import Registry
from ..registry.one_sex import SEXES, sex_of_sites
from ..tables.sex import BOTH, UNKNOWN
from .findings import Finding, Kind
from .places import Places
from .records import MATERIAL

_HIGHEST_CRUDE = 2000  # all cancers together reach about 800 per 100,000
_WIDEST_RATIO = 60  # of a region's rate to the others'; one in thousands may truly have a tenth
_FARTHEST_YEARS = 5


def too_small(registry: Registry, places: Places) -> Iterator[Finding]:
    """People in thousands: everywhere, or in regions with hundreds of times the others' rate."""
    remedy = tr("If its counts are in thousands, multiply them by 1,000.")
    for evidence in list(_small_overall(registry, places.area_km2)) or _small_in(registry, places):
        yield Finding(Kind.POPULATION_SIZE, evidence, remedy, ("population.count",))


def _small_in(registry: Registry, places: Places) -> Iterator[str]:
    regions, cube = places.groupings[0], registry.cube
    cases, years = (regions.total(n.sum(axis=(1, 2, 3))) for n in (cube.cases, cube.person_years))
    others = divide(cases.sum() - cases, years.sum() - years)
    crude = divide(cases, years)
    for number in np.flatnonzero((cases >= 3) & (crude > _WIDEST_RATIO * others) & (others > 0)):
        yield tr(
            "'{table}' gives {region} {years:,.0f} person-years, and {ratio:,.0f} times the "
            "others' crude rate.",
            table=registry.population.table,
            region=regions.name(int(number)),
            years=years[number],
            ratio=crude[number] / others[number],
        )


def _small_overall(registry: Registry, area_km2: np.ndarray) -> Iterator[str]:
    cube, population = registry.cube, registry.population
    crude = 1e5 * cube.cases.sum() / max(cube.person_years.sum(), 1e-9)
    people = population.person_years.sum(axis=(1, 2, 3)) / registry.period.length
    peopled = people > 0
    deserted = peopled.any() and (
        people[peopled].sum() < np.nansum(area_km2[peopled]) or np.median(people[peopled]) < 100
    )
    if crude > _HIGHEST_CRUDE or (deserted and crude > _HIGHEST_CRUDE / 40):
        yield tr(
            "'{table}' gives {years:,.0f} person-years, and a crude rate of {crude:,.0f} per "
            "100,000.",
            table=population.table,
            years=cube.person_years.sum(),
            crude=crude,
        )


def wrong_years(registry: Registry) -> Iterator[Finding]:
    given, period = registry.population.years, registry.period
    if not given.any():
        return
    evidence = tr(
        "'{table}' has only the years {years}.",
        table=registry.population.table,
        years=", ".join(map(str, given)),
    )
    if period.person_years:
        dated = registry.records["year"]
        needed = set(period.years or [*range(given[0], given[-1] + 1), *dated[dated > 0].unique()])
        if not needed <= set(given):
            remedy = tr(
                "Those look like censuses, not person-years. Untick person-years, and give the "
                "first and last year."
            )
            yield Finding(Kind.POPULATION_YEARS, evidence, remedy, ("person_years",))
    elif period.years:
        away = np.abs(np.clip(period.years, given[0], given[-1]) - period.years)
        if away.mean() > _FARTHEST_YEARS:
            remedy = tr(
                "They are far from {period}, and populations age. Add a nearer year.", period=period
            )
            yield Finding(Kind.POPULATION_YEARS, evidence, remedy, ("population.year",))


def gaps(registry: Registry, places: Places) -> Iterator[Finding]:
    population = registry.population
    doubts = {
        phrase(
            "'{table}' has almost nobody of a sex in one year, but people in another, in: {names}."
        ): population.emptied,
        phrase(
            "'{table}' has a village that lacks a year or a sex in: {names}."
        ): population.uneven,
    }
    for doubt, districts in doubts.items():
        if (districts & registry.covered).any():
            names = places.listed(districts & registry.covered)
            evidence = tr(doubt.message, table=population.table, names=names)
            remedy = tr(
                "Add the missing counts, multiply any that are in thousands, or remove that year's "
                "rows of those districts."
            )
            yield Finding(Kind.POPULATION_GAPS, evidence, remedy)
    if population.unknown_age > MATERIAL:
        evidence = tr(
            "'{table}': {share:.0%} of the people are of unknown age, and are left out.",
            table=population.table,
            share=population.unknown_age,
        )
        yield Finding(Kind.POPULATION_GAPS, evidence, tr("Share them among the age bands."))


def unsplit_sexes(registry: Registry) -> Iterator[Finding]:
    """A study of one sex, from a table that does not say which sex it holds."""
    if registry.sex == BOTH:
        return
    unsplit = {}
    if not registry.population.person_years[:, :, :UNKNOWN].any():
        unsplit["population.sex"] = registry.population.table
    if not registry.fields.sex and sex_of_sites(registry.fields.sites) != registry.sex:
        unsplit["cases.sex"] = registry.ledger.all.name
    for choice, table in unsplit.items():
        evidence = tr(
            "The study is of {sex}, but '{table}' does not tell the sexes apart.",
            sex=SEXES[registry.sex],
            table=table,
        )
        remedy = tr("If it holds both, the rates would be far out: give it by sex.")
        yield Finding(Kind.ONE_SEX, evidence, remedy, (choice,))
