"""A table fit to publish. Beside a hidden count stays only what is known to be safe.

Each table is made safe against the others of a study. Districts are hidden so that the regions'
totals give none away, and regions so that the grand total does not. Tables that cut across both,
such as series and clusters, have their counts rounded.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .. import fields
from ..arrays import to_digits
from ..clusters.scan import SIGNIFICANCE
from ..errors import InputError
from ..fields import Field, Reveals
from ..i18n import tr
from ..learners.catalogue import MODELS
from ..tables.numbers import numbers_if_any, read_numbers
from ..tables.table import Table, as_text, find_name
from . import small_counts

_BEST = (*fields.BEST_PREDICTION, *fields.BEST_RESIDUAL)
_FROM_SMOOTHING = (*fields.SMOOTHED, *fields.TRENDS, *fields.PRIORITIES)
_FINE_FROM = 1000  # cases, from which a rate gets a third digit


class Published(NamedTuple):
    withheld: np.ndarray  # the rows whose count is hidden
    hidden: dict[str, np.ndarray]  # by field, the rows that become NULL
    values: dict[str, np.ndarray]  # by field, the rounded numbers that replace its own
    counts_rounded: bool
    too_few: bool  # all the rows together have a small count, so nothing made from it stays

    def applied_to(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame = frame.assign(**self.values)
        return frame.assign(**{name: frame[name].mask(rows) for name, rows in self.hidden.items()})


class _Cells:
    """A table's numbers by declared name, with NaN for a field that it lacks."""

    def __init__(self, table: Table) -> None:
        self.table, self.names = table, list(table.frame)
        if not self.has("cases"):
            raise InputError(
                tr(
                    "'{layer}' has no field 'cases', so its small counts cannot be told. Choose a "
                    "layer or table that has the counts, such as the smoothed rates.",
                    layer=table.name,
                )
            )

    def has(self, name: str) -> bool:
        return find_name(name, self.names) is not None

    def __getitem__(self, name: str) -> np.ndarray:
        return numbers_if_any(self.table, name)

    def texts(self, name: str) -> np.ndarray:
        place = find_name(name, self.names)
        if place is None:
            return np.full(len(self.table), "", object)
        return self.table.frame[self.names[place]].map(as_text).to_numpy(object)

    def equal(self, first: str, second: str) -> bool:
        known = np.isfinite(self[first])
        return bool(known.any()) and np.allclose(self[first][known], self[second][known])


def publishable(
    table: Table, threshold: int, regions: Sequence[pd.Series], keep: Collection[str]
) -> Published:
    """`regions` are the groupings whose totals may be published too. `keep` names the fields that
    are known to be safe, such as the code."""
    cells = _Cells(table)
    if cells.has(fields.WITHHELD.name):
        raise InputError(
            tr("'{layer}' is suppressed already. Choose the original.", layer=table.name)
        )
    declared, of_regions, across = _kind(cells)
    cases = cells["cases"]
    part = ~_is_total(cells) if of_regions or across else np.ones(len(cases), bool)
    too_few = bool(np.nansum(cases[part] if part.any() else cases) < threshold)
    if across:
        small = by_sex = _hidden_across(cells, threshold)
    else:
        small, by_sex = _hidden_rows(cells, threshold, [] if of_regions else regions, part)
    withheld = small & np.isfinite(cases)
    # A cluster that chance explains says only that there are cases in it.
    by_chance = cells["p_value" if across else "scan_p"] > SIGNIFICANCE
    small = small | (by_chance & across)
    # A count that is NULL cannot be shown to be large.
    small, by_sex = small | np.isnan(cases), by_sex | np.isnan(cases)
    rows = {
        Reveals.NOTHING: np.zeros(len(cases), bool),
        Reveals.TOTAL: too_few | (by_chance & across),
        Reveals.CASES: small,
        Reveals.CASES_BY_SEX: by_sex,
        Reveals.TARGET: small if _target_is_pooled(cells) else by_sex,
        Reveals.OTHERS: np.full(len(cases), (by_sex & np.isfinite(cases)).any() or across),
    }
    hidden, values, unknown = {}, {}, []
    digits = np.where(cases >= _FINE_FROM, 3, 2)
    for name in (name for name in cells.names if name not in keep):
        own = declared.get(name.lower())
        field = own or _namesake(name)
        if own is None:
            unknown.append(name)
        if field:
            hidden[name] = rows[_reveals(field, cells)] | (by_chance & (field in fields.SCAN))
            if (
                field.kind is float
                and field not in fields.EXACT
                and (own or _is_numeric(table, name))
            ):
                values[name] = to_digits(read_numbers(table, name), digits)
    for name, hide in _unknown_cells(cells, unknown, small, threshold).items():
        hidden[name] = hidden.get(name, False) | hide
    if across:
        values["cases"] = small_counts.rounded(cases)
        if cells.has("rr"):  # or it would give the count back
            ratio = cells["rr"] * values["cases"] / np.maximum(cases, 1)
            values["rr"] = to_digits(ratio, digits)
    hidden = {name: rows for name, rows in hidden.items() if rows.any()}
    return Published(withheld, hidden, values, across, too_few)


def _kind(cells: _Cells) -> tuple[dict[str, Field], bool, bool]:
    """The table's declared fields, whether its rows are regions, and whether they cut across."""
    if cells.has("period") and cells.has("years"):
        return {f.name: f for f in (*fields.SERIES, *fields.REGION_SERIES)}, False, True
    if cells.has("llr"):
        return {f.name: f for f in fields.CLUSTERS}, False, True
    if cells.has("districts") and cells.has("region"):
        return {f.name: f for f in fields.SUMMARY}, True, False
    return fields.OF_DISTRICTS, False, False


def _is_total(cells: _Cells) -> np.ndarray:
    """In a table of regions, the rows for all of them."""
    return cells.texts("region") == "" if cells.has("region") else np.zeros(len(cells.table), bool)


def _hidden_rows(
    cells: _Cells, threshold: int, regions: Sequence[pd.Series], part: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose count is hidden, and those whose counts by sex are."""
    counts = np.column_stack([cells[name] for name in ("cases", "cases_m", "cases_f")])
    small, by_sex = counts[:, 0] < threshold, (counts < threshold).any(axis=1)
    if part.any():
        groups = [pd.factorize(region, use_na_sentinel=False)[0] for region in regions]
        small[part], by_sex[part] = small_counts.hidden_rows(counts[part], groups, threshold)
    # Rates by sex without their counts cannot be checked.
    return small, by_sex | (not (cells.has("cases_m") and cells.has("cases_f")))


def _hidden_across(cells: _Cells, threshold: int) -> np.ndarray:
    """A place's total is exact, and less its other periods could give one that is hidden alone."""
    cases = cells["cases"]
    if not cells.has("period"):
        return cases < threshold
    place = pd.factorize(cells.texts("code" if cells.has("code") else "region"))[0]
    return small_counts.hidden_within(cases[:, None], cases < threshold, place, False, threshold)


def _reveals(field: Field, cells: _Cells) -> Reveals:
    if field in _BEST and _best_is_solvable(cells):
        return Reveals.OTHERS
    if field in _FROM_SMOOTHING and field.reveals == Reveals.CASES and not _smoothed_pooled(cells):
        return Reveals.CASES_BY_SEX
    return field.reveals


def _best_is_solvable(cells: _Cells) -> bool:
    return any(
        cells.equal("pred", fields.predicted_by(key).name)
        or cells.equal("res", fields.residual_of(key).name)
        for key, model in MODELS.items()
        if model.solvable
    )


def _target_is_pooled(cells: _Cells) -> bool:
    """Whether `observed` is a figure for both sexes, and so reveals no more than they do."""
    return any(cells.equal("observed", name) for name in ("cases", "asr", "crude", "sir"))


def _smoothed_pooled(cells: _Cells) -> bool:
    """Smoothed risks give back the count that they were made from, in all."""
    fitted = np.nansum(cells["rr"] * cells["expected"])
    return not cells.has("rr") or abs(fitted / max(np.nansum(cells["cases"]), 1) - 1) < 0.06


def _namesake(name: str) -> Field | None:
    """The revealing field that a join or a user renamed, as in rates_cases_m or asr_2."""
    words = f"_{re.sub(r'[^a-z0-9]+', '_', name.lower())}_"
    found = [f for f in fields.OF_DISTRICTS.values() if f"_{f.name}_" in words]
    revealing = [f for f in found if f.reveals != Reveals.NOTHING or f not in fields.EXACT]
    return max(revealing, key=lambda field: len(field.name), default=None)


def _is_number(cell: object) -> bool:
    """Text is taken for a number unless it starts with a letter, as names and Thai codes do."""
    return not isinstance(cell, str) or not cell.strip()[:1].isalpha()


def _is_numeric(table: Table, name: str) -> bool:
    try:
        read_numbers(table, name)
    except InputError:
        return False
    return True


def _unknown_cells(
    cells: _Cells, names: list[str], small: np.ndarray, threshold: int
) -> dict[str, np.ndarray]:
    """In fields that are not ours, every number beside a hidden count goes.

    Those that could be parts of the count, such as one year's, also go where one of them is small.
    """
    table, cases = cells.table, cells["cases"]
    numbers = {name: read_numbers(table, name) for name in names if _is_numeric(table, name)}
    parts = [
        name
        for name, values in numbers.items()
        if not ((values % 1 > 0) | (values < 0) | (values > cases)).any()
    ]
    has_small_part = np.any([small, *(numbers[name] < threshold for name in parts)], axis=0)
    return {
        name: (has_small_part if name in parts else small)
        & table.frame[name].map(_is_number).to_numpy(bool)
        & table.frame[name].notna().to_numpy()
        for name in names
    }
