"""Two-digit years, whose century, era and place in the date a known period settles."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..i18n import tr
from .table import Column

_BUDDHIST = 543
_NUMBER = re.compile(r"\d+", re.ASCII)


def with_full_years(
    column: Column, texts: list[str], years: range, is_date: Callable[[str], bool]
) -> list[str]:
    """`texts` with four-digit years, by the reading that puts most of them within `years`."""
    short = [at for at, text in enumerate(texts) if _has_short_year(text) and not is_date(text)]
    readings = []
    for place in (-1, 0):
        for era in (0, _BUDDHIST):
            filled = [_filled(texts[at], place, era, years) for at in short]
            if all(is_date(text) for text, _ in filled):
                readings.append((sum(year - era in years for _, year in filled), place, filled))
    if not short or not readings:
        return texts
    within, place, best = max(readings, key=lambda reading: reading[0])
    rivals = [count for count, _, filled in readings if filled != best]
    two_eras = any(count > 0 for count, at, filled in readings if at == place and filled != best)
    # Days of the month fall in the period by chance, so a year comes first only if nearly all do.
    by_chance = place == 0 and within < 0.9 * len(short)
    if not within or within in rivals or by_chance or two_eras:
        raise column.error(
            short[0],
            tr(
                "It has a two-digit year, which the period {first} to {last} does not settle. "
                "Write the dates as 2016-02-29, or correct the period.",
                first=years[0],
                last=years[-1],
            ),
        )
    written = {at: text for at, (text, _) in zip(short, best)}
    return [written.get(at, text) for at, text in enumerate(texts)]


def _has_short_year(text: str) -> bool:
    return max(map(len, _NUMBER.findall(text)), default=0) == 2


def _filled(text: str, place: int, era: int, years: range) -> tuple[str, int]:
    """The text with its first or last number as the year nearest to the period, and that year."""
    found = list(_NUMBER.finditer(text))[place]
    earliest = (years[0] + years[-1]) // 2 + era - 50
    year = earliest + (int(found.group()) - earliest) % 100
    written = str(year) if len(found.group()) == 2 else "00000"  # no date
    return text[: found.start()] + written + text[found.end() :], year
