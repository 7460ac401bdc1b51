"""Person-years by district, year, sex and age band."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import patterns
from ..errors import InputError
from ..feedback import Feedback, together
from ..i18n import first_few, tr
from ..tables.codes import AreaCodes
from ..tables.sex import FEMALE, MALE, UNKNOWN
from .bands import BANDS, BandProblem, spans_of, standard_band, starts_of
from .period import Period
from .population_rows import PopulationRows


@dataclass(frozen=True)
class Population:
    person_years: np.ndarray  # district, year, sex (male, female, not split), band
    starts: np.ndarray  # district, band: see bands.py
    lacks_a_sex: np.ndarray  # the table has both sexes, and this district only one
    period: Period  # narrowed to the table's years, where those are person-years
    table: str
    years: np.ndarray  # that the table gives; one 0 if it has none
    unknown_age: float  # the share of its people who are left out for that
    parts: pd.DataFrame  # district and village, where it gives any village
    emptied: np.ndarray  # districts with under a hundredth of a sex's people in one of their years
    uneven: np.ndarray  # districts with a village that lacks a year or a sex


def person_years(
    rows: PopulationRows, codes: AreaCodes, period: Period, feedback: Feedback
) -> Population:
    """Each district's person-years in each year of the period."""
    frame, count = rows.frame, len(codes)
    district, sex = frame["district"].to_numpy(), np.minimum(frame["sex"].to_numpy(), UNKNOWN)
    year, years = pd.factorize(frame["year"].to_numpy(), sort=True)
    shape = (count, len(years), 3)
    census = np.ravel_multi_index((district, year, sex), shape)
    given = np.bincount(census, minlength=np.prod(shape)).reshape(shape) > 0
    table = rows.ages.table.name
    period = period.covered_by(years, table)

    first_ages = np.array([first for first, _ in spans_of(rows.bands)])
    band = standard_band(first_ages)[frame["band"].to_numpy()]
    by_band, starts = together(
        lambda: np.bincount(census * BANDS + band, frame["count"], given.size * BANDS),
        lambda: _starts(rows, census, codes),
    )
    by_band = by_band.reshape(*shape, BANDS)
    yearly = _in_each_year(by_band, given, years, period, codes)

    has_sex = given.any(axis=1)[:, [MALE, FEMALE]]
    lacks_a_sex = (has_sex.sum(axis=1) == 1) & has_sex.all(axis=1).any()
    people = by_band.sum(axis=3)
    emptied = (given & (100 * people < people.max(axis=1, keepdims=True))).any(axis=1)
    if (coarser := (starts != starts.any(axis=0)).any(axis=1)).any():
        feedback.info(
            tr(
                "'{table}': these districts have fewer age bands than others, and are standardised "
                "on their own: {districts}.",
                table=table,
                districts=first_few(codes.labels[coarser]),
            )
        )
    parts = frame[["district", "village"]]
    return Population(
        yearly,
        starts,
        lacks_a_sex,
        period,
        table,
        years,
        unknown_age=rows.unknown_age / (people.sum() + rows.unknown_age or 1),
        parts=parts.drop_duplicates() if parts["village"].any() else parts[:0].copy(),
        emptied=emptied.any(axis=1),
        uneven=_uneven_villages(frame, count),
    )


def _uneven_villages(frame: pd.DataFrame, count: int) -> np.ndarray:
    villages = frame[frame["village"] > 0].drop_duplicates(["district", "village", "year", "sex"])
    kinds = villages.groupby(["district", "village"]).size().groupby("district").nunique()
    return np.isin(np.arange(count), kinds.index[kinds > 1])


def _in_each_year(
    people: np.ndarray, given: np.ndarray, years: np.ndarray, period: Period, codes: AreaCodes
) -> np.ndarray:
    """From the table's years to the study's. The axes are district, year, sex and band."""
    if (
        period.years
        and np.array_equal(years, period.years)
        and (given.all(1) == given.any(1)).all()
    ):
        return people
    series = given.swapaxes(1, 2).reshape(-1, len(years))
    examples, pattern = patterns(series)
    yearly = np.zeros((len(codes), len(period.years or [0]), 3, BANDS))
    for number, has in enumerate(series[examples]):
        district, sex = np.nonzero(pattern.reshape(-1, 3) == number)
        if not has.any():
            continue
        absent = years[~has & period.holds(years)]
        if period.person_years and len(absent):
            raise InputError(
                tr(
                    "District {code} has no person-years for {year}, which other districts have. "
                    "Add its rows, or give populations with a first and last year instead.",
                    code=codes.labels[district[0]],
                    year=absent[0],
                )
            )
        weights = np.zeros((len(years), yearly.shape[1]))
        weights[has] = period.weights(years[has])
        yearly[district, :, sex] = np.einsum(
            "gy,dgb->dyb", weights, people[district, :, sex], optimize=True
        )
    return yearly


def _starts(rows: PopulationRows, census: np.ndarray, codes: AreaCodes) -> np.ndarray:
    """Each district's bands: those common to all its censuses (a village, sex and year)."""
    spans, village = spans_of(rows.bands), rows.frame["village"].to_numpy()
    index = census
    if village.any():
        index = pd.Series(census).groupby([census, village]).ngroup().to_numpy()
    district = np.zeros(index.max() + 1, int)
    district[index] = rows.frame["district"].to_numpy()
    present = np.zeros((len(district), len(spans)), bool)
    present[index, rows.frame["band"].to_numpy()] = True
    district, present = (part[present.any(axis=1)] for part in (district, present))
    examples, pattern = patterns(present)
    by_pattern = []
    for example in examples:
        try:
            by_pattern.append(
                starts_of(rows.bands, spans, np.flatnonzero(present[example]).tolist())
            )
        except BandProblem as problem:
            code = codes.labels[district[example]]
            where = tr("The district is {code}.", code=code)
            raise rows.ages.error(problem.band, f"{problem} {where}") from problem
    starts = np.ones((len(codes), BANDS), bool)
    merged_census, merged_band = np.nonzero(~np.array(by_pattern)[pattern])
    starts[district[merged_census], merged_band] = False
    return starts
