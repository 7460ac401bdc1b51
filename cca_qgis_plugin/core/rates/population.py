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
    period: Period  # narrowed to the table's years, where those are person-years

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
    period = period.covered_by(years, rows.ages.table.name, feedback)

    spans = spans_of(rows.bands)
    band = standard_band(np.array([first for first, _ in spans]))[frame["band"].to_numpy()]
    weighted = frame["count"].to_numpy() * _year_weights(given, years, period, codes)[series, year]
    totals = np.bincount(series * BANDS + band, weighted, count * 3 * BANDS)

    has_sex = given.any(axis=1).reshape(count, 3)[:, [MALE, FEMALE]]
    lacks_a_sex = (has_sex.sum(axis=1) == 1) & has_sex.any(axis=0).all()
    census = (series * len(years) + year) * 100 + frame["village"].to_numpy()
    starts = _starts(rows, census, len(years), codes)
    people = np.bincount(census // 100, frame["count"], given.size).reshape(given.shape)
    emptied = (given & (people == 0)).any(axis=1) & people.any(axis=1)
    doubts = {
        tr("have nobody in one year but people in another"): emptied.reshape(count, 3).any(axis=1),
        tr("have fewer age bands than others"): (starts != starts.any(axis=0)).any(axis=1),
        tr("have a village that lacks a year or a sex"): _uneven_villages(frame, count),
    }
    _warn(doubts, codes, feedback)
    return Population(totals.reshape(count, 3, BANDS), starts, lacks_a_sex, period)


def _uneven_villages(frame: pd.DataFrame, count: int) -> np.ndarray:
    villages = frame[frame["village"] > 0].drop_duplicates(["district", "village", "year", "sex"])
    kinds = villages.groupby(["district", "village"]).size().groupby("district").nunique()
    return np.isin(np.arange(count), kinds.index[kinds > 1])


def _warn(doubts: dict[str, np.ndarray], codes: AreaCodes, feedback: Feedback) -> None:
    """These can be true of a real population, but are more often rows that went missing."""
    for doubt, districts in doubts.items():
        if districts.any():
            feedback.warn(
                tr(
                    "Check the population: {count} districts, such as {code}, {doubt}. If rows "
                    "are missing, their rates are wrong.",
                    count=districts.sum(),
                    code=codes.labels[districts.argmax()],
                    doubt=doubt,
                )
            )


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


def _starts(rows: PopulationRows, census: np.ndarray, years: int, codes: AreaCodes) -> np.ndarray:
    """Each district's bands: those common to all its censuses (a village, sex and year)."""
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
            code = codes.labels[censuses[example] // (100 * years * 3)]
            raise rows.ages.error(
                problem.band, tr("in district {code} {problem}", code=code, problem=problem)
            ) from problem
    starts = np.ones((len(codes), BANDS), bool)
    merged_census, merged_band = np.nonzero(~np.array(by_pattern)[pattern])
    starts[censuses[merged_census] // (100 * years * 3), merged_band] = False
    return starts
