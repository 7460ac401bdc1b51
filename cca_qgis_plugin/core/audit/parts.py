"""Faults where codes nest: cases in parts without people, and parts counted twice."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..i18n import tr
from ..registry.assemble import Registry
from ..tables.codes import Matches
from .findings import Finding, Kind
from .places import Places
from .records import MATERIAL

_FEWEST = 5  # cases; fewer may be slips in the last digits of a code


def nested_codes(registry: Registry, places: Places) -> Iterator[Finding]:
    records = registry.records
    if not records["village"].any():
        return

    def by_district(rows: np.ndarray) -> np.ndarray:
        return np.bincount(records["district"], records["cases"] * rows, len(places.codes))

    in_parts, in_whole = (
        by_district(rows) for rows in (records["village"] > 0, records["village"] == 0)
    )
    twice = (in_parts == in_whole) & (in_parts >= _FEWEST)
    if registry.fields.count and in_parts[twice].sum() > MATERIAL * registry.ledger.counted:
        evidence = tr(
            "'{table}' has rows for these districts and for their parts, with the same cases: "
            "{names}.",
            table=registry.ledger.all.name,
            names=places.listed(twice),
        )
        yield Finding(Kind.REPEATS, evidence, tr("Keep the rows of one level."))
    matches = Matches(*(records[name].to_numpy() for name in Matches._fields))
    lacking = by_district(in_unpeopled_parts(matches, registry.population.parts))
    short = (lacking >= _FEWEST) & (lacking > MATERIAL * (in_parts + in_whole))
    if short.any():
        evidence = tr(
            "'{table}' lacks parts of these districts that have cases, so their rates would be "
            "too high: {names}.",
            table=registry.population.table,
            names=places.listed(short),
        )
        yield Finding(Kind.POPULATION_GAPS, evidence, tr("Add the people of those parts."))


def in_unpeopled_parts(cases: Matches, people: pd.DataFrame) -> np.ndarray:
    """For each case, whether it lives in such a part, and so would raise its district's rate.

    `people` has the columns district and village. A district with no people does not count.
    """
    listed = people[["district", "village"]].drop_duplicates().to_numpy().tolist()
    given = {(district, str(part)[1:]) for district, part in listed}
    above = {(district, part[:end]) for district, part in given for end in range(len(part))}
    rows = pd.DataFrame(cases._asdict())

    def unpeopled(district: int, part: str) -> bool:
        within = any((district, part[:end]) in given for end in range(len(part) + 1))
        return (district, "") in above and not within and (district, part) not in above

    places = rows.drop_duplicates().to_numpy().tolist()
    verdicts = np.array([unpeopled(district, str(part)[1:]) for district, part in places], bool)
    return verdicts[rows.groupby(list(rows), sort=False).ngroup()]
