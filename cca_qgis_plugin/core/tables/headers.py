"""Which rows of a file are its header, and where the requested columns are."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..errors import InputError
from ..i18n import tr
from .table import MISSING, find_name, loose_name, missing_field, tidy, with_encoding

Row = list[str]

_TAG = re.compile(r"#[a-z][\w +]*")  # of the Humanitarian Exchange Language
_DIGITS = re.compile(r"\d+")
_YEAR = re.compile(r"(19|20|25)\d\d")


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
    rows: range  # empty where the table has none; the data begin at its stop
    names: Row
    lower: Sequence[str] = ()  # the second row of two, whose cells name columns too
    title: str = ""

    @property
    def width(self) -> int:
        return _filled(self.names)

    def find(self, name: str) -> int | None:
        position = find_name(name, self.names)
        if position is None and list(map(loose_name, self.lower)).count(loose_name(name)) == 1:
            return find_name(name, self.lower)
        return position

    def matches(self, request: Request) -> int:
        """How many of the requested names it holds."""
        return sum(self.find(name) is not None for name in request.names) if self.rows else 0


def find_header(head: list[Row], request: Request) -> Header:
    """The header above the first row of data, unless another row has more requested names."""
    width = max(map(len, head), default=0)
    head = [[cell.strip() for cell in row] for row in head]
    header = _by_layout(head, [row + [""] * (width - len(row)) for row in head])
    if header.matches(request) < len(request.names):
        rows = [Header(range(at, at + 1), row) for at, row in enumerate(head)]
        wide = [row for row in rows if row.width > header.width / 2]
        header = max([header, *wide], key=lambda row: row.matches(request))
    if header.rows and _describes_columns(head[header.rows.stop :]):
        header = replace(header, rows=range(header.rows.start, header.rows.stop + 1))
    above = (cell for row in head[: header.rows.start] for cell in row if cell)
    return replace(header, title=" ".join(above))


def _describes_columns(rows: list[Row]) -> bool:
    """Whether the first row holds tags or units: words over numbers, unlike any cell below."""
    cells = {at: cell for at, cell in enumerate(rows[0] if rows else []) if cell}
    if len(cells) > 1 and all(map(_TAG.fullmatch, cells.values())):
        return True
    if any(_DIGITS.search(cell) or tidy(cell) in MISSING for cell in cells.values()):
        return False
    below = {at: [row[at] for row in rows[1:] if at < len(row) and row[at]] for at in cells}
    return any(
        column and all(map(_DIGITS.search, column)) for column in below.values()
    ) and not any(cell in below[at] for at, cell in cells.items())


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _by_layout(head: list[Row], padded: list[Row]) -> Header:
    texts = [list(map(tidy, row)) for row in padded]
    several = [at for at, row in enumerate(texts) if _filled(row) > 1]
    rows = several or [at for at, row in enumerate(texts) if any(row)]
    if not rows:
        return Header(range(0), [])
    data = next((at for at in rows if _is_data(texts[at], texts[at + 1 :])), len(head))
    used = [any(column) for column in zip(*texts[data:])]
    above = [at for at in rows if at < data]
    widest = max(above, key=lambda at: _filled(head[at]), default=None)
    # A title keeps to the left; even a sparse header reaches across.
    if widest is None or not any(texts[widest][sum(used) // 2 :]):
        return Header(range(data, data), _with_numbers([""] * len(used), used))
    for top in (widest - 1, widest):
        if top in above and top + 1 in above and _is_one_header(padded[top], padded[top + 1]):
            names = _joined(padded[top], padded[top + 1])
            return Header(range(top, top + 2), _with_numbers(names, used), padded[top + 1])
    return Header(range(widest, widest + 1), _with_numbers(head[widest], used))


def _is_data(row: Row, below: list[Row]) -> bool:
    """Whether its cells are like those under them, rather than words over numbers."""
    below = [other for other in below if other != row and _filled(other) > _filled(row) / 2]
    labels = _numbered_labels(row)
    alike = unlike = 0
    for position, cell in enumerate(row):
        if cell and cell not in labels:
            forms = [_DIGITS.sub("0", other[position]) for other in below if other[position]]
            form = _DIGITS.sub("0", cell)
            if form in forms or (not below and not re.search(r"[^0.,/ -]", form)):
                alike += 1
            elif sum("0" in other for other in forms) > len(forms) / 2:
                unlike += 1
    return alike >= max(unlike, 1)


def _numbered_labels(row: Row) -> list[str]:
    """Years, or rising numbers such as ages or days, which may well name columns."""
    cells = [cell for cell in row if re.fullmatch(r"[0-9]{1,4}", cell)]
    numbers = list(dict.fromkeys(map(int, cells)))
    rising = len(numbers) > 3 and numbers == sorted(numbers) and numbers[0] <= 1
    return cells if rising or all(map(_YEAR.fullmatch, cells)) else []


def _is_one_header(upper: Row, lower: Row) -> bool:
    """Merged cells leave gaps in the upper row, and gaps or repeated names in the lower."""
    pairs = list(zip(upper, lower))
    repeats = len(set(filter(None, lower))) < _filled(lower)
    return any(b and not a for a, b in pairs) and (repeats or any(a and not b for a, b in pairs))


def _joined(upper: Row, lower: Row) -> Row:
    names, group = [], ""
    for above, below in zip(upper, lower):
        group = above or (group if below else "")
        names.append(f"{group} {below}".strip())
        group = group if below else ""
    return names


def _with_numbers(names: Row, used: list[bool]) -> Row:
    """A column with data and no name is named by its number, as QGIS does."""
    return [
        name or (f"field_{at + 1}" if at < len(used) and used[at] else "")
        for at, name in enumerate(names)
    ]


def column_positions(header: Header, request: Request) -> dict[str, int]:
    """The position of each column to keep, by the name that it was asked for."""
    positions = {}
    for name in request.names:
        position = header.find(name)
        if position is not None and header.names.count(header.names[position]) > 1:
            raise InputError(
                tr(
                    "'{table}' has two columns named '{name}'. Rename one of them.",
                    table=request.table,
                    name=name,
                )
            )
        if position is None and header.width <= len(fields := request.layer_fields()):
            # QGIS split the file as we did, so its field names stand for positions.
            position = find_name(name, fields) if len(fields) <= len(header.names) else None
        if position is None:
            # Without a match the row may be a patient's, so its cells are not listed.
            listed = list(filter(None, header.names)) if header.matches(request) else None
            error = missing_field(request.table, name, listed)
            raise with_encoding(error, request.encoding, name + "".join(header.names))
        positions[name] = position
    for position, name in enumerate(header.names if request.others else []):
        if name and position not in positions.values():
            positions[name if name not in positions else f"{name}_{position + 1}"] = position
    return positions
