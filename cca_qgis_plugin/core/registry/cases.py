"""The steps that decide which case records count."""

from __future__ import annotations

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from ..arrays import chunks
from ..errors import InputError
from ..geometry.shapes import containing_polygon
from ..i18n import tr
from ..tables import sites
from ..tables.codes import NO_CODE, NO_MATCH, AreaCodes
from ..tables.dates import Dates, parse_dates
from ..tables.numbers import read_counts
from ..tables.recognise import named_like
from ..tables.table import Column, Table, find_name
from .columns import RECORD_ID, CaseFields
from .ledger import Ledger, Reason


def open_ledger(table: Table, fields: CaseFields) -> Ledger:
    """Every row with its number of cases. Totals are out already."""
    ledger, total = Ledger(table), np.zeros(len(table), bool)
    # Beside a patient's record, "total" in a free column is more likely an operation.
    for name in table.frame if fields.count else fields.names:
        marked = table.column(name).totals()
        total |= marked & (not marked.all())
    if fields.count:
        ledger.weight = read_counts(table, fields.count)
        if (ledger.weight % 1).any():
            raise table.column(fields.count).row_error(
                ledger.weight % 1 > 0,
                tr("It is not a whole number of cases. Choose the field that counts them."),
            )
    ledger.exclude({Reason.TOTAL: total})
    return ledger


def _coded(table: Table, name: str, codes: Collection[str]) -> np.ndarray:
    place = find_name(name, list(table.frame))
    if place is None:
        return np.zeros(len(table), bool)
    column = table.column(table.frame.columns[place])
    return column.rows([text in codes for text in column.texts], bool)


def is_canreg(table: Table) -> bool:
    return find_name("RECS", list(table.frame)) is not None


def keep_confirmed(ledger: Ledger) -> None:
    """CanReg5's own tables count the confirmed records (RECS 1) of malignant tumours (BEH 3)."""
    ledger.exclude({Reason.DELETED: _coded(ledger.table, "RECS", ["2", "deleted"])})
    ledger.exclude({Reason.NOT_MALIGNANT: _coded(ledger.table, "BEH", ["0", "1", "2"])})
    ledger.exclude({Reason.PENDING: _coded(ledger.table, "RECS", ["0", "pending"])})


def keep_once(ledger: Ledger, fields: CaseFields) -> None:
    """A record is repeated if its number and all that we read of it are an earlier one's."""
    table = ledger.table
    for name in named_like(table, RECORD_ID, fields.names):
        numbers = table.frame[name].nunique()
        if numbers == len(table):
            ledger.unique.add(name)
            continue
        repeated = table.frame.duplicated([name, *fields.names]).to_numpy()
        if numbers >= 0.9 * (~repeated).sum():  # else it numbers something other than records
            column = table.column(name)
            numbered = column.rows([bool(text) for text in column.texts], bool)
            ledger.exclude({Reason.REPEATED: repeated & numbered})
            return


def keep_sites(ledger: Ledger, fields: CaseFields) -> None:
    if fields.site and (wanted := sites.parse_site_list(fields.sites)):
        site = sites.match_sites(ledger.table.column(fields.site), wanted)
        vague = site[(site != sites.OTHER) & (site != sites.ABSENT)] == sites.VAGUE
        ledger.exclude(
            {Reason.OTHER_SITE: site == sites.OTHER, Reason.NO_SITE: site == sites.ABSENT}
        )
        ledger.exclude({Reason.VAGUE_SITE: vague})


def dates_of(ledger: Ledger, fields: CaseFields, years: range | None) -> pd.DataFrame:
    """The year and month of diagnosis of each row that is still in; 0 where one is not known."""
    column = ledger.table.column(fields.date)
    try:
        dates = parse_dates(column, years=years)
    except InputError:  # the year may be plain where the order of day and month is not
        year = parse_dates(column, year_only=True, years=years).year
        dates = Dates(year, year * 0, year * 0)
    known = (dates.year > 1900) & ~_is_day_zero(dates, years)
    return pd.DataFrame({"year": dates.year * known, "month": dates.month * known})


def _is_day_zero(dates: Dates, years: range | None) -> np.ndarray:
    """Programs put the day from which they count, such as 1970-01-01, for an unknown date.

    It shows as a new year's day far from all other dates.
    """
    new_year = (dates.month == 1) & (dates.day == 1)
    others = np.union1d(pd.unique(dates.year[~new_year & (dates.year > 0)]), years or [])
    if new_year[dates.year > 0].all():
        return np.zeros(len(new_year), bool)
    return new_year & (dates.year < others.min() - 5)


def districts_at(lonlat: np.ndarray, polygons: np.ndarray) -> np.ndarray:
    """The district of each point, NO_MATCH or NO_CODE. On a shared border it is the first."""
    district = np.full(len(lonlat), NO_CODE)
    located = np.flatnonzero(np.isfinite(lonlat).all(axis=1))
    for block in chunks(len(located), 100_000):
        district[located[block]] = containing_polygon(polygons, lonlat[located[block]])
    return district


def keep_placed(ledger: Ledger, district: np.ndarray, stray: np.ndarray) -> None:
    """`district` and `stray` are for the rows that are still in."""
    ledger.exclude(
        {
            Reason.STRAY_CODE: stray,
            Reason.ELSEWHERE: (district == NO_MATCH) & ~stray,
            Reason.NO_ADDRESS: district == NO_CODE,
        }
    )


def stray_codes(
    column: Column, district: np.ndarray, codes: AreaCodes, known: Column
) -> np.ndarray:
    """The rows whose code matches no district, and cannot be shown to lie somewhere else.

    A code lies elsewhere if the population knows it (`known`), or if it has the form of those
    that match, and none of their provinces: the first two digits.
    """
    unmatched = np.zeros(len(column.values), bool)
    unmatched[column.index[district == NO_MATCH]] = True
    if not unmatched.any():
        return np.zeros(len(column.index), bool)
    digits = [_digits(text) for text in column.texts]
    lengths = {len(code) for code, lost in zip(digits, unmatched) if code and not lost}
    home = {_digits(label)[:2] for label in codes.labels}
    elsewhere = {_digits(text) or text for text in known.texts}

    def is_stray(text: str, code: str) -> bool:
        if (code or text) in elsewhere:
            return False
        if code[:2] in ("00", "99") or re.fullmatch(r"(\d)\1{3,}", code):  # as codes for unknown
            return True
        whole = code if len(code) in lengths else f"0{code}"  # a spreadsheet drops the zero
        return not code or len(whole) not in lengths or bool({code[:2], whole[:2]} & home)

    strays = [lost and is_stray(*code) for lost, *code in zip(unmatched, column.texts, digits)]
    return column.rows(strays, bool)


def _digits(text: str) -> str:
    found = re.fullmatch(r"[A-Za-z]{0,3}[ _-]?(\d+)(\.0+)?", text)
    return found.group(1) if found else ""
