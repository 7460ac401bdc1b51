"""Records that were entered twice, though they are not the same in every cell."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import bdtr, pdtrc

from ..i18n import tr
from ..registry.assemble import Registry
from ..registry.columns import RECORD_ID
from ..tables.recognise import named_like
from ..tables.table import MISSING
from .findings import Finding, Kind
from .places import Places
from .records import is_material

_RUN = 8
_MOST_CLUMPING = 10  # how much more often than by chance patients who are alike may share a date


def repeats(registry: Registry, places: Places) -> Iterator[Finding]:
    table, records = registry.ledger.table, registry.records
    with_cases = records["cases"].to_numpy() > 0
    region = places.groupings[0].group[records["district"]][with_cases]

    def matters(rows: np.ndarray) -> bool:
        return any(map(is_material, np.bincount(region, rows), np.bincount(region).tolist()))

    names = list(table.frame) if registry.fields.count else registry.fields.names
    kind, copied = _kinds(registry, names)[with_cases], _of_one_patient(registry)[with_cases]
    if matters(np.bincount(kind)[kind] > 1):
        copied |= _beyond_chance(registry, kind, records["year"].to_numpy()[with_cases], region)
    if matters(copied):
        evidence = tr(
            "'{table}': {count} rows repeat earlier ones, far more than chance allows. The first "
            "is row {row}.",
            table=table.name,
            count=copied.sum(),
            row=table.frame.index[with_cases][copied.argmax()],
        )
        remedy = tr("The file, or a part of it, may have been added twice. Remove the copies.")
        yield Finding(Kind.REPEATS, evidence, remedy)


def _kinds(registry: Registry, names: list[str]) -> np.ndarray:
    """A number for each row, which is the same for those alike in district and in `names`."""
    cells = {name: registry.ledger.table.column(name).index for name in names}
    cells[""] = registry.records["district"].to_numpy()
    return pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(cells), index=False))[0]


def _of_one_patient(registry: Registry) -> np.ndarray:
    """Rows with the number, district, sex, age and year of an earlier one, however spelt."""
    table, fields = registry.ledger.table, registry.fields
    patient = registry.records[["district", "sex", "age", "year"]]
    for name in named_like(table, RECORD_ID, fields.names) if not fields.count else ():
        if name not in registry.ledger.unique:
            column = table.column(name)
            numbered = column.rows([text not in MISSING for text in column.texts], bool)
            if len(column.values) > 0.3 * numbered.sum():  # else it numbers something else
                return patient.assign(number=column.index).duplicated().to_numpy() & numbered
    return np.zeros(len(table), bool)


def _beyond_chance(
    registry: Registry, kind: np.ndarray, year: np.ndarray, region: np.ndarray
) -> np.ndarray:
    """Two patients can be alike in all that we read, but not run after run, or nearly all."""
    parts = (year * 0, year, region, region * 10_000 + year)
    found = [_in_repeated_runs(kind), *(_in_doubled(kind, part) for part in parts)]
    if registry.fields.date and not registry.fields.count:
        found.append(_on_one_day(registry))
    return np.any(found, axis=0)


def _on_one_day(registry: Registry) -> np.ndarray:
    """Whole copies of a row, if patients who are otherwise alike share their date far too often."""
    table, date = registry.ledger.table, registry.fields.date
    if registry.ledger.unique:
        return np.zeros(len(table), bool)
    alike = np.bincount(_kinds(registry, [name for name in registry.fields.names if name != date]))
    shares = np.bincount(table.column(date).index) / len(table)
    by_chance = (alike * (alike - 1) / 2).sum() * (shares**2).sum()
    copies = pd.Series(_kinds(registry, list(table.frame))).duplicated().to_numpy()
    return copies & (pdtrc(copies.sum() - 1, _MOST_CLUMPING * by_chance) < 1e-6)


def _in_repeated_runs(kind: np.ndarray) -> np.ndarray:
    """Rows of a run of different rows that occurs earlier in the same order."""
    if len(kind) < 2 * _RUN:
        return np.zeros(len(kind), bool)
    runs = np.lib.stride_tricks.sliding_window_view(kind, _RUN)
    again = (
        pd.util.hash_pandas_object(pd.DataFrame(runs, copy=False), index=False)
        .duplicated()
        .to_numpy(copy=True)
    )
    again[again] = (np.diff(np.sort(runs[again], axis=1), axis=1) > 0).sum(axis=1) >= _RUN - 2
    by_chance = len(kind) * (((np.bincount(kind) / len(kind)) ** 2).sum()) ** _RUN
    return (np.convolve(again, np.ones(_RUN)) > 0) & (by_chance < 1e-3)


def _in_doubled(kind: np.ndarray, part: np.ndarray) -> np.ndarray:
    """The copies in each part where nearly every kind of row occurs an even number of times."""
    even, part_of_kind = np.bincount(kind) % 2 == 0, np.zeros(kind.max() + 1, int)
    part_of_kind[kind] = part - part.min()
    kinds, odd = np.bincount(part_of_kind), np.bincount(part_of_kind, ~even).astype(int)
    doubled = (odd <= 0.1 * kinds) & (bdtr(odd, kinds, 0.5) < 1e-4 / np.count_nonzero(kinds))
    return doubled[part_of_kind[kind]] & (doubled.any() and pd.Series(kind).duplicated().to_numpy())
