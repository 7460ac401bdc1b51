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
from .believable import refuse_impossible, refuse_unusual, without_false_zeros
from .fills import without_fills
from .quantities import RAIN, TEMPERATURE, Quantity, Unit
from .series import Series
from .station_fields import TRACE, StationFields, with_dates, with_variables

DASH_UNKNOWN, DASH_DRY, DASH_MISSING = range(3)

_DASHES_THAT_MATTER = 0.02


@dataclass(frozen=True)
class StationOptions:
    """What the analyst says of the stations' values."""

    rain_unit: Unit = RAIN.units[0]
    temp_unit: Unit = TEMPERATURE.units[0]
    dash: int = DASH_UNKNOWN
    allow_unusual: bool = False
    need_both: bool = False  # rain and temperature


@dataclass(frozen=True)
class Readings:
    """One variable at distinct places."""

    lonlat: np.ndarray
    values: np.ndarray


def read_stations(
    table: Table, lonlat: np.ndarray, fields: StationFields, how: StationOptions, feedback: Feedback
) -> dict[str, Readings]:
    """Annual values at each place, by the name of the new field. `lonlat` is for each row."""
    rows = pd.DataFrame(lonlat.round(5), columns=["lon", "lat"])
    fields = with_variables(table, fields, how.need_both, feedback)
    fields = with_dates(table, fields, rows.dropna().duplicated().mean() > 0.4, feedback)
    series = Series.read(table, fields, rows) if fields.date or fields.month else None
    if series:
        rows = rows.groupby(series.rows["station"]).median()
    elif not fields.year:
        _refuse_series(rows, table)
    else:
        _refuse_series(rows.assign(year=table.column(fields.year).index), table)

    variables: dict[str, tuple[str, Quantity | None]] = {
        quantity.name: (field, quantity)
        for field, quantity in ((fields.rain, RAIN), (fields.temp, TEMPERATURE))
        if field
    }
    variables |= {name: (name, None) for name in fields.others if name.lower() not in variables}
    readings = {}
    for name, (field, quantity) in variables.items():
        feedback.check()
        values = _values(table, field, quantity, how, series is not None, feedback)
        annual = annual_values(values, series, quantity, field, feedback)
        places = _by_place(rows.assign(value=annual), table.name, field, feedback)
        if quantity and not how.allow_unusual:
            refuse_unusual(places, quantity, table.name, field)
        readings[name] = Readings(places.index.to_frame().to_numpy(), places.to_numpy())
    return readings


def _values(
    table: Table,
    field: str,
    quantity: Quantity | None,
    how: StationOptions,
    is_series: bool,
    feedback: Feedback,
) -> np.ndarray:
    """Each row's value in mm or °C."""
    words = dict(TRACE) if quantity is RAIN else {}
    if quantity is RAIN and is_series and _dash_is_dry(table, field, how.dash):
        words["-"] = 0
    values = read_numbers(table, field, large=quantity is RAIN, words=words)
    values = without_fills(values, table.name, field, feedback)
    if quantity:
        unit = how.rain_unit if quantity is RAIN else how.temp_unit
        values = (values - unit.zero) * unit.factor
        refuse_impossible(values, quantity, table, field)
    return values


def _dash_is_dry(table: Table, field: str, dash: int) -> bool:
    column = table.column(field)
    dashes = column.rows([text == "-" for text in column.texts], bool)
    if dash == DASH_UNKNOWN and dashes.mean() > _DASHES_THAT_MATTER:
        message = tr(
            "'{table}', column '{field}': {count} rows have '-', which may mean no rain or no "
            "measurement. Say which it means.",
            table=table.name,
            field=field,
            count=dashes.sum(),
        )
        raise InputError(message, about=["dash"])
    return dash == DASH_DRY


def annual_values(
    values: np.ndarray,
    series: Series | None,
    quantity: Quantity | None,
    field: str,
    feedback: Feedback,
) -> np.ndarray:
    """A value for each station of the series or, without one, for each row."""
    if quantity is TEMPERATURE:
        values = without_false_zeros(values, TEMPERATURE, field, feedback)
    if series:
        totals = quantity is RAIN
        annual = (
            series.rain_totals(values, field, feedback) if totals else series.means(values, field)
        )
        values = annual.to_numpy()
        if lacking := [series.names[station] for station in np.flatnonzero(np.isnan(values))]:
            feedback.warn(
                tr(
                    "'{field}': {count} stations lack a calendar month and are left out: {names}.",
                    field=field,
                    count=len(lacking),
                    names=", ".join(lacking[:20]),
                )
            )
    return without_false_zeros(values, RAIN, field, feedback) if quantity is RAIN else values


def _by_place(rows: pd.DataFrame, table: str, field: str, feedback: Feedback) -> pd.Series:
    usable = rows.dropna()
    if usable.empty:
        raise InputError(
            tr(
                "'{table}' has no station with both a place and a value of '{field}'. Check the "
                "field; a series needs every calendar month.",
                table=table,
                field=field,
            )
        )
    places = usable.groupby(["lon", "lat"])["value"].mean()
    feedback.info(
        tr(
            "'{field}': {used} stations at {places} places; {dropped} lack a value or a place.",
            field=field,
            used=len(usable),
            places=len(places),
            dropped=len(rows) - len(usable),
        )
    )
    return places


def _refuse_series(keys: pd.DataFrame, table: Table) -> None:
    """Averaging a series as if it were stations would give monthly rain for annual."""
    sizes = keys.groupby(list(keys)).size()
    if sizes[sizes >= 4].sum() > sizes.sum() / 2 or sizes.max() >= 12:
        message = tr(
            "'{table}' has many rows for one place, like a series. Choose its date field or its "
            "month field, or reduce it to one row for each station.",
            table=table.name,
        )
        raise InputError(message, about=["date", "month"])
