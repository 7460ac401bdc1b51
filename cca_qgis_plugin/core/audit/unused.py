"""Columns that were neither chosen nor recognised, and that would change the rates if they were."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

import numpy as np

from ..errors import InputError
from ..i18n import tr
from ..registry import columns
from ..registry.assemble import Registry
from ..tables.dates import parse_dates
from ..tables.numbers import parse_numbers
from ..tables.recognise import Usual, named_like, sample_of
from ..tables.sites import WANTED
from ..tables.table import Column
from .findings import Finding, Kind
from .records import MATERIAL


def unused_columns(registry: Registry) -> Iterator[Finding]:
    table, fields = registry.ledger.all, registry.fields
    taken = [*fields.names, *named_like(table, columns.RECORD_ID, ())]
    some = sample_of(table)
    for usual, has_content in _open_roles(registry) if registry.recognise else ():
        for name in (name for name in table.frame if name not in taken):
            named = usual is not columns.COUNT and name in named_like(table, usual, ())
            if _holds(has_content, some.column(name)) or (
                named and columns.varies(table, fields, name)
            ):
                evidence = tr(
                    "'{table}': column '{column}' may give the {label}, and is not used.",
                    table=table.name,
                    column=name,
                    label=usual.label,
                )
                remedy = tr("If it does, choose it, or keep only the rows that count.")
                yield Finding(Kind.UNREAD_COLUMN, evidence, remedy, (usual.choice,))
                break


def _holds(test: Callable[[Column], bool], column: Column) -> bool:
    try:
        return test(column)
    except InputError:
        return False


def _open_roles(registry: Registry) -> Iterator[tuple[Usual, Callable[[Column], bool]]]:
    """Each filter or count that has no column, and a test of the content that it would have."""
    fields, site = registry.fields, columns.site_column(registry.fields.sites)

    def has_other_years(column: Column) -> bool:
        years = parse_dates(column, year_only=True).year
        inside = registry.period.holds(years[years > 0])
        is_other_date = columns.OTHER_DATE.search(column.name.lower())
        return not is_other_date and 0.1 < inside.sum() / max(len(inside), 1) < 1 - MATERIAL

    def has_other_sites(column: Column) -> bool:
        wanted = np.asarray(site.read(column)) == WANTED
        is_age = re.search("age|อายุ", column.name.lower())  # 24 reads as C24.0 too
        some = 4 <= wanted.sum() < (1 - MATERIAL) * len(wanted)
        return bool(
            some and not is_age and columns.varies(registry.ledger.all, fields, column.name)
        )

    def has_counts(column: Column) -> bool:
        numbers = column.rows(parse_numbers(column))
        return bool((numbers >= 0).all() and not (numbers % 1).any() and (numbers != 1).any())

    if not fields.date and registry.period.years:
        yield columns.DATE, has_other_years
    if not fields.site and fields.sites.strip():
        yield site, has_other_sites
    if not fields.count and _has_a_row_for_each_stratum(registry):
        yield columns.COUNT, has_counts
    elif not fields.count:
        yield columns.COUNT, lambda c: c.name.lower() in ("cases", "count") and has_counts(c)


def _has_a_row_for_each_stratum(registry: Registry) -> bool:
    """Whether no two rows are alike in all that we read, where among patients many would be."""
    table, names = registry.ledger.all, registry.fields.names
    if columns.lists_patients(table, registry.fields):
        return False
    alike = [((np.bincount(table.column(name).index) / len(table)) ** 2).sum() for name in names]
    by_chance = len(table) ** 2 / 2 * np.prod(alike)
    return bool(by_chance > 7) and not table.frame.duplicated(names).any()
