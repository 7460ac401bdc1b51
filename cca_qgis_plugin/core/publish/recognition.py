"""The fields of a table that name its rows and its regions."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from .. import fields
from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..registry.columns import region_field, unique_codes
from ..tables.table import Table, find_name, missing_field


def keys_of(
    table: Table, region: str, keep: Sequence[str], feedback: Feedback
) -> tuple[list[pd.Series], list[str]]:
    """Each row's region in each grouping that may have totals, and the fields that are safe."""
    region = _own_name(table, region) if region else region_field(table, feedback)
    kept = [_own_name(table, name) for name in keep]
    for name in kept:
        if (field := fields.named(name)) and field.reveals != fields.Reveals.NOTHING:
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
    return regions, [*kept, *unique_codes(table), *names]


def _own_name(table: Table, name: str) -> str:
    names = list(table.frame)
    place = find_name(name, names)
    if place is None:
        raise missing_field(table.name, name, names)
    return names[place]
