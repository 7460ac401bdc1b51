"""The fields of a table that name its rows and its regions."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from .. import fields
from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..registry.columns import region_field, unique_codes
from ..tables.codes import larger_levels
from ..tables.table import Table, as_text, find_name, missing_field


def keys_of(
    table: Table, region: str, keep: Sequence[str], feedback: Feedback
) -> tuple[list[pd.Series], list[str]]:
    """Each row's region in each grouping that may have totals, and the fields that are safe."""
    region = _own_name(table, region) if region else region_field(table, feedback)
    kept = [_own_name(table, name) for name in keep]
    for name in kept:
        if (field := fields.named(name)) and field.tells_of_a_district:
            message = tr(
                "'{field}' would give hidden counts away. Remove it from the fields to keep.",
                field=name,
            )
            raise InputError(message, about=["keep"])
    names = [name for name in (fields.SUMMED_IN.name, region) if name in table.frame]
    regions = [
        pd.Series(column.rows([text or None for text in column.texts], object))
        for column in map(table.column, names)
    ]
    codes = unique_codes(table)
    for name in (name for name in codes if not name.lower().endswith("fid")):
        regions += _larger_areas(table.frame[name].map(as_text))
    return regions, [*kept, *codes, *names]


def _larger_areas(codes: pd.Series) -> list[pd.Series]:
    """Those that nested codes name: rates can be made for each of them."""
    digits = codes.str.extract(r"^[A-Za-z]*(\d+)$")[0]
    if digits.str.len().nunique() != 1:
        return []
    return [digits.str[:length] for length in larger_levels(int(digits.str.len().max()))]


def _own_name(table: Table, name: str) -> str:
    names = list(table.frame)
    place = find_name(name, names)
    if place is None:
        raise missing_field(table.name, name, names)
    return names[place]
