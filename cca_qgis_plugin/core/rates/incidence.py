"""A registry's rates: by district, by region, by period and by age."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..audit.findings import Finding
from ..audit.places import Places
from ..errors import InputError
from ..i18n import tr
from ..registry.assemble import Registry
from ..registry.bands import BAND_YEARS
from ..registry.cube import Cube
from ..registry.one_sex import SEXES
from ..tables.sex import BOTH
from .annual_change import annual_change, cover_patterns
from .standardise import AGES, NOT_COVERED, ONE_SEX_ONLY, period_table, rate_table
from .standards import Standard


@dataclass(frozen=True)
class Incidence:
    """Each table is worked out when it is first asked for."""

    registry: Registry
    accepted: Sequence[Finding]
    places: Places
    standard: Standard
    period_years: int
    screen_age: int

    @property
    def scope(self) -> str:
        """Whose rates these are, and when, for a legend."""
        return ", ".join(filter(None, map(str, (SEXES[self.registry.sex], self.registry.period))))

    @property
    def has_years(self) -> bool:
        return bool(self.registry.fields.date and self.registry.period.years)

    @cached_property
    def _partial(self) -> np.ndarray:
        """A district whose population lacks a sex has no rate for both."""
        return self.registry.population.lacks_a_sex & (self.registry.sex == BOTH)

    @cached_property
    def _cube(self) -> Cube:
        cube = self.registry.cube
        if not self._partial.any():
            return cube
        return replace(cube, person_years=cube.person_years * ~self._partial[:, None, None, None])

    @cached_property
    def _rates(self) -> np.ndarray:
        return self._cube.rates_by_age()

    @cached_property
    def region_numbers(self) -> tuple[np.ndarray, list[str]]:
        """Each district's region, or -1, and the regions' names."""
        if self.places.region is None:
            return np.full(len(self._cube), -1), []
        numbers, names = pd.factorize(self.places.region, sort=True)
        return numbers, list(names)

    @property
    def _groupings(self) -> list[tuple[np.ndarray, int]]:
        numbers, names = self.region_numbers
        return [(numbers, len(names)), (np.zeros(len(numbers), int), 1)]

    @cached_property
    def is_steady(self) -> list[bool]:
        """For each of `regions`, whether all its years rest on the same districts."""
        pattern, peopled = cover_patterns(self._cube), self._cube.peopled
        return [
            len(set(pattern[peopled & (group == number)])) == 1
            for group, count in self._groupings
            for number in range(count)
        ]

    @cached_property
    def regions(self) -> Cube:
        """Each region, and then all districts."""
        parts = [self._cube.grouped(*each) for each in self._groupings]
        return Cube(*(np.concatenate(pair) for pair in zip(*(vars(p).values() for p in parts))))

    @cached_property
    def districts(self) -> pd.DataFrame:
        registry, pooled = self.registry, self.registry.cube.in_periods()
        whole = self._cube.in_periods() if self._partial.any() else pooled
        table = rate_table(pooled, whole, self._rates, self.standard)
        table.loc[self._partial, "rate_note"] = ONE_SEX_ONLY.message
        table = table.where(pd.Series(registry.covered))
        table.loc[~registry.covered, "rate_note"] = NOT_COVERED.message
        years = registry.population.person_years.sum(axis=(1, 2, 3))
        people = np.where(registry.population.lacks_a_sex | (years == 0), np.nan, years)
        density = people / registry.period.length / self.places.area_km2
        return table.assign(area_km2=self.places.area_km2, pop_dens=density, **self._screening())

    def _screening(self) -> dict[str, np.ndarray]:
        """The people of screening age in the last year, and their cases a year."""
        population = self.registry.population
        people = self.registry.people(population.person_years[:, -1])
        band, into_band = divmod(self.screen_age, BAND_YEARS)
        divisible = population.starts[:, band : band + 1 + (into_band > 0)].all(axis=1)
        known = divisible & people.any(axis=(1, 2)) & ~self._partial & bool(population.period.years)
        older = people * np.clip((AGES + BAND_YEARS - self.screen_age) / BAND_YEARS, 0, 1)
        sums = {"pop_scr": older, "exp_scr": older * self._rates}
        return {name: np.where(known, part.sum(axis=(1, 2)), np.nan) for name, part in sums.items()}

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each region, and a last one for all."""
        (numbers, names), pooled = self.region_numbers, self.regions.in_periods()
        table = rate_table(pooled, pooled, self._rates, self.standard)
        changes = (annual_change(self._cube, *each) for each in self._groupings)
        table = table.join(pd.concat(changes, ignore_index=True))

        def totals(values: np.ndarray) -> np.ndarray:
            return np.append(np.bincount(numbers + 1, values, len(names) + 1)[1:], values.sum())

        covered = totals(self.registry.covered).astype(int)
        table = table.where(pd.Series(covered > 0))
        table.loc[covered == 0, "rate_note"] = NOT_COVERED.message
        for name in ("pop_scr", "exp_scr"):
            known = self.districts[name].notna() & self.registry.covered
            total = totals(self.districts[name].where(known, 0).to_numpy())
            table[name] = np.where(totals(known.to_numpy()) > 0, total, np.nan)
        return table.assign(region=pd.Series([*names, None], dtype=object), districts=covered)

    @cached_property
    def series(self) -> pd.DataFrame:
        return self._by_period(self._cube, "code", list(self.places.codes))

    @cached_property
    def region_series(self) -> pd.DataFrame:
        return self._by_period(self.regions, "region", [*self.region_numbers[1], None])

    def _by_period(self, cube: Cube, key: str, names: Sequence[str | None]) -> pd.DataFrame:
        years = self.registry.period.years
        if not (self.has_years and years):
            message = tr("Rates by period need the cases' dates, and the first and last year.")
            raise InputError(message, about=["cases.date", "first_year", "last_year"])
        firsts = np.arange(0, len(years), self.period_years)
        cube = cube.in_periods(firsts) if self.period_years > 1 else cube
        return period_table(cube, self._rates, self.standard).assign(
            **{key: pd.Series(np.repeat(np.array(names, object), len(firsts)), dtype=object)},
            period=np.tile(firsts + years.start, len(cube)),
            years=np.tile(np.diff(firsts, append=len(years)), len(cube)),
        )
