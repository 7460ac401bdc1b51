"""One district's smoothed trend, beside that of its region."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..core.arrays import divide
from ..core.i18n import tr
from ..core.rates.intervals import poisson_limits
from .charts import Area, Axis, Chart, Dots, Figure, Line, Mark
from .colours import DISTRICT, REGION

_VALUES = ["value", "low", "high"]
_MOST_LABELS = 12


def district_trend(name: str, own: pd.DataFrame, region: str, around: pd.DataFrame) -> Figure:
    """`own` has a district's rows of cca:trends' SMOOTHED, and `around` its region's rows of
    cca:asr's REGION_SERIES, if any. It shows rates where it can, and else relative risks."""
    in_rates = "asr_sm" in own and own["asr_sm"].notna().any()
    district = _limits_of(own, "asr_sm" if in_rates else "rr").assign(forecast=own["forecast"])
    series = {name: district.sort_values("period")}
    if len(around):
        wider = _limits_of(around, "asr") if in_rates else _ratios(around)
        series[region] = wider.assign(forecast=0).sort_values("period")
    table = pd.concat(series, names=["area"]).reset_index("area").reset_index(drop=True)
    periods = _every_period(table["period"].to_numpy(int))
    placed = table.assign(x=np.searchsorted(periods, table["period"]))
    mine, theirs = placed[: len(district)], placed[len(district) :]

    x = Axis(tr("First year of the period"), (-0.4, len(periods) - 0.6), _labels(periods))
    label = tr("ASR (per 100,000)") if in_rates else tr("Relative risk")
    y = Axis.over(label, table[_VALUES], [0])
    chart = Chart(name, x, y, [*_region_marks(theirs), *_district_marks(mine)])
    notes = [tr("The line is the district's smoothed trend, and the band its 95% limits.")]
    if (mine["forecast"] == 1).any():
        notes.append(tr("The dashed part is a forecast."))
    if len(around):
        notes.append(tr("The grey dots are observed in the wider area, with their 95% limits."))
    else:
        notes.append(tr("To see its region too, load the rates by region and period (cca:asr)."))
    legend = {name: DISTRICT, region: REGION} if len(around) else {name: DISTRICT}
    return Figure([chart], 1, " ".join(notes), table, legend)


def _limits_of(rows: pd.DataFrame, field: str) -> pd.DataFrame:
    columns = rows.reindex(columns=["period", field, f"{field}_lo", f"{field}_hi"])
    return columns.set_axis(["period", *_VALUES], axis=1)


def _ratios(rows: pd.DataFrame) -> pd.DataFrame:
    """Cases over expected cases, which is the scale of the relative risk."""
    cases = rows["cases"].to_numpy()
    ratios = divide([cases, *poisson_limits(cases)], rows["expected"])
    return rows[["period"]].assign(**dict(zip(_VALUES, ratios)))


def _every_period(known: np.ndarray) -> np.ndarray:
    """With those that are missing, so that time runs evenly along the axis."""
    return np.arange(known.min(), known.max() + 1, np.gcd.reduce(known - known.min()) or 1)


def _labels(periods: np.ndarray) -> list[str]:
    step = -(-len(periods) // _MOST_LABELS)
    return ["" if place % step else str(period) for place, period in enumerate(periods)]


def _district_marks(rows: pd.DataFrame) -> list[Mark]:
    known = rows[rows["forecast"] != 1]
    ahead = rows[max(len(known) - 1, 0) :]  # from the last known period, so that the line joins
    marks: list[Mark] = [Dots(known.x, known.value, DISTRICT)]
    for part, dashed in ((known, False), (ahead, True)):
        outline = [*part.x, *part.x[::-1]], [*part.low, *part.high[::-1]]
        marks.append(Area(*outline, DISTRICT, 0.07 if dashed else 0.14))
        marks.append(Line(part.x, part.value, DISTRICT, 2.5, dashed))
    return marks


def _region_marks(rows: pd.DataFrame) -> list[Mark]:
    limits = [Line([row.x, row.x], [row.low, row.high], REGION) for row in rows.itertuples()]
    return [*limits, Line(rows.x, rows.value, REGION, 1), Dots(rows.x, rows.value, REGION)]
