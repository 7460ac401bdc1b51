"""The figures of a registry's rates. No point in them rests on under 16 cases."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..core.i18n import tr
from ..core.publish.small_counts import large_runs
from ..core.rates.incidence import Incidence
from ..core.rates.standardise import AGES, FEWEST_STABLE, PER, period_table
from ..core.registry.bands import BANDS, collapse
from ..core.registry.cube import Cube
from ..core.registry.one_sex import SEXES
from ..core.tables.sex import BOTH, FEMALE, MALE
from .charts import Area, Axis, Chart, Dots, Figure, Line, Mark
from .colours import INK

_MOST_REGIONS = 12
_TOP_AGE = 90  # where the open band is drawn to


def age_curve(rates: Incidence) -> Figure:
    """Rates by age as steps, for each sex that the tables tell apart."""
    whole = rates.registry.cube.overall().in_periods()
    counts = (whole.cases[..., :BANDS], whole.person_years)
    cases, people = (collapse(each, whole.starts)[0, 0] for each in counts)
    by_sex = {sex: (cases[sex], people[sex]) for sex in (MALE, FEMALE) if people[sex].any()}
    if not cases[[MALE, FEMALE]].any() or not by_sex:
        by_sex = {BOTH: (cases.sum(axis=0), people.sum(axis=0))}
    firsts, steps = np.flatnonzero(whole.starts[0]), []
    for sex, (count, years) in by_sex.items():
        starts = firsts[large_runs(count[firsts], FEWEST_STABLE)]
        if len(starts) > 1:
            rate = PER * np.add.reduceat(count, starts) / np.add.reduceat(years, starts)
            steps.append(pd.DataFrame({"sex": str(SEXES[sex]), "age": AGES[starts], "rate": rate}))
    y = Axis.over(tr("Cases per 100,000"), [0], *(step["rate"] for step in steps))
    charts = [
        Chart(step["sex"][0].capitalize(), Axis(tr("Age"), (0, _TOP_AGE)), y, [_steps(step)])
        for step in steps
    ]
    caption = tr("Age groups are joined until each has 16 cases.")
    return Figure(charts, 2, caption, pd.concat([pd.DataFrame(), *steps]))


def _steps(step: pd.DataFrame) -> Line:
    edges = np.append(step["age"], _TOP_AGE)
    return Line(np.repeat(edges, 2)[1:-1], np.repeat(step["rate"], 2), INK, 2)


def trend(rates: Incidence) -> Figure:
    """The ASR by year, of all districts and of each region, unless its coverage changes."""
    years, cube, names = rates.registry.period.years, rates.regions, rates.region_numbers[1]
    if not (rates.has_years and years):
        return Figure([], 3, "", pd.DataFrame())
    titles = {
        len(names): tr("All districts"),
        **dict(enumerate(names * (1 < len(names) <= _MOST_REGIONS))),
    }
    tables = {}
    for number, title in titles.items():
        own = Cube(*(part[[number]] for part in vars(cube).values()))
        starts = large_runs(own.cases[0].sum(axis=(1, 2)), FEWEST_STABLE)
        if len(starts) > 1 and rates.is_steady[number]:
            table = period_table(own.in_periods(starts), own.rates_by_age(), rates.standard)
            in_cover = own.person_years[0].any(axis=(1, 2))
            middle = np.add.reduceat(in_cover * np.array(years), starts)
            tables[title] = table.assign(year=middle / np.add.reduceat(in_cover * 1, starts))
    x = Axis(tr("Year"), (years[0] - 0.5, years[-1] + 0.5))
    y = Axis.over(tr("ASR per 100,000"), [0], *(table["asr_hi"] for table in tables.values()))
    charts = [Chart(title, x, y, _with_limits(table.dropna())) for title, table in tables.items()]
    caption = tr("The band gives the 95% limits. Years are joined until each point has 16 cases.")
    return Figure(charts, 3, caption, pd.concat([pd.DataFrame(), *tables.values()]))


def _with_limits(table: pd.DataFrame) -> list[Mark]:
    year = table["year"].to_numpy()
    outline = np.append(table["asr_lo"], table["asr_hi"][::-1])
    return [
        Area(np.append(year, year[::-1]), outline, INK, 0.12),
        Line(year, table["asr"], INK),
        Dots(year, table["asr"], INK),
    ]
