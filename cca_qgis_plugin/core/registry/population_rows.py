"""Read a long or wide population table into one count for each district, year, sex and age."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.ages import Band, parse_bands
from ..tables.codes import NO_CODE, AreaCodes
from ..tables.dates import parse_dates
from ..tables.numbers import read_counts
from ..tables.sex import BOTH, UNKNOWN, parse_sex, split_header
from ..tables.table import MISSING, Column, Table
from .repeats import check_repeats


@dataclass(frozen=True)
class PopulationFields:
    area: str
    count: str = ""
    age: str = ""
    sex: str = ""
    year: str = ""
    wide: Sequence[str] = ()
    male: str = ""
    female: str = ""
    sum_repeated: bool = False

    def __post_init__(self) -> None:
        if bool(self.wide) == bool(self.age) or (self.age and not self.count):
            raise InputError(
                tr(
                    "Choose either the population's age and count fields or, for a wide table, "
                    "its age columns."
                ),
                about=["population.age", "population.count", "population.wide"],
            )


@dataclass(frozen=True)
class PopulationRows:
    frame: pd.DataFrame  # district, village, year, sex, band, count
    bands: list[Band]
    ages: Column  # for messages; its values are in the order of `bands`
    unknown_age: float  # the people who are left out because their age is unknown


def read_population_rows(
    table: Table, fields: PopulationFields, codes: AreaCodes, feedback: Feedback
) -> PopulationRows:
    if fields.wide:
        table, fields = _lengthen(table, fields)
    table = _without_totals(table, fields, feedback)
    matches = codes.match(table.column(fields.area))
    inside = _in_districts(table.column(fields.area), matches.district, codes, feedback)
    table = table.where(inside)
    feedback.check()
    known = _of_known_age(table, fields)
    unknown_age = read_counts(table.where(~known), fields.count).sum()
    table = table.where(known)
    ages = table.column(fields.age)
    # Two spellings of one band are one band.
    band, bands = pd.factorize(pd.Series(parse_bands(ages), dtype=object))
    spelling = [ages.values[place] for place in np.unique(band, return_index=True)[1]]
    ages = replace(ages, values=spelling, index=ages.rows(band, np.int16))
    kept = slice(None) if len(table) == len(inside) else np.flatnonzero(inside)[known]
    frame = pd.DataFrame(
        {
            **{name: rows[kept] for name, rows in matches._asdict().items()},
            "year": _years(table, fields.year),
            "sex": _sexes(table, fields),
            "band": ages.index,
            "count": read_counts(table, fields.count),
        },
        copy=False,
    )
    feedback.check()
    keys = [name for name in (fields.area, fields.year, fields.sex, fields.age) if name]
    check_repeats(frame, table, keys, fields.count, fields.sum_repeated, feedback)
    return PopulationRows(frame, list(bands), ages, float(unknown_age))


def _lengthen(table: Table, fields: PopulationFields) -> tuple[Table, PopulationFields]:
    """One row for each cell of the age columns. Rows keep their number in the wide table."""
    sexes, ages = zip(*map(split_header, fields.wide))
    column, row = np.divmod(np.arange(len(ages) * len(table)), len(table))
    long = table.frame.drop(columns=list(fields.wide)).iloc[row]
    counts = np.concatenate([read_counts(table, name) for name in fields.wide])
    fields = replace(fields, wide=(), age=tr("(age columns)"), count=tr("(counts)"))
    added = {fields.age: pd.Categorical(ages)[column], fields.count: counts}
    if set(sexes) != {BOTH}:
        fields = replace(fields, sex=tr("(sex in headers)"), male="", female="")
        words = [("male", "female", "", "both")[sex] for sex in sexes]
        added[fields.sex] = pd.Categorical(words)[column]
    return replace(table, frame=long.assign(**added)), fields


def _without_totals(table: Table, fields: PopulationFields, feedback: Feedback) -> Table:
    """Leave out rows that a column marks as a total, unless totals are all that it has."""
    total = np.zeros(len(table), bool)
    keys = [name for name in (fields.area, fields.age, fields.sex, fields.year) if name]
    # Another column's Total marks a subtotal, which leaves a key empty, or a sum of repeated rows.
    suspect = np.full(len(table), fields.sum_repeated)
    for column in map(table.column, keys):
        if not MISSING.isdisjoint(column.texts):
            suspect |= column.rows([text in MISSING for text in column.texts], bool)
    for name in table.frame if suspect.any() else keys:
        if name not in (fields.count, fields.area):
            column = table.column(name)
            marked = column.totals() | (name == fields.sex and _is_both(column, fields))
            total |= marked & (not marked.all()) & (suspect | (name in keys))
    if total.any():
        feedback.info(
            tr(
                "'{table}': {count} total rows are not added in.",
                table=table.name,
                count=total.sum(),
            )
        )
    return table.where(~total)


def _is_both(column: Column, fields: PopulationFields) -> np.ndarray:
    return parse_sex(column, fields.male, fields.female) == BOTH


def _in_districts(
    areas: Column, district: np.ndarray, codes: AreaCodes, feedback: Feedback
) -> np.ndarray:
    if (district == NO_CODE).any():
        raise areas.row_error(
            district == NO_CODE,
            tr("It is no code. Fill in the area code on every row."),
        )
    return codes.ours(areas, district, feedback)


def _of_known_age(table: Table, fields: PopulationFields) -> np.ndarray:
    """The rows to keep. People of unknown sex are refused."""
    ages, counts = table.column(fields.age), read_counts(table, fields.count)
    unknown = ages.rows([band is None for band in parse_bands(ages)], bool)
    # An unlabelled row may be a subtotal or a merged cell, and so cannot simply be dropped.
    unclear = {fields.age: unknown & ages.rows([not text for text in ages.texts], bool)}
    if fields.sex:
        unclear[fields.sex] = _sexes(table, fields) == UNKNOWN
        unknown = unknown | unclear[fields.sex]
    for name, rows in unclear.items():
        if counts[rows].any():
            raise table.column(name).row_error(
                rows & (counts > 0),
                tr("It does not say who these people are. Fill in the cell, or remove the row."),
            )
    if unknown.all():
        raise ages.error(0, tr("It is not an age, nor is any other row. Choose the age field."))
    return ~unknown


def _sexes(table: Table, fields: PopulationFields) -> np.ndarray:
    if not fields.sex:
        return np.full(len(table), BOTH, np.int8)
    return parse_sex(table.column(fields.sex), fields.male, fields.female)


def _years(table: Table, name: str) -> np.ndarray:
    if not name:
        return np.zeros(len(table), np.int16)
    column = table.column(name)
    years = parse_dates(column, year_only=True).year
    if not years.all():
        raise column.row_error(years == 0, tr("It is not a year. Fill in the year."))
    return years.astype(np.int16)
