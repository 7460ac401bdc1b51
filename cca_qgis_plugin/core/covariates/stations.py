"""From a station table to one value for each place and variable."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.numbers import read_numbers
from ..tables.table import Table
from .series import Series

RAIN, TEMPERATURE = "rain_mm", "temp_c"

_MISSING_CODES = [-99.9, -99.99, -999, -999.9, -9999, -9999.9, -99999]
_TRACE = dict.fromkeys(["t", "tr", "trace"], 0.0)
_POSSIBLE = {RAIN: (0, 30_000), TEMPERATURE: (-70, 50)}


@dataclass(frozen=True)
class Readings:
    """One variable at distinct places."""

    lonlat: np.ndarray
    values: np.ndarray


def _values(table: Table, field: str, variable: str) -> np.ndarray:
    is_rain = variable == RAIN
    values = read_numbers(table, field, large=is_rain, words=_TRACE if is_rain else None)
    values = np.where(np.isin(values.round(2), _MISSING_CODES), np.nan, values)
    low, high = _POSSIBLE.get(variable, (-np.inf, np.inf))
    impossible = (values < low) | (values > high) | (is_rain & np.isin(values, (9999, 9999.9)))
    if impossible.any():
        raise table.column(field).row_error(
            impossible,
            tr(
                "cannot be rain in mm or a temperature in °C. Convert the unit, or leave the "
                "cell empty if the value is missing."
            ),
        )
    return values


def read_variable(
    table: Table,
    lonlat: np.ndarray,
    field: str,
    variable: str,
    series: Series | None,
    feedback: Feedback,
) -> Readings:
    rows = pd.DataFrame({"lon": lonlat[:, 0], "lat": lonlat[:, 1]})
    values = _values(table, field, variable)
    if series:
        rows = rows.groupby(series.rows["station"]).median()
        rows["value"] = (series.rain_totals if variable == RAIN else series.means)(values, field)
        lacking = [series.names[station] for station in rows.index[rows["value"].isna()]]
        if lacking:
            feedback.warn(
                tr(
                    "'{field}': {count} stations lack a calendar month and are left out: {names}.",
                    field=field,
                    count=len(lacking),
                    names=", ".join(lacking[:20]),
                )
            )
    else:
        rows["value"] = values
        _refuse_series(rows, table)
    usable = rows.dropna()
    if usable.empty:
        raise InputError(
            tr(
                "'{table}' has no station with both a place and a value of '{field}'. Check the "
                "field; a series needs every calendar month.",
                table=table.name,
                field=field,
            )
        )
    places = usable.round({"lon": 5, "lat": 5}).groupby(["lon", "lat"])["value"].mean()
    feedback.info(
        tr(
            "'{field}': {used} stations at {places} places; {dropped} lack a value or a place.",
            field=field,
            used=len(usable),
            places=len(places),
            dropped=len(rows) - len(usable),
        )
    )
    _warn_of_outliers(places, field, variable, feedback)
    return Readings(places.index.to_frame().to_numpy(), places.to_numpy())


def _warn_of_outliers(places: pd.Series, field: str, variable: str, feedback: Feedback) -> None:
    """0 and -9.9 often stand for a missing value, though somewhere each could be true."""
    median = places.median()
    far = {
        RAIN: (places < median / 20) | (places > median * 6),
        TEMPERATURE: (places - median).abs() > 15,
    }
    if variable not in far:
        return
    for (lon, lat), value in places[far[variable]].head(5).items():
        feedback.warn(
            tr(
                "'{field}' is {value:g} at {lon:g}, {lat:g}, far from the other stations. If that "
                "means missing, empty the cell.",
                field=field,
                value=value,
                lon=lon,
                lat=lat,
            )
        )


def _refuse_series(rows: pd.DataFrame, table: Table) -> None:
    """Averaging a series as if it were stations would give monthly rain for annual."""
    if rows.groupby(["lon", "lat"]).size().median() >= 4:
        raise InputError(
            tr(
                "'{table}' has many rows for each place, like a series. Choose its station and "
                "date fields, or reduce it to one row for each station.",
                table=table.name,
            )
        )
