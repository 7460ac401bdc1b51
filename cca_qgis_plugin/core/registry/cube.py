"""Cases and person-years by district, year, sex and age. Every rate is a sum of this."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse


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

    def overall(self) -> Cube:
        return self.grouped(np.zeros(len(self), int), 1)
