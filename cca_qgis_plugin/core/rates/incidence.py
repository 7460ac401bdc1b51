"""A registry's rates, by district and by region."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..geometry.ground import areas_km2
from ..i18n import tr
from ..registry.assemble import Registry
from .standardise import cases_per_person_year, rate_table
from .standards import Standard


@dataclass(frozen=True)
class Rates:
    districts: pd.DataFrame
    summary: pd.DataFrame  # a row for each region, and a last one for all


def incidence(
    registry: Registry, standard: Standard, polygons: np.ndarray, region: pd.Series | None
) -> Rates:
    cube, partial = registry.cube.in_periods(), registry.lacks_a_sex
    whole = replace(cube, person_years=cube.person_years * ~partial[:, None, None, None])
    rates = cases_per_person_year(whole)
    districts = rate_table(cube, whole, rates, standard).assign(area_km2=areas_km2(polygons))
    districts.loc[partial, "rate_note"] = tr("population given for one sex only")
    districts["pop_dens"] = districts["pyears"] / registry.period.length / districts["area_km2"]

    groupings = [(np.zeros(len(cube), int), [None])]
    if region is not None:
        groupings.insert(0, pd.factorize(region, sort=True))
    summaries = []
    for group, names in groupings:
        totals = whole.grouped(group, len(names))
        summary = rate_table(totals, totals, rates, standard)
        summary["region"] = pd.Series(list(names), dtype=object)
        summary["districts"] = np.bincount(group + 1, minlength=len(names) + 1)[1:]
        summaries.append(summary)
    return Rates(districts, pd.concat(summaries, ignore_index=True))
