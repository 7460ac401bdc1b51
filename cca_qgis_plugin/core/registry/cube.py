"""Cases and person-years by district, year, sex and age. Every rate is a sum of this."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..arrays import divide
from ..tables.sex import UNKNOWN
from .bands import BANDS, collapse


@dataclass(frozen=True)
class Cube:
    """Sexes are male, female and unknown. Bands are the standard's; cases have one more, for an
    unknown age. Where the cases have no dates, all years are one."""

    cases: np.ndarray  # area, year, sex, band
    person_years: np.ndarray  # area, year, sex, band; all 0 where the population is not known
    starts: np.ndarray  # area, band: see bands.py

    def __len__(self) -> int:
        return len(self.cases)

    @property
    def peopled(self) -> np.ndarray:
        return self.person_years.any(axis=(1, 2, 3))

    def in_periods(self, first_years: np.ndarray | tuple[int, ...] = (0,)) -> Cube:
        """Years summed into the periods that begin at these positions; by default into one."""
        counts = (self.cases, self.person_years)
        cases, person_years = (np.add.reduceat(each, first_years, axis=1) for each in counts)
        return Cube(cases, person_years, self.starts)

    def grouped(self, group: np.ndarray, count: int) -> Cube:
        """Totals over `count` groups of areas. Group -1 and areas without people stay out."""
        members = np.flatnonzero(self.peopled & (group >= 0))
        entries = np.ones(len(members)), (group[members], members)
        summing = sparse.csr_array(entries, shape=(count, len(self)))

        def total(values: np.ndarray) -> np.ndarray:
            return (summing @ values.reshape(len(self), -1)).reshape(count, *values.shape[1:])

        return Cube(total(self.cases), total(self.person_years), total(~self.starts) == 0)

    def without(self, uncovered: np.ndarray) -> Cube:
        """With neither cases nor people in the marked areas, or areas and years."""
        if not uncovered.any():
            return self
        kept = ~uncovered.reshape(len(self), -1, 1, 1)
        return Cube(self.cases * kept, self.person_years * kept, self.starts)

    def rates_by_age(self) -> np.ndarray:
        """Cases a person-year by sex and band, scaled so that they give all of the cases."""
        whole = self.overall().in_periods()
        known, people = whole.cases[..., :BANDS], whole.person_years
        cases, people = (collapse(counts, whole.starts)[0, 0] for counts in (known, people))
        if people[UNKNOWN].any() or not cases[:UNKNOWN].any():
            rates = np.tile(divide(cases.sum(axis=0), people.sum(axis=0), 0), (3, 1))
        else:  # cases of unknown sex take the rate of both sexes at their age
            rates = divide(cases, people, 0) + divide(cases[UNKNOWN], people.sum(axis=0), 0)
        merged_into = np.maximum.accumulate(np.arange(BANDS) * whole.starts[0])
        return rates[:, merged_into] * divide(whole.cases.sum(), (rates * people).sum())

    def expected(self, rates: np.ndarray) -> np.ndarray:
        """Cases by area and year, at `rates` by sex and band."""
        return self.person_years.reshape(*self.person_years.shape[:2], -1) @ rates.ravel()

    def overall(self) -> Cube:
        return self.grouped(np.zeros(len(self), int), 1)
