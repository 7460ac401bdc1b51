"""Ages and age bands, as people write them and as Excel mangles them."""

from __future__ import annotations

import math
import re
from collections import Counter
from typing import NamedTuple

from ..i18n import tr
from .dates import from_serial, month_named
from .table import MISSING, Column

OLDEST = 130
_SINGLE_AGES = 25  # more than a table has age groups


class Band(NamedTuple):
    first: int
    last: float | None  # inclusive; inf where open-ended; None for a bare number
    over: bool = False  # "over 85", which people write both for 85+ and for 86+


_UNITS = re.compile(
    r"\b(aged?s?|pop(ulation)?)(?![a-z])|(years?|yrs?|y)( old)?\b|ปี|อายุ|ตั้งแต่|^[ax]\B|^y(?=\d)"
)
_UNKNOWN = "(age )?unknown( age)?|ไม่(ทราบ|ระบุ)อายุ|(idade )?ignorad[ao]|y_unk"
_NUMBER = r"(\d{1,3})"
_UNDER = re.compile(rf"(?:<|under|below|less than|lt|น้อยกว่า|ต่ำกว่า|ไม่ถึง)[ .]?{_NUMBER}", re.ASCII)
_UP_TO = re.compile(rf"(?:<=|≤|up to|ไม่เกิน) ?{_NUMBER}", re.ASCII)
_OVER = re.compile(rf"(?:>|over|above|more than|มากกว่า|เกิน)[ .]?{_NUMBER}(?: ขึ้นไป)?", re.ASCII)
_OPEN = re.compile(
    rf"(?:>=|≥|ge) ?{_NUMBER}"
    rf"|{_NUMBER}[ .]?(?:\+|-|p|plus|up|ขึ้นไป|(?:and|or|&)?[ .]?(?:over|above|older|more|up))",
    re.ASCII,
)
_RANGE = re.compile(rf"{_NUMBER} ?(?:-+|to|ถึง|~| ) ?{_NUMBER}", re.ASCII)
_DECIMAL = re.compile(rf"{_NUMBER}(?:[.,](\d+))?", re.ASCII)
_WORD = re.compile(r"[^\d\s.,:_+<>=≤≥~()\[\]/-]+")
_NOT_YEARS = re.compile(
    r"\b(mon|mois|mos?\b|m[eé]s|day|d[ií]as?\b|jour|week|sem)|เดือน|วัน|^[a-xz]\d"
)


def _from_date(text: str) -> Band | None:
    """Undo Excel, which turns 5-9 into 9 May or 5 September and 10-14 into October 2014."""
    numbers = [int(part) for part in re.findall(r"\d{1,5}", text.split(" 00:00")[0], re.ASCII)]
    month = month_named(text)
    if re.fullmatch(r"[34]\d{4}", text, re.ASCII):
        numbers = list(from_serial(numbers[0]))
    elif month:
        numbers.append(month)
    elif len(numbers) != 3:
        return None
    parts = sorted(number for number in numbers if number < 100)
    years = [number % 100 for number in numbers if number >= 1900]
    if years == [14] and parts in ([10], [1, 10]):
        parts = [10, 14]
    return Band(parts[0], parts[1]) if parts in ([1, 4], [5, 9], [10, 14]) else None


def _is_dotted_band(text: str) -> bool:
    """R turns the header 40-59 into 40.59."""
    found = re.fullmatch(r"(\d\d?)\.(\d\d?)", text, re.ASCII)
    first, last = map(int, found.groups()) if found else (0, 0)
    return first < last and first % 5 == 0 and last % 5 == 4


def parse_band(label: str, dotted_bands: bool = True) -> Band | None:
    """The ages that a tidy label means, or None."""
    label = re.sub(r"(?<=ปี) ?\d+ ?เดือน.*|(?<=[ys]) ?\d+ ?m(onths?)?$", "", label)
    text = " ".join(_UNITS.sub(" ", label.replace("_", " ")).split()).strip("'\"=().: ")
    if dotted_bands and _is_dotted_band(text):
        text = text.replace(".", "-")
    if found := _DECIMAL.fullmatch(text):
        return Band(int(found.group(1)), None)
    if found := _RANGE.fullmatch(text):
        first, last = map(int, found.groups())
        return Band(first, last) if first <= last else None
    if found := _UNDER.fullmatch(text):
        return Band(0, max(int(found.group(1)) - 1, 0))
    if found := _UP_TO.fullmatch(text):
        return Band(0, int(found.group(1)))
    if found := _OPEN.fullmatch(text):
        return Band(int(found.group(1) or found.group(2)), math.inf)
    if found := _OVER.fullmatch(text):
        return Band(int(found.group(1)), math.inf, over=True)
    return _from_date(label)


def _by_numbers(labels: list[str]) -> dict[str, Band | None]:
    """Labels in any language. Words that most of them share only say "years" or "to". A label
    with other words is the youngest or the oldest band, if its number meets the others' end."""
    labels = [label for label in labels if re.search(r"\d", label) and not _NOT_YEARS.search(label)]
    counts = Counter(word for label in labels for word in set(_WORD.findall(label)))
    shared = {word for word, count in counts.items() if count > max(len(labels) / 2, 1)}
    shared |= {word[:-1] for word in shared}  # the singular
    bands = {
        label: parse_band(_WORD.sub(lambda w: " " if w[0] in shared else w[0], label))
        for label in labels
    }
    known = [band for band in bands.values() if band]
    ranges = [band for band in known if band.last is not None]
    if not ranges and len(known) < _SINGLE_AGES:
        return {}  # a few numbers with a word are as likely stages or villages
    youngest = min(band.first for band in ranges or known)
    oldest = max(band.last or band.first for band in known)
    for label, band in bands.items():
        first, *more = map(int, re.findall(r"\d{1,4}", label))
        if 0 < first == youngest and not more and (ranges or not band):
            bands[label] = Band(0, first - 1)
        elif first - oldest in (0, 1) and not more and not band:
            bands[label] = Band(first, math.inf, over=True)
    return bands


def _without_upper_limits(bands: list[Band | None]) -> list[Band | None]:
    """In 0-5, 5-10 and so on, as in "5 to under 10", each upper limit belongs to the next band."""
    closed = [band for band in bands if band and band.last not in (None, math.inf) and band.first]
    firsts = {band.first for band in bands if band}
    if len(closed) < 2 or not all(b.first != b.last and b.last in firsts for b in closed):
        return bands
    return [
        band._replace(last=band.last - 1) if band and band.last and band.last in firsts else band
        for band in bands
    ]


def parse_bands(column: Column, unknown: int = 999) -> list[Band | None]:
    """A band for each distinct value; None where the age is unknown."""
    dotted = all(_is_dotted_band(t) for t in column.texts if re.fullmatch(r"\d+\.\d+", t))
    unknown_text = re.compile(rf"{unknown}([.,]0+)?|{_UNKNOWN}")
    absent = [text in MISSING or bool(unknown_text.fullmatch(text)) for text in column.texts]
    bands = [None if gone else parse_band(text, dotted) for text, gone in zip(column.texts, absent)]
    if not all(band or gone for band, gone in zip(bands, absent)):
        foreign = _by_numbers([text for text, gone in zip(column.texts, absent) if not gone])
        bands = [band or foreign.get(text) for band, text in zip(bands, column.texts)]
    column.refuse(
        [not gone and (not band or band.first > OLDEST) for band, gone in zip(bands, absent)],
        tr("It is not an age or an age band. Write it like 64, 60-64 or 85+, or as 'unknown'."),
    )
    return _without_upper_limits(bands)
