"""The districts as the audit sees them: their names, and the groups that they form."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..geometry.ground import areas_km2
from ..i18n import first_few, tr
from ..rows import region_names


class Grouping(NamedTuple):
    group: np.ndarray  # of each district, from 0
    name: Callable[[int], str]

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sums by group, of an array by district or by district and year."""
        if values.ndim == 1:
            return np.bincount(self.group, values)
        return np.column_stack([self.total(column) for column in values.T])


@dataclass(frozen=True)
class Places:
    layer: str
    codes: np.ndarray
    names: np.ndarray
    polygons: np.ndarray
    region: pd.Series | None

    @cached_property
    def area_km2(self) -> np.ndarray:
        return areas_km2(self.polygons)

    def listed(self, districts: np.ndarray) -> str:
        return first_few(list(self.names[districts]))

    @cached_property
    def groupings(self) -> list[Grouping]:
        """Regions, then the districts whose codes begin alike, from the coarsest grouping down.

        A registry begins and ends at such borders. The first grouping is always there: without
        regions or nested codes, it is one group of all.
        """
        found = []
        if self.region is not None:
            group, names = pd.factorize(region_names(self.region))
            found.append(Grouping(group, lambda number: str(names[number])))
        if all(re.fullmatch(r"[A-Za-z]*\d+", code) for code in self.codes if code):
            letters = max(len(code.rstrip("0123456789")) for code in self.codes)
            for length in range(letters + 2, max(map(len, self.codes))):
                found.append(self._by_first(length))
        useful = [each for each in found if 0 < each.group.max() < len(self.codes) - 1]
        distinct = {each.group.tobytes(): each for each in reversed(useful)}
        whole = Grouping(np.zeros(len(self.codes), int), lambda _: self.layer)
        return [each for each in useful if distinct[each.group.tobytes()] is each] or [whole]

    def _by_first(self, length: int) -> Grouping:
        group, starts = pd.factorize(self.codes.astype(f"U{length}"))
        return Grouping(group, lambda number: tr("area {code}", code=starts[number]))
