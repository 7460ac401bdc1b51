"""Dates in the spellings of registries and spreadsheets, in Common or Buddhist years."""

from __future__ import annotations

import calendar
import datetime
import re
from typing import NamedTuple, Optional

import numpy as np

from ..i18n import tr
from .short_years import with_full_years
from .table import MISSING, Column

Date = tuple[int, int, int]  # year, month, day; 0 for an unknown part
Reading = Optional[Date]  # None where the text is no date

_UNKNOWN = (0, 0, 0)
_ENGLISH = "january february march april may june july august september october november december"
_THAI = "มกราคม กุมภาพันธ์ มีนาคม เมษายน พฤษภาคม มิถุนายน กรกฎาคม สิงหาคม กันยายน ตุลาคม พฤศจิกายน ธันวาคม"
_THAI_SHORT = "มค กพ มีค เมย พค มิย กค สค กย ตค พย ธค"
_MONTHS = {
    spelling: number
    for number, (english, thai, short) in enumerate(
        zip(_ENGLISH.split(), _THAI.split(), _THAI_SHORT.split()), 1
    )
    for spelling in (english, english[:3], english[:4], thai, short)
}
_ISO = re.compile(r"[12]\d{3}-\d\d-\d\d", re.ASCII)
_TIME = re.compile(r"([t ,]+|(?<=\d{4}):)\d{1,2}:\d\d.*$| \d{1,2}\.\d\d ?น\.?$|(?<=^\d{8})t?\d{6}$")
_FILLER = re.compile(
    r"พ\.? ?ศ\.?|ค\.? ?ศ\.?|\bb\.?e\b\.?|(?<=\d)(st|nd|rd|th)\b"
    r"|^ปี|(?<=^[12]),(?=\d{3}$)|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
)
_SERIAL = re.compile(r"(?!9{5})(\d{5}|\d{4}(1[3-9]|[2-8]\d|9[0-8]))([.,]\d+)?")
_WORD = re.compile(r"[a-z\u0e01-\u0e4e][a-z\u0e01-\u0e4e.]*")


class Dates(NamedTuple):
    """Parts of a date for each row; 0 where a part is unknown."""

    year: np.ndarray
    month: np.ndarray
    day: np.ndarray


def common_era(year: int) -> int:
    """Buddhist years run 543 ahead, so no real date could be either."""
    return year - 543 if year >= 2300 else year


def month_named(text: str) -> int | None:
    word = _WORD.search(text)
    return _MONTHS.get(word.group().replace(".", "")) if word else None


def parse_months(column: Column) -> np.ndarray:
    """Each row's month from 1 to 12, written as a number or a name."""
    months = [
        int(text) if re.fullmatch(r"0?[1-9]|1[012]", text) else month_named(text)
        for text in column.texts
    ]
    column.refuse(
        [not month for month in months],
        tr(
            "It is not a month. Write it as a number from 1 to 12, or remove the row if it is a "
            "total."
        ),
    )
    return column.rows(months, np.int32)


def from_serial(days: int) -> Date:
    """A date that Excel shows as a number."""
    date = datetime.date(1899, 12, 30) + datetime.timedelta(days)
    return date.year, date.month, date.day


def parse_dates(column: Column, year_only: bool = False, years: range | None = None) -> Dates:
    """Read a column of dates. With `year_only`, the order of day and month need not be clear.

    Two-digit years are refused, unless `years`, in which many of the dates lie, settles them.
    """
    texts = [
        t if _ISO.fullmatch(t) else _FILLER.sub("", _TIME.sub("", t)).strip(" ,")
        for t in column.texts
    ]
    if years:
        texts = with_full_years(column, texts, years, lambda text: any(_readings(text, False)))
    # A Buddhist date typed into Excel is a six-digit serial number, like yyyyMM.
    serials = any(_SERIAL.fullmatch(text) for text in texts)
    both = [_readings(text, serials) for text in texts]
    column.refuse(
        [first is None and second is None for first, second in both],
        tr("It is not a date with a four-digit year. Write it as 2016-02-29, or leave it empty."),
    )
    dates = _one_order(column, texts, both, year_only)
    return Dates(*column.rows(np.array(dates, np.int32).reshape(-1, 3)).T)


def _one_order(
    column: Column, texts: list[str], both: list[tuple[Reading, Reading]], year_only: bool
) -> list[Date]:
    day_first = [date for date, _ in both if date]
    month_first = [date for _, date in both if date]
    complete = [dates for dates in (day_first, month_first) if len(dates) == len(both)]
    if year_only:
        return [first or second or _UNKNOWN for first, second in both]
    if not complete:
        rarer = int(len(day_first) >= len(month_first))
        raise column.error(
            [bool(readings[rarer] and not readings[1 - rarer]) for readings in both].index(True),
            tr("It has day and month in another order than other rows. Write all as 2016-02-29."),
        )
    if len(complete) == 1 or day_first == month_first:
        return complete[0]
    if any(re.search(r"(\D|^\d{3,4})2[45]\d\d\b", text) for text in texts):
        return day_first  # Buddhist dates are written day first
    for dates in complete:
        if {day for _, _, day in dates} <= {0, 1} and len({month for _, month, _ in dates}) >= 12:
            return dates  # the first of each month, not the first twelve days of each January
    raise column.error(
        [first != second for first, second in both].index(True),
        tr("It could have the day or the month first. Write the dates as 2016-02-29."),
    )


def _readings(text: str, serials: bool) -> tuple[Reading, Reading]:
    """The date read day first and month first. They differ only for the likes of 1/2/2016."""
    if _ISO.fullmatch(text):
        date = _checked(int(text[:4]), int(text[5:7]), int(text[8:]))
        return date, date
    if text in MISSING or re.fullmatch(r"[0/ .-]+|9{4}[9/ .-]*|99/99/(99)?99", text):
        return _UNKNOWN, _UNKNOWN
    compact = re.fullmatch(r"(\d{1,8})([.,]\d+)?", text, re.ASCII)
    if compact and not re.fullmatch(r"\d{1,2}\.\d{4}|\d{4}\.(0[1-9]|1[012])", text):
        return _compact(compact.group(1), serials)
    parts = re.findall(r"\d+", text, re.ASCII)
    if max(map(len, parts), default=0) != 4 or sum(len(part) > 2 for part in parts) != 1:
        return None, None
    year_first = len(parts[0]) == 4
    year, *rest = map(int, sorted(parts, key=lambda part: len(part) != 4))
    if _WORD.search(text):
        month = month_named(text)
        date = _checked(year, month, *rest) if month and len(rest) < 2 else None
    elif len(rest) == 2 and not year_first:
        return _checked(year, rest[1], rest[0]), _checked(year, *rest)
    else:
        date = _checked(year, *rest) if len(rest) < 3 else None
    return date, date


def _compact(digits: str, serials: bool) -> tuple[Reading, Reading]:
    number, date = int(digits), None
    if len(digits) >= 7:  # 7 where a day has lost its leading zero
        digits = digits.zfill(8)
        date = _checked(number // 10000, number // 100 % 100, number % 100)
        if date is None:
            first, second, year = int(digits[:2]), int(digits[2:4]), int(digits[4:])
            return _checked(year, second, first), _checked(year, first, second)
    elif len(digits) == 4:
        date = _checked(number)
    elif len(digits) == 6 and not serials:
        date = _checked(number // 100, number % 100)
    if date is None and serials and len(digits) <= 6:
        date = _checked(*from_serial(number))
    return date, date


def _checked(year: int, month: int = 0, day: int = 0) -> Reading:
    year = common_era(year)
    month, day = (0 if part == 99 else part for part in (month, day))
    if not (1850 <= year <= 2150 and month <= 12):
        return None
    if day > 28 and day > (calendar.monthrange(year, month)[1] if month else 31):
        return None
    return year, month, day if month else 0


def completed_years(born: Dates, on: Dates) -> np.ndarray:
    """Age in completed years. An unknown month is taken as mid-year and a day as mid-month."""

    def day_of_year(dates: Dates) -> np.ndarray:
        return np.where(dates.month, dates.month * 100 + np.where(dates.day, dates.day, 15), 701)

    age = on.year - born.year - (day_of_year(on) < day_of_year(born))
    partial = (born.day == 0) | (on.day == 0)
    age = np.where(partial & (on.year == born.year), 0, age)
    return np.where((born.year > 0) & (on.year > 0), age, np.nan)
