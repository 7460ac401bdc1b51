"""From the two tables to the cube."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback, together
from ..i18n import tr
from ..tables.codes import AreaCodes
from ..tables.sex import BOTH, FEMALE, MALE, UNKNOWN
from ..tables.table import Table
from . import cases
from .bands import BANDS, standard_band
from .case_ages import case_ages
from .columns import CaseFields
from .cube import Cube
from .ledger import Ledger, Reason
from .one_sex import SEXES, case_sexes, sex_of_cases, sex_of_people, sex_of_sites
from .period import Period, whole_years
from .population import Population, person_years
from .population_rows import PopulationFields, read_population_rows


class Sources(NamedTuple):
    records: Table
    case_fields: CaseFields
    located: np.ndarray | None  # each record's district, where the records are points
    people: Table
    population_fields: PopulationFields
    codes: AreaCodes


class Scope(NamedTuple):
    """What the analyst asked for."""

    first_year: int | None
    last_year: int | None
    person_years: bool  # the population counts are person-years already
    sex: int | None  # None leaves it to the sites and the cases
    cover: np.ndarray  # each district's first and last year in the registry; NaN for none
    recognise: bool  # whether columns that were not chosen may leave records out


@dataclass(frozen=True)
class Registry:
    cube: Cube  # of the study's sex, where and when the registry covers
    covered: np.ndarray  # by district
    sex: int
    population: Population  # of everyone, covered or not
    recognise: bool
    fields: CaseFields
    ledger: Ledger
    records: pd.DataFrame  # of the rows that count: district, village, year, month, sex, age, cases
    around: pd.Series  # of a study of one year: the file's cases by district and year, near it

    @property
    def period(self) -> Period:
        return self.population.period

    @property
    def sites(self) -> str:
        return self.fields.sites.strip() if self.fields.site else ""

    def people(self, everyone: np.ndarray) -> np.ndarray:
        """An array whose last axes are sex and band, without the other sex."""
        return _of_sex(everyone, self.sex)


def assemble(sources: Sources, scope: Scope, feedback: Feedback) -> Registry:
    codes = sources.codes
    rows, (ledger, fields) = together(
        lambda: read_population_rows(sources.people, sources.population_fields, codes, feedback),
        lambda: _of_the_disease(sources.records, sources.case_fields, scope.recognise, feedback),
    )
    feedback.check()
    records, period = _dated(ledger, sources, scope, feedback)
    population, around = person_years(rows, codes, period, feedback), _around(records, period)
    feedback.check()
    covered = _covered(scope.cover, population.period.years)
    records = _in_scope(records, ledger, sources, population.period, covered)
    sex, records = _with_sex(records, ledger, fields, population, scope.sex, feedback)
    _refuse_no_case(ledger)
    records["age"], starts = case_ages(ledger.table, fields, feedback)
    exposure = _of_sex(population.person_years, sex)
    exposure = exposure if covered.all() else exposure * covered[:, :, None, None]
    if not (fields.date and population.period.years):
        exposure = exposure.sum(axis=1, keepdims=True)
    counts = _tally(records, exposure.shape[:2], population.period)
    cube = Cube(counts, exposure, population.starts & starts)
    _refuse_unmatched_sex(counts, population.person_years)
    return Registry(
        cube, covered.any(axis=1), sex, population, scope.recognise, fields, ledger, records, around
    )


def _around(records: pd.DataFrame, period: Period) -> pd.Series:
    near = records[:0]
    if period.years and len(period.years) == 1:
        near = records[(records["district"] >= 0) & (abs(records["year"] - period.years[0]) <= 3)]
    return near.groupby(["district", "year"])["cases"].sum()


def _of_the_disease(
    records: Table, fields: CaseFields, recognise: bool, feedback: Feedback
) -> tuple[Ledger, CaseFields]:
    ledger = cases.open_ledger(records, fields)
    if recognise and cases.is_canreg(ledger.table):
        cases.keep_confirmed(ledger)
        fields = _with_canreg_age(ledger.table, fields, feedback)
    if recognise and not fields.count:
        cases.keep_once(ledger, fields)
    cases.keep_sites(ledger, fields)
    _refuse_no_case(ledger)
    return ledger, fields


def _with_canreg_age(table: Table, fields: CaseFields, feedback: Feedback) -> CaseFields:
    texts = table.column(fields.age).texts if fields.age else []
    if "99" not in texts or max(map(len, texts)) > 2 or fields.unknown_age != 999:
        return fields
    feedback.info(tr("Age 99 is taken as unknown, as CanReg5 codes it in a two-digit field."))
    return replace(fields, unknown_age=99)


def _dated(
    ledger: Ledger, sources: Sources, scope: Scope, feedback: Feedback
) -> tuple[pd.DataFrame, Period]:
    """The district, date and cases of each row that is still in, and the study's period."""
    fields, first, last = sources.case_fields, scope.first_year, scope.last_year
    given = Period.between(first, last, scope.person_years) if first and last else None
    records = pd.DataFrame({"year": 0, "month": 0}, range(len(ledger.rows)))
    if fields.date and (first or last or not scope.person_years or sources.population_fields.year):
        records = cases.dates_of(ledger, fields, given.years if given else None)
    records["cases"] = ledger.weight[ledger.rows]
    if sources.located is None:
        records = records.assign(**sources.codes.match(ledger.table.column(fields.area))._asdict())
    else:
        records = records.assign(district=sources.located[ledger.rows], village=0)
    if not given and not (scope.person_years and not first and not last):
        ours = records.query("district >= 0 and year > 0")
        if years := _whole_years(ours, scope.cover):
            first, last = first or years[0], last or years[-1]
            feedback.info(
                tr(
                    "The period is taken to be {first} to {last}, which the cases cover whole.",
                    first=first,
                    last=last,
                )
            )
    return records, Period.between(first, last, scope.person_years)


def _whole_years(records: pd.DataFrame, cover: np.ndarray) -> range | None:
    """Districts that join or leave change the counts, so each cover is judged alone."""
    first, last = cover[records["district"]].T
    records = records.assign(first=first, last=last).query("first <= year <= last")
    spans = [
        whole_years(*(part[name].to_numpy() for name in ("year", "month", "cases")))
        for _, part in records.groupby(["first", "last"])
    ]
    found = [span for span in spans if span]
    return range(min(s.start for s in found), max(s.stop for s in found)) if found else None


def _covered(cover: np.ndarray, years: range | None) -> np.ndarray:
    """By district and year of the study."""
    if years is None:
        return ~np.isnan(cover).any(axis=1, keepdims=True)
    return (cover[:, :1] <= np.array(years)) & (np.array(years) <= cover[:, 1:])


def _in_scope(
    records: pd.DataFrame, ledger: Ledger, sources: Sources, period: Period, covered: np.ndarray
) -> pd.DataFrame:
    """The records in the period, in the districts and under the registry's cover."""
    fields = sources.case_fields
    dated = bool(fields.date and period.years)
    if dated:
        year = records["year"].to_numpy()
        ledger.exclude({Reason.NO_DATE: year == 0, Reason.OTHER_YEAR: ~period.holds(year)})
        records = records[period.holds(year)]
    district, stray = records["district"].to_numpy(), np.zeros(len(records), bool)
    if sources.located is None:
        known = sources.people.column(sources.population_fields.area)
        stray = cases.stray_codes(ledger.table.column(fields.area), district, sources.codes, known)
    cases.keep_placed(ledger, district, stray)
    records = records[district >= 0]
    inside = covered.any(axis=1)[records["district"]]
    if dated and period.years:
        inside = covered[records["district"], records["year"] - period.years.start]
    ledger.exclude({Reason.NOT_COVERED: ~inside})
    return records[inside]


def _with_sex(
    records: pd.DataFrame,
    ledger: Ledger,
    fields: CaseFields,
    population: Population,
    asked: int | None,
    feedback: Feedback,
) -> tuple[int, pd.DataFrame]:
    """The study's sex, and its records with their own."""
    sexes = case_sexes(ledger.table, fields)
    plain = sex_of_sites(fields.sites)
    if plain == BOTH:
        plain = sex_of_cases(sexes, records["cases"].to_numpy())
    sex = plain if plain != BOTH else sex_of_people(population.person_years, sexes)
    sex = sex if asked is None else asked
    if sex == BOTH:
        return sex, records.assign(sex=sexes)
    feedback.info(tr("Every rate is for {sex} alone, over their own people.", sex=SEXES[sex]))
    if sex == plain or not fields.sex:
        sexes = np.where(sexes == UNKNOWN, sex, sexes)
    ledger.exclude({Reason.NO_SEX: sexes == UNKNOWN, Reason.OTHER_SEX: sexes != sex})
    return sex, records[sexes == sex].assign(sex=sex)


def _of_sex(people: np.ndarray, sex: int) -> np.ndarray:
    """A population that is not split by sex is taken to be of that sex; the audit asks."""
    if sex == BOTH:
        return people
    own = np.zeros(people.shape)
    own[..., sex, :] = people[..., sex if people[..., :UNKNOWN, :].any() else UNKNOWN, :]
    return own


def _tally(records: pd.DataFrame, areas_and_years: tuple[int, ...], period: Period) -> np.ndarray:
    age, shape = records["age"].to_numpy(), (*areas_and_years, 3, BANDS + 1)
    band = np.where(np.isnan(age), BANDS, standard_band(np.nan_to_num(age)))
    year = records["year"] - period.years.start if period.years and shape[1] > 1 else 0
    cell = np.ravel_multi_index((records["district"], year, records["sex"], band), shape)
    return np.bincount(cell, records["cases"], np.prod(shape)).reshape(shape)


def _refuse_no_case(ledger: Ledger) -> None:
    if not ledger.counted:
        remedy = tr("No case counts. Check the area codes, the sites and the period.")
        raise InputError(f"{ledger.account()} {remedy}")


def _refuse_unmatched_sex(counts: np.ndarray, people: np.ndarray) -> None:
    """Cases of both sexes over the population of one would double the pooled rate."""
    has_cases, has_people = (part.sum(axis=(0, 1)).any(axis=1) for part in (counts, people))
    for sex in (MALE, FEMALE):
        if has_people[:UNKNOWN].any() and has_cases[sex] and not has_people[sex]:
            message = tr(
                "The cases include {sex}, but the population has none. Add them to it, or choose "
                "the other sex.",
                sex=SEXES[sex],
            )
            raise InputError(message, about=["sex"])
