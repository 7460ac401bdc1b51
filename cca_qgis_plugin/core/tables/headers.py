"""Which row of a file is its header, and where the requested columns are."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..errors import InputError
from ..i18n import tr
from .table import find_name, loose_name, missing_field, with_encoding

_NUMBER_OR_DATE = re.compile(r"[\d\s.,/:-]+")


@dataclass(frozen=True)
class Request:
    """The columns that an algorithm needs from a table."""

    table: str
    names: Sequence[str]
    others: bool = False  # keep the other columns too
    encoding: str = ""  # of a text file; empty for the detected one
    layer_fields: Callable[[], Sequence[str]] = tuple  # what QGIS calls the columns, in order


@dataclass(frozen=True)
class Header:
    row: int  # -1 where the table has none
    names: list[str]
    matches: int  # how many of the requested names it holds

    @property
    def rank(self) -> tuple[int, int]:
        return self.matches, sum(map(bool, self.names))


def find_header(head: list[list[str]], request: Request) -> Header:
    """The first row with the most requested names or, without any, the first full row."""
    wanted = set(map(loose_name, request.names))
    rows = [
        Header(row, names, len(wanted.intersection(map(loose_name, names))))
        for row, names in enumerate([cell.strip() for cell in cells] for cells in head)
    ]
    best = max(rows, key=lambda header: header.matches, default=Header(-1, [], 0))
    widest = max(rows, key=lambda header: header.rank[1], default=best)
    if best.matches and best.rank[1] > widest.rank[1] / 2:
        return best
    if request.names and any(_NUMBER_OR_DATE.fullmatch(name) for name in widest.names[:3]):
        first = next(row.row for row in rows if row.rank[1] > 1 or row is widest)  # no header
        return Header(first - 1, ["?" if name else "" for name in widest.names], 0)
    return widest


def column_positions(header: Header, request: Request) -> dict[str, int]:
    """The position of each column to keep, by the name that it was asked for."""
    positions = {}
    for name in request.names:
        position = find_name(name, header.names)
        if position is not None and header.names.count(header.names[position]) > 1:
            raise InputError(
                tr(
                    "'{table}' has two columns named '{name}'. Rename one of them.",
                    table=request.table,
                    name=name,
                )
            )
        if position is None and _same_columns(fields := request.layer_fields(), header.names):
            position = find_name(name, fields)
        if position is None or position >= len(header.names):
            # Without a match the row may be a patient's, so its cells are not listed.
            error = missing_field(request.table, name, header.names if header.matches else None)
            raise with_encoding(error, request.encoding, name + "".join(header.names))
        positions[name] = position
    for position, name in enumerate(header.names if request.others else []):
        if name and position not in positions.values():
            positions[name if name not in positions else f"{name}_{position + 1}"] = position
    return positions


def _same_columns(fields: Sequence[str], names: list[str]) -> bool:
    """Whether QGIS split the file as we did, so that its field names stand for positions."""
    return sum(map(bool, names)) <= len(fields) <= len(names)
