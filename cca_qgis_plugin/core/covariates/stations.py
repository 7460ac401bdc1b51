"""From a station table to one value for each place and variable."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.dates import parse_dates
from ..tables.numbers import read_numbers
from ..tables.table import Table, as_text

RAIN, TEMPERATURE = "rain_mm", "temp_c"

_MISSING_CODES = [-99.9, -99.99, -999, -999.9, -9999, -9999.9, -99999]
_TRACE = dict.fromkeys(["t", "tr", "trace"], 0.0)
_DAYS = np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_POSSIBLE = {RAIN: (0, 30_000), TEMPERATURE: (-70, 50)}


@dataclass(frozen=True)
class Readings:
    """One variable at distinct places."""

    lonlat: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Series:
    """The station and date of each row of a daily or monthly series."""

    rows: pd.DataFrame  # station, year, month, day
    names: list[str]

    @classmethod
    def read(cls, table: Table, station_field: str, date_field: str) -> Series:
        stations, days = table.column(station_field), table.column(date_field)
        stations.refuse([not text for text in stations.texts], tr("is empty. Name the station."))
        dates = parse_dates(days)
        if (dates.month == 0).any():
            raise days.error(
                days.index[np.argmin(dates.month)],
                tr("has no month. A series needs daily or monthly dates."),
            )
        _, first, station = np.unique(stations.texts, return_index=True, return_inverse=True)
        names = [as_text(stations.values[place]) for place in first]
        return cls(pd.DataFrame({"station": stations.rows(station), **dates._asdict()}), names)


def _values(table: Table, field: str, variable: str) -> np.ndarray:
    is_rain = variable == RAIN
    values = read_numbers(table, field, large=is_rain, words=_TRACE if is_rain else None)
    values = np.where(np.isin(values.round(2), _MISSING_CODES), np.nan, values)
    low, high = _POSSIBLE.get(variable, (-np.inf, np.inf))
    impossible = (values < low) | (values > high)
    if impossible.any():
        column = table.column(field)
        raise column.error(
            column.index[impossible.argmax()],
            tr(
                "cannot be rain in mm or a temperature in °C. Convert the unit, or leave the "
                "cell empty if the value is missing."
            ),
        )
    return values


def _normals(
    series: Series, values: np.ndarray, is_rain: bool, table: Table, field: str
) -> pd.Series:
    """Each station's annual figure, through the average of each calendar month."""
    keys = ["station", "year", "month"]
    is_daily = series.rows.drop_duplicates().duplicated(keys).groupby(series.rows["station"]).any()
    rows = series.rows.assign(value=values).dropna().drop_duplicates()
    twice = rows[rows.duplicated([*keys, "day"])]
    if len(twice):
        raise InputError(
            tr(
                "'{table}', row {row}: station '{station}' has two values of '{field}' for one "
                "date. Keep one row for each station and day or month.",
                table=table.name,
                row=table.frame.index[twice.index[0]],
                station=series.names[twice["station"].iloc[0]],
                field=field,
            )
        )
    months = rows.groupby(["station", "month"])["value"].mean().unstack()
    months = months.reindex(index=range(len(series.names)), columns=range(1, 13))
    if not is_rain:
        return months.mean(axis=1, skipna=False)
    per_month = np.where(is_daily.reindex(months.index).to_numpy(bool)[:, None], _DAYS, 1)
    return (months * per_month).sum(axis=1, skipna=False)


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
        rows["value"] = _normals(series, values, variable == RAIN, table, field)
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
    return Readings(places.index.to_frame().to_numpy(), places.to_numpy())


def _refuse_series(rows: pd.DataFrame, table: Table) -> None:
    """Averaging a series as if it were stations would give monthly rain for annual."""
    if rows.groupby(["lon", "lat"]).size().median() >= 10:
        raise InputError(
            tr(
                "'{table}' has many rows for each place, like a series. Choose its station and "
                "date fields, or reduce it to one row for each station.",
                table=table.name,
            )
        )
