"""Person-years by district, sex and age band."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.codes import AreaCodes
from ..tables.sex import BOTH, FEMALE, MALE, UNKNOWN
from .bands import BandProblem, spans_of, standard_band, starts_of
from .period import Period
from .population_rows import PopulationRows
from .standards import BANDS


@dataclass(frozen=True)
class Population:
    person_years: np.ndarray  # district, sex (male, female, not split), band
    starts: np.ndarray  # district, band: see bands.py
    lacks_a_sex: np.ndarray  # the table has both sexes, and this district only one
    years: float  # how many years the person-years span; NaN if that is not known

    @property
    def by_sex(self) -> bool:
        return bool(self.person_years[:, [MALE, FEMALE]].any())


def person_years(
    rows: PopulationRows, codes: AreaCodes, period: Period, feedback: Feedback
) -> Population:
    frame, count = rows.frame, len(codes)
    sex = frame["sex"].to_numpy()
    series = frame["district"].to_numpy(np.int64) * 3 + np.where(sex == BOTH, UNKNOWN, sex)
    year, years = pd.factorize(frame["year"].to_numpy(), sort=True)
    given = np.zeros((count * 3, len(years)), bool)
    given[series, year] = True
    _check_years(years, period, rows.ages.table.name, feedback)

    spans = spans_of(rows.bands)
    band = standard_band(np.array([first for first, _ in spans]))[frame["band"].to_numpy()]
    weighted = frame["count"].to_numpy() * _year_weights(given, years, period, codes)[series, year]
    totals = np.bincount(series * BANDS + band, weighted, count * 3 * BANDS)

    has_sex = given.any(axis=1).reshape(count, 3)[:, [MALE, FEMALE]]
    lacks_a_sex = (has_sex.sum(axis=1) == 1) & has_sex.any(axis=0).all()
    starts = _starts(rows, series * len(years) + year, len(years), codes)
    span = len(period.years) if period.years else np.nan
    return Population(totals.reshape(count, 3, BANDS), starts, lacks_a_sex, span)


def _patterns(present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row with each distinct pattern of a boolean matrix, and each row's pattern."""
    packed = np.packbits(present, axis=1)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def _year_weights(
    given: np.ndarray, years: np.ndarray, period: Period, codes: AreaCodes
) -> np.ndarray:
    examples, pattern = _patterns(given)
    weights = np.zeros((len(examples), len(years)))
    for row, series in zip(weights, examples):
        has = given[series]
        if not has.any():
            continue
        row[has] = period.weights(years[has])
        absent = years[~has & period.holds(years)]
        if period.person_years and len(absent):
            raise InputError(
                tr(
                    "District {code} has no person-years for {year}, which other districts have. "
                    "Add its rows, or give populations with a first and last year instead.",
                    code=codes.labels[series // 3],
                    year=absent[0],
                )
            )
    return weights[pattern]


def _check_years(years: np.ndarray, period: Period, table: str, feedback: Feedback) -> None:
    if period.years is None or not years.any() or period.holds(years).any():
        return
    message = tr(
        "'{table}' has the years {first} to {last}, and none of them is in the study period.",
        table=table,
        first=years[0],
        last=years[-1],
    )
    if period.person_years:
        raise InputError(f"{message} {tr('Correct the period or the year field.')}")
    feedback.warn(message)


def _starts(rows: PopulationRows, census: np.ndarray, years: int, codes: AreaCodes) -> np.ndarray:
    """Each district's bands: those common to all its censuses (one sex in one year)."""
    spans = spans_of(rows.bands)
    index, censuses = pd.factorize(census)
    present = np.zeros((len(censuses), len(spans)), bool)
    present[index, rows.frame["band"].to_numpy()] = True
    examples, pattern = _patterns(present)
    by_pattern = []
    for example in examples:
        try:
            by_pattern.append(
                starts_of(rows.bands, spans, np.flatnonzero(present[example]).tolist())
            )
        except BandProblem as problem:
            code = codes.labels[censuses[example] // years // 3]
            raise rows.ages.error(
                problem.band, tr("in district {code} {problem}", code=code, problem=problem)
            ) from problem
    starts = np.ones((len(codes), BANDS), bool)
    merged_census, merged_band = np.nonzero(~np.array(by_pattern)[pattern])
    starts[censuses[merged_census] // years // 3, merged_band] = False
    return starts
