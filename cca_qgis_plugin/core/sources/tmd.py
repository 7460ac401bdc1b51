"""The Thai Meteorological Department's daily tables, reduced to one row for each station.

A row is a station, a month, 31 days and a total or mean. The title says what was measured.
"""

from __future__ import annotations

import calendar
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import shapely

from ..covariates.believable import refuse_impossible
from ..covariates.climate import in_degrees
from ..covariates.fills import without_fills
from ..covariates.quantities import RAIN, TEMPERATURE, Quantity
from ..covariates.series import Series
from ..covariates.station_fields import TRACE, StationFields
from ..covariates.stations import annual_values
from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.dates import parse_dates
from ..tables.numbers import read_numbers
from ..tables.table import Column, Table, as_text, tidy

# Tables of maxima, minima, the wet bulb or humidity have the same layout.
_TITLES = {
    RAIN: re.compile(r"ปริมาณ(น้ำ)?ฝน(รวม|รายวัน| )*(\(|$)"),
    TEMPERATURE: re.compile(r"อุณหภูมิ(ตุ้มแห้ง|อากาศ|เฉลี่ย|รายวัน| )*(\(|$)"),
}
_STATION = re.compile(r"(\d{5,6})(?: ?- ?(.*))?")
_DAYS = np.arange(1, 32)


def station_normals(tables: Sequence[Table], feedback: Feedback) -> pd.DataFrame:
    """station, name, rain_mm and temp_c: the mean annual rain and the mean temperature."""
    titled = [(_quantity(table), table) for table in tables]
    read = [
        (quantity, _daily(table, quantity, feedback)) for quantity, table in feedback.each(titled)
    ]
    stations = pd.concat(rows for _, rows in read).groupby("station")[["name"]].first()
    for quantity in (RAIN, TEMPERATURE):
        stations[quantity.name] = np.nan
        if parts := [rows for own, rows in read if own is quantity]:
            rows = pd.concat(parts)
            station, codes = pd.factorize(rows["station"])
            files = ", ".join(table.name for own, table in titled if own is quantity)
            dated = rows[["year", "month", "day"]].assign(station=station).reset_index(drop=True)
            series = Series(dated, list(codes), Table(files, rows))
            values = rows["value"].to_numpy()
            annual = annual_values(values, series, quantity, quantity.name, feedback)
            # A station that never reported has dashes throughout.
            stations.loc[codes, quantity.name] = np.where(annual == 0, np.nan, annual)
    return stations.reset_index()


def _quantity(table: Table) -> Quantity:
    for quantity, title in _TITLES.items():
        if title.search(tidy(table.title)):
            return quantity
    raise InputError(
        tr(
            "The title of '{table}' does not say that it is TMD's daily rain (ปริมาณฝน) or mean "
            "temperature (อุณหภูมิตุ้มแห้ง). Choose those tables, with their title rows.",
            table=table.name,
        )
    )


def _daily(table: Table, quantity: Quantity, feedback: Feedback) -> pd.DataFrame:
    """station, name, year, month, day and value, indexed by the table's row."""
    stations, months, days = _columns(table)
    found = [_STATION.fullmatch(" ".join(as_text(value).split())) for value in stations.values]
    stations.refuse([not f for f in found], tr("It is not a station. Write it like 328201-ลำปาง."))
    code, name = stations.rows([f.groups("") for f in found if f], object).T
    year, month, _ = parse_dates(_with_century(months))
    if not month.all():
        raise months.row_error(month == 0, tr("It is not a month. Write it like Jan-2014."))

    # In rain a dash is a dry day, or a day that the month does not have.
    words = {**TRACE, "-": 0.0} if quantity is RAIN else {}
    values = np.column_stack([read_numbers(table, day, words=words) for day in days])
    values = without_fills(values, table.name, quantity.name, feedback)
    for field, of_day in zip(days, values.T):
        refuse_impossible(of_day, quantity, table, field)
    lengths = np.array([calendar.monthrange(*date)[1] for date in zip(year, month)])
    row, day = np.nonzero(lengths[:, None] >= _DAYS)
    return pd.DataFrame(
        {
            "station": code[row],
            "name": name[row],
            "year": year[row],
            "month": month[row],
            "day": _DAYS[day],
            "value": values[row, day],
        },
        table.frame.index[row],
    )


def _columns(table: Table) -> tuple[Column, Column, list[str]]:
    """The station, the month, and the names of the 31 days."""

    def named(pattern: str) -> list[str]:
        return [name for name in table.frame if re.fullmatch(pattern, tidy(name))]

    stations, months, days = named(".*สถานี.*"), named("เดือน ?/ ?ปี"), named(r"(วันที่ )?\d\d?")
    if not stations or not months or [int(name.split()[-1]) for name in days] != list(_DAYS):
        raise InputError(
            tr(
                "'{table}' does not have the columns สถานี, เดือน/ปี and the days 1 to 31. Choose "
                "TMD's daily table.",
                table=table.name,
            )
        )
    return table.column(stations[0]), table.column(months[0]), days


def _with_century(months: Column) -> Column:
    """Jan-14 is in 2014 and Jan-81 in 1981; a Thai month has a Buddhist year."""

    def century(text: str) -> str:
        return "25" if not text.isascii() else "19" if text[-2:] > "50" else "20"

    short = re.compile(r"(\D+|\d\d?[/-])\d\d")
    texts = [t[:-2] + century(t) + t[-2:] if short.fullmatch(t) else t for t in months.texts]
    return replace(months, values=texts)


def points_of(
    stations: pd.Series, table: Table, fields: StationFields, lonlat: np.ndarray, feedback: Feedback
) -> np.ndarray:
    """Each of `stations` as a point or None. `table` has their codes, and its rows `lonlat`."""
    field = fields.completed(table, "station", feedback).station
    if not field:
        message = tr("Choose the field of '{table}' with the stations' codes.", table=table.name)
        raise InputError(message, about=["station"])
    listed, (lonlat, _) = table.column(field), in_degrees(lonlat, table.name)
    if (np.abs(lonlat) > (360, 90)).any():
        message = tr("Choose fields of '{table}' that are in degrees.", table=table.name)
        raise InputError(message, about=["x", "y"])
    codes = [found.group(1) if (found := _STATION.fullmatch(t)) else t for t in listed.texts]
    places = pd.DataFrame(lonlat).assign(code=listed.rows(codes, object)).dropna()
    places = places[places["code"].isin(stations)].drop_duplicates()
    if places.empty:
        message = tr(
            "No code in column '{column}' of '{table}' (such as {theirs}) is one of TMD's (such as "
            "{ours}). Choose the field with TMD's own codes, which are not the WMO's.",
            column=listed.name,
            table=table.name,
            theirs=", ".join(codes[:3]),
            ours=", ".join(stations[:3]),
        )
        raise InputError(message, about=["station"])
    if (twice := places["code"].duplicated()).any():
        raise listed.error(
            listed.index[twice.idxmax()], tr("It has two places. Keep one row for it.")
        )
    if len(lacking := stations[~stations.isin(places["code"])]):
        feedback.warn(
            tr(
                "{count} stations are not in '{table}' and get no point: {codes}.",
                count=len(lacking),
                table=table.name,
                codes=", ".join(lacking[:10]),
            )
        )
    points = {code: shapely.Point(lon, lat) for lon, lat, code in places.to_numpy()}
    return np.array([points.get(code) for code in stations], object)
