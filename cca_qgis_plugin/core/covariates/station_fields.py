"""The columns of a station table: those that the analyst chose, and the rest by recognition."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import Phrase, phrase, tr
from ..tables.dates import parse_dates, parse_months
from ..tables.numbers import parse_numbers, read_numbers
from ..tables.recognise import Usual, mostly, recognise
from ..tables.table import Column, Table

TRACE = dict.fromkeys(["t", "tr", "trace"], 0.0)


@dataclass(frozen=True)
class StationFields:
    x: str = ""
    y: str = ""
    rain: str = ""
    temp: str = ""
    station: str = ""
    date: str = ""
    year: str = ""
    month: str = ""
    day: str = ""
    others: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return [name for name in (*(getattr(self, key) for key in _USUAL), *self.others) if name]

    def completed(self, table: Table, keys: str, feedback: Feedback) -> StationFields:
        """With those of `keys` that are unset, where the table has such a column."""
        fields = self
        for key in keys.split():
            name = getattr(fields, key) or recognise(table, _USUAL[key], fields.names, feedback)
            fields = replace(fields, **{key: name})
        return fields


def _numbers(column: Column) -> np.ndarray:
    return column.rows(parse_numbers(column, words=TRACE))


def _has_number(column: Column) -> bool:
    """One cell cannot show its decimal mark, so it is not parsed."""
    return bool(re.fullmatch(r"[-+\d.,e ]+", column.texts[0])) or column.texts[0] in TRACE


def _numeric(key: str, label: Phrase, names: str) -> Usual:
    return Usual(key, label, names, mostly(_has_number), _numbers)


_ANNUAL = "mean|avg|average|annual|ann|yearly|year|yr|daily|monthly|เฉลี่ย|ราย(ปี|เดือน|วัน)|ทั้งปี"
_DEGREES = "(dd|deg|degrees|°|e|n)*"
_USUAL = {
    "x": _numeric(
        "x", phrase("longitude"), f"(station)?(x|lon|long|lng|longitude|ลอง[จต]ิจูด){_DEGREES}"
    ),
    "y": _numeric("y", phrase("latitude"), f"(station)?(y|lat|latitude|ละติจูด){_DEGREES}"),
    "rain": _numeric(
        "rain",
        phrase("rain"),
        f"({_ANNUAL}|total)*(rain(fall)?|prcp|precip(itation)?|ppt|rr|(ปริมาณ)?(น้ำ)?ฝน)"
        f"({_ANNUAL}|total|sum|mm|in|inch|inches|รวม|มม|มิลลิเมตร)*",
    ),
    "temp": _numeric(
        "temp",
        phrase("mean temperature"),
        f"({_ANNUAL}|air)*(temp|temperature|tavg|tmean|tas|t2m|อุณหภูมิ)"
        f"({_ANNUAL}|°|deg|c|f|องศา|เซลเซียส)*",
    ),
    "station": Usual(
        "station",
        phrase("station"),
        "(station|stn|wmo)(id|code|no|number)?|(รหัส)?สถานี",
        lambda column: any(column.texts),
        lambda column: pd.factorize(column.index)[0],
    ),
    "date": Usual(
        "date",
        phrase("date"),
        "(obs|observation)?(date|time|datetime)|day|(year)?month|วันที่|(วัน)?เดือนปี",
        mostly(lambda column: bool(parse_dates(column, year_only=True).month.all())),
        lambda column: list(zip(*parse_dates(column))),
    ),
    "year": Usual("year", phrase("year"), "year|yr|ปี|(ปี)?[พค]ศ", mostly(parse_dates), _numbers),
    "month": Usual(
        "month", phrase("month"), "month|mo|mon|เดือน", mostly(parse_months), parse_months
    ),
    "day": _numeric("day", phrase("day"), "day|dy|วัน|วันที่"),
}


def coordinates(table: Table, fields: StationFields, feedback: Feedback) -> np.ndarray:
    """The longitude and latitude of each row."""
    fields = fields.completed(table, "x y", feedback)
    if not (fields.x and fields.y):
        message = tr(
            "'{table}' is not a point layer. Choose its longitude and latitude fields.",
            table=table.name,
        )
        raise InputError(message, about=["x", "y"])
    return np.column_stack([read_numbers(table, fields.x), read_numbers(table, fields.y)])


def with_variables(
    table: Table, fields: StationFields, need_both: bool, feedback: Feedback
) -> StationFields:
    """An analyst who chose any variable gets only those, unless both are needed."""
    if need_both or not (fields.rain or fields.temp or fields.others):
        fields = fields.completed(table, "rain temp", feedback)
    if need_both and not (fields.rain and fields.temp):
        message = tr("Choose the rain and temperature fields of '{table}'.", table=table.name)
        raise InputError(message, about=["rain", "temp"])
    if not (fields.rain or fields.temp or fields.others):
        message = tr("Choose a field of '{table}' to interpolate.", table=table.name)
        raise InputError(message, about=["rain", "temp", "others"])
    return fields


def with_dates(
    table: Table, fields: StationFields, places_repeat: bool, feedback: Feedback
) -> StationFields:
    """With one row for each place, a date is more likely the station's first day than a series."""
    if not (fields.year or fields.month) and (places_repeat or fields.station):
        fields = fields.completed(table, "date", feedback)
    if not fields.date:
        fields = fields.completed(table, "month", feedback)
        if fields.month or places_repeat:
            fields = fields.completed(table, "year day" if fields.month else "year", feedback)
    return fields.completed(table, "station", feedback) if fields.date or fields.month else fields
