"""Daily or monthly station series, reduced through the average of each calendar month."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.dates import Dates, parse_dates, parse_months
from ..tables.numbers import parse_numbers
from ..tables.table import Table, as_text
from .fills import looks_like_code
from .quantities import RAIN
from .station_fields import StationFields

_DAYS = np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_MONTH = ["station", "year", "month"]
_FEWEST_DAYS = 15  # of a calendar month, over all years
_WET_MONTH_MM = 100


@dataclass(frozen=True)
class Series:
    """The station and date of each row of a daily or monthly series."""

    rows: pd.DataFrame  # station, year, month, day
    names: list[str]
    table: Table

    @classmethod
    def read(cls, table: Table, fields: StationFields, places: pd.DataFrame) -> Series:
        """Without a station field, each of the rows' `places` is a station."""
        if fields.station:
            stations = table.column(fields.station)
            stations.refuse([not t for t in stations.texts], tr("It is empty. Name the station."))
            _, first, station = np.unique(stations.texts, return_index=True, return_inverse=True)
            names, station = [as_text(stations.values[at]) for at in first], stations.rows(station)
        else:
            station = places.groupby(list(places), sort=False, dropna=False).ngroup().to_numpy()
            names = [f"{lon:g}, {lat:g}" for lon, lat in places.drop_duplicates().to_numpy()]
        return cls(
            pd.DataFrame({"station": station, **_dates(table, fields)._asdict()}), names, table
        )

    def means(self, values: np.ndarray, field: str) -> pd.Series:
        """Each station's annual mean; NaN if it lacks a calendar month."""
        return self._by_month(self._known(values, field)).mean(axis=1, skipna=False)

    def rain_totals(self, values: np.ndarray, field: str, feedback: Feedback) -> pd.Series:
        """Each station's mean annual total; NaN if it lacks a calendar month."""
        rows = self._known(values, field)
        stations = self._daily_stations(rows, field)
        idle = _idle(rows, rows["station"].isin(stations))
        if idle.any():
            feedback.info(
                tr(
                    "'{field}': {count} months have no rain at all in a wet season or for a whole "
                    "year, and are taken as missing.",
                    field=field,
                    count=len(rows[idle].drop_duplicates(_MONTH)),
                )
            )
        months = self._by_month(rows[~idle])
        daily = months.index.isin(stations)
        return (months * np.where(daily[:, None], _DAYS, 1)).sum(axis=1, skipna=False)

    def _known(self, values: np.ndarray, field: str) -> pd.DataFrame:
        rows = self.rows.assign(value=values).dropna().drop_duplicates()
        self._refuse(
            rows[rows.duplicated([*_MONTH, "day"])],
            field,
            tr(
                "The station has two values for one date. Keep one row for each station and day or "
                "month."
            ),
        )
        return rows

    def _by_month(self, rows: pd.DataFrame) -> pd.DataFrame:
        grouped = rows.groupby(["station", "month"])["value"]
        daily = rows.groupby(_MONTH).size().groupby("station").max() > _FEWEST_DAYS
        enough = grouped.size().ge(daily * _FEWEST_DAYS, level="station")
        months = grouped.mean().where(enough).unstack()
        return months.reindex(index=range(len(self.names)), columns=range(1, 13))

    def _daily_stations(self, rows: pd.DataFrame, field: str) -> np.ndarray:
        """Taking monthly rain for daily would be wrong thirty-fold, so any doubt is refused."""
        rows = rows.sort_values([*_MONTH, "day"])
        step = rows.groupby(_MONTH)["day"].diff()  # NaN on a month's first row
        daily = (step <= 2).groupby(rows["station"]).transform("mean") > 0.4
        self._refuse(
            rows[step.notna() & ~daily],
            field,
            tr(
                "The station has several dates in a month, but is not a daily series. Give one row "
                "for each day or each month."
            ),
        )
        rows = rows[daily]
        self._refuse(
            rows[rows["value"] >= 999],
            field,
            tr(
                "The station has 999 mm or more in a day. Choose the unit if it is tenths of mm, "
                "or leave the cell empty if the value is missing."
            ),
            [RAIN.name],
        )
        self._refuse(
            rows[_heaped_code(rows["value"])],
            field,
            tr("The value recurs like a code for a missing day. Leave those cells empty."),
        )
        stations = rows["station"]
        days = rows.groupby(_MONTH)["day"].transform("size").groupby(stations).transform("mean")
        self._refuse(
            rows[(days < 22) & (rows["value"].groupby(stations).transform("min") > 0)],
            field,
            tr(
                "The station has many gaps and no dry day. Enter 0 for dry days, since gaps count "
                "as missing."
            ),
        )
        return stations.unique()

    def _refuse(
        self, rows: pd.DataFrame, field: str, problem: str, about: Sequence[str] = ()
    ) -> None:
        if len(rows):
            raise InputError(
                tr(
                    "'{table}', column '{field}', row {row}, station '{station}'. {problem}",
                    table=self.table.name,
                    field=field,
                    row=self.table.frame.index[rows.index[0]],
                    station=self.names[rows["station"].iloc[0]],
                    problem=problem,
                ),
                about,
            )


def _dates(table: Table, fields: StationFields) -> Dates:
    if fields.date:
        column = table.column(fields.date)
        dates = parse_dates(column)
    else:
        column, year, day = table.column(fields.month), np.zeros(len(table)), np.zeros(len(table))
        if fields.year:
            year = parse_dates(table.column(fields.year), year_only=True).year
        if fields.day:
            days = table.column(fields.day)
            day = days.rows(parse_numbers(days))
        dates = Dates(year, parse_months(column), day)
    if (dates.month == 0).any():
        raise column.row_error(
            dates.month == 0, tr("It has no month. A series needs daily or monthly dates.")
        )
    return dates


def _heaped_code(rain: pd.Series) -> pd.Series:
    """99.9 mm can fall in a day, but not far more often than the amounts around it."""
    heavy = rain.between(80, 120)
    coded = heavy & (10 * rain).round(1).where(heavy).map(looks_like_code, na_action="ignore").eq(1)
    return coded & (coded.sum() >= max(3, heavy.sum() / 10))


def _idle(rows: pd.DataFrame, daily: pd.Series) -> pd.Series:
    """Rows of the months in which a gauge that shows no rain cannot have been read."""
    rain = rows["value"] * np.where(daily, _DAYS.mean(), 1)
    months = rain.groupby([rows[key] for key in _MONTH]).mean()
    usual = months.groupby(["station", "month"]).transform("median")
    years = months.groupby(["station", "year"])
    total = years.transform("sum")
    wet_station = total.groupby("station").transform("max") > RAIN.usual[0]
    blank_year = (total == 0) & (years.transform("size") == 12) & wet_station
    idle = (months == 0) & ((usual > _WET_MONTH_MM) | blank_year)
    return rows.join(idle.rename("idle"), on=_MONTH)["idle"].astype(bool)
