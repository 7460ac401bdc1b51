"""Daily or monthly station series, reduced through the average of each calendar month."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..i18n import tr
from ..tables.dates import parse_dates
from ..tables.table import Table, as_text

_DAYS = np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_MONTH = ["station", "year", "month"]


@dataclass(frozen=True)
class Series:
    """The station and date of each row of a daily or monthly series."""

    rows: pd.DataFrame  # station, year, month, day
    names: list[str]
    table: Table

    @classmethod
    def read(cls, table: Table, station_field: str, date_field: str) -> Series:
        stations, days = table.column(station_field), table.column(date_field)
        stations.refuse([not text for text in stations.texts], tr("is empty. Name the station."))
        dates = parse_dates(days)
        if (dates.month == 0).any():
            raise days.row_error(
                dates.month == 0,
                tr("has no month. A series needs daily or monthly dates."),
            )
        _, first, station = np.unique(stations.texts, return_index=True, return_inverse=True)
        names = [as_text(stations.values[place]) for place in first]
        return cls(
            pd.DataFrame({"station": stations.rows(station), **dates._asdict()}), names, table
        )

    def means(self, values: np.ndarray, field: str) -> pd.Series:
        """Each station's annual mean; NaN if it lacks a calendar month."""
        return self._by_month(self._known(values, field)).mean(axis=1, skipna=False)

    def rain_totals(self, values: np.ndarray, field: str) -> pd.Series:
        rows = self._known(values, field)
        months = self._by_month(rows)
        daily = months.index.isin(self._daily_stations(rows, field))
        return (months * np.where(daily[:, None], _DAYS, 1)).sum(axis=1, skipna=False)

    def _known(self, values: np.ndarray, field: str) -> pd.DataFrame:
        rows = self.rows.assign(value=values).dropna().drop_duplicates()
        self._refuse(
            rows[rows.duplicated([*_MONTH, "day"])],
            field,
            tr("has two values for one date. Keep one row for each station and day or month."),
        )
        return rows

    def _by_month(self, rows: pd.DataFrame) -> pd.DataFrame:
        months = rows.groupby(["station", "month"])["value"].mean().unstack()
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
                "has several dates in a month, but is not a daily series. Give one row for each "
                "day or each month."
            ),
        )
        rows = rows[daily]
        self._refuse(
            rows[rows["value"] >= 999],
            field,
            tr("has 999 mm or more in a day. Leave the cell empty if the value is missing."),
        )
        stations = rows["station"]
        days = rows.groupby(_MONTH)["day"].transform("size").groupby(stations).transform("mean")
        self._refuse(
            rows[(days < 22) & (rows["value"].groupby(stations).transform("min") > 0)],
            field,
            tr("has many gaps and no dry day. Enter 0 for dry days, since gaps count as missing."),
        )
        return stations.unique()

    def _refuse(self, rows: pd.DataFrame, field: str, problem: str) -> None:
        if len(rows):
            raise InputError(
                tr(
                    "'{table}', column '{field}', row {row}: station '{station}' {problem}",
                    table=self.table.name,
                    field=field,
                    row=self.table.frame.index[rows.index[0]],
                    station=self.names[rows["station"].iloc[0]],
                    problem=problem,
                )
            )
