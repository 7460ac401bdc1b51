"""From the two tables to the cube."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.codes import AreaCodes
from ..tables.sex import FEMALE, MALE, UNKNOWN
from ..tables.table import Table
from .case_fields import CaseFields
from .cases import Cases, count_cases
from .cube import Cube
from .period import Period
from .population import person_years
from .population_rows import PopulationFields, read_population_rows


@dataclass(frozen=True)
class Registry:
    cube: Cube
    cases: Cases
    period: Period
    lacks_a_sex: np.ndarray  # the population has both sexes, and this district only one


def assemble(
    records: Table,
    case_fields: CaseFields,
    district: np.ndarray,
    people: Table,
    population_fields: PopulationFields,
    codes: AreaCodes,
    period: Period,
    feedback: Feedback,
) -> Registry:
    """`district` is that of each of the case `records`."""
    rows = read_population_rows(people, population_fields, codes, feedback)
    population = person_years(rows, codes, period, feedback)
    cases = count_cases(records, case_fields, district, len(codes), population.period, feedback)
    exposure = population.person_years
    if cases.counts.shape[1] == 1:
        exposure = exposure.sum(axis=1, keepdims=True)
    cube = Cube(cases.counts, exposure, population.starts & cases.starts)
    _refuse_unmatched_sex(cube)
    return Registry(cube, cases, population.period, population.lacks_a_sex)


def _refuse_unmatched_sex(cube: Cube) -> None:
    """Cases of both sexes over the population of one would double the pooled rate."""
    has_cases, has_people = (part.any(axis=(0, 1, 3)) for part in (cube.cases, cube.person_years))
    for sex, label in ((MALE, tr("males")), (FEMALE, tr("females"))):
        if has_people[:UNKNOWN].any() and has_cases[sex] and not has_people[sex]:
            raise InputError(
                tr(
                    "The cases include {sex}, but the population has none. Add them to it, or "
                    "filter the cases to the other sex.",
                    sex=label,
                )
            )
