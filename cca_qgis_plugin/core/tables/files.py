"""Find the table in a text file or workbook: its header, its rows, and nothing else."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from ..errors import MAX_ROWS, MAX_TABLE_BYTES, InputError, check_limit
from ..feedback import Feedback
from ..i18n import tr
from .table import as_text, distinct, find_name, missing_field, tidy

HEAD_ROWS = 60
_DELIMITERS = ",;\t|"
# Unrestricted, the detector takes a small Thai file for Japanese.
_ENCODINGS = ["utf_8", "utf_16", "cp874", "cp1252"]
_NOTE = re.compile(r"[*#†]|(sources?|notes?)\b|หมายเหตุ|ที่มา|[^\d]+: ")
_START_OF_NOTE = "S32"
_NUMBER_OR_DATE = re.compile(r"[\d\s.,/:-]+")


@dataclass(frozen=True)
class Request:
    """The columns that an algorithm needs from a table."""

    table: str
    names: Sequence[str]
    others: bool = False  # keep the other columns too
    layer_fields: Callable[[], Sequence[str]] = tuple  # what QGIS calls the columns, in order


@dataclass(frozen=True)
class Sheet:
    frame: pd.DataFrame  # indexed by the record's number in the file, from 0
    filled: np.ndarray  # the numbers of all records that are not empty, titles and notes too


@dataclass(frozen=True)
class _Header:
    row: int  # -1 where the table has none
    names: list[str]
    matches: int  # how many of the requested names it holds

    @property
    def rank(self) -> tuple[int, int]:
        return self.matches, sum(map(bool, self.names))


def read_file(path: Path, sheet: str | None, request: Request, feedback: Feedback) -> Sheet:
    check_limit(path.stat().st_size, MAX_TABLE_BYTES, request.table, tr("bytes"))
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return read_workbook(path, sheet, request, feedback)
    return read_text(path.read_bytes(), request, feedback)


def read_text(data: bytes, request: Request, feedback: Feedback) -> Sheet:
    decoded = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if decoded is None or "\0" in str(decoded):
        raise _unreadable(request, tr("it is not text"))
    text = str(decoded)
    check_limit(text.count("\n"), MAX_ROWS, request.table, tr("rows"))
    try:
        heads = {d: _head(text, d) for d in _DELIMITERS}
        headers = {d: _find_header(head, request) for d, head in heads.items()}
        delimiter = max(_DELIMITERS, key=lambda d: headers[d].rank)
        header = headers[delimiter]
        places = _places(header, request)
        # One spare column shows a row that a stray delimiter has shifted.
        width = max(map(len, heads[delimiter]), default=0) + 1
        # Of a column that nobody asked for, only whether each cell is empty matters.
        types = {**dict.fromkeys(range(width), "S1"), 0: _START_OF_NOTE}
        types |= dict.fromkeys(places.values(), "category")
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=delimiter,
            header=None,
            names=range(width),
            dtype=types,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, ValueError) as error:
        raise _unreadable(request, str(error).strip()) from error
    return _body(grid, header, request, feedback)


def read_workbook(path: Path, sheet: str | None, request: Request, feedback: Feedback) -> Sheet:
    cells: dict[str, Any] = {"header": None, "dtype": object, "na_filter": False}
    try:
        with pd.ExcelFile(path, engine="openpyxl") as book:
            ranks = {
                name: _grid_header(book.parse(name, nrows=HEAD_ROWS, **cells), request).matches
                for name in ([sheet] if sheet else book.sheet_names)
            }
            best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
            grid = book.parse(best[0], **cells)
    except Exception as error:  # zipfile, the XML parser and openpyxl each raise their own
        raise _unreadable(request, type(error).__name__) from error
    if len(best) > 1 and request.names and ranks[best[0]] == len(request.names):
        raise InputError(
            tr(
                "'{table}' has these columns on several sheets ({sheets}). Put all rows on one "
                "sheet, or load the one you mean and choose that layer.",
                table=request.table,
                sheets=", ".join(best),
            )
        )
    feedback.info(tr("'{table}': read sheet '{sheet}'.", table=request.table, sheet=best[0]))
    return read_grid(grid, request, feedback)


def read_grid(grid: pd.DataFrame, request: Request, feedback: Feedback) -> Sheet:
    """The table in a spreadsheet's cells."""
    return _body(grid, _grid_header(grid, request), request, feedback)


def _unreadable(request: Request, reason: str) -> InputError:
    return InputError(
        tr(
            "'{table}' cannot be read as a table ({reason}). Save it again as CSV or XLSX.",
            table=request.table,
            reason=reason,
        )
    )


def _head(text: str, delimiter: str) -> list[list[str]]:
    lines = io.StringIO(text[:100_000], newline=None).readlines()[:HEAD_ROWS]
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))


def _grid_header(grid: pd.DataFrame, request: Request) -> _Header:
    rows = grid.head(HEAD_ROWS).to_numpy().tolist()
    return _find_header([list(map(as_text, row)) for row in rows], request)


def _find_header(head: list[list[str]], request: Request) -> _Header:
    """The first row with the most requested names or, without any, the first full row."""
    rows = [
        _Header(row, names, sum(find_name(name, names) is not None for name in request.names))
        for row, names in enumerate([cell.strip() for cell in cells] for cells in head)
    ]
    best = max(rows, key=lambda header: header.matches, default=_Header(-1, [], 0))
    widest = max(rows, key=lambda header: header.rank[1], default=best)
    if best.matches and best.rank[1] > widest.rank[1] / 2:
        return best
    if request.names and any(_NUMBER_OR_DATE.fullmatch(name) for name in widest.names[:3]):
        return _Header(widest.row - 1, ["?" if name else "" for name in widest.names], 0)
    return widest


def _places(header: _Header, request: Request) -> dict[str, int]:
    """The position of each column to keep, by the name that it was asked for."""
    places = {}
    for name in request.names:
        place = find_name(name, header.names)
        if place is not None and header.names.count(header.names[place]) > 1:
            raise InputError(
                tr(
                    "'{table}' has two columns named '{name}'. Rename one of them.",
                    table=request.table,
                    name=name,
                )
            )
        if place is None and _same_columns(fields := request.layer_fields(), header.names):
            place = find_name(name, fields)
        if place is None or place >= len(header.names):
            # Without a match the row may be a patient's, so its cells are not listed.
            raise missing_field(request.table, name, header.names if header.matches else None)
        places[name] = place
    for place, name in enumerate(header.names if request.others else []):
        if name and place not in places.values():
            places[name if name not in places else f"{name}_{place + 1}"] = place
    return places


def _same_columns(fields: Sequence[str], names: list[str]) -> bool:
    """Whether QGIS split the file as we did, so that its field names stand for positions."""
    return sum(map(bool, names)) <= len(fields) <= len(names)


def _has_value(cells: pd.Series) -> np.ndarray:
    if cells.dtype.kind == "S":
        return cells.to_numpy() != b""
    values, index = distinct(cells)
    filled = np.array([tidy(value) not in ("", "\x1a") for value in values], bool)
    return np.ones(len(cells), bool) if filled.all() else filled[index]


def _body(grid: pd.DataFrame, header: _Header, request: Request, feedback: Feedback) -> Sheet:
    places = _places(header, request)
    if not places:
        raise _unreadable(request, tr("it is empty"))
    has_value = np.array([_has_value(grid[i]) for i in grid.columns])
    counts = has_value.sum(axis=0, dtype=np.int32)
    keep = (counts > 0) & (np.arange(len(grid)) > header.row)
    keep &= ~_repeated_headers(grid, header, places)
    notes = _notes(grid[0], counts, keep, header)
    if notes:
        keep[notes] = False
        feedback.info(
            tr("'{table}': {count} lines are notes.", table=request.table, count=len(notes))
        )
    too_long = has_value[len(header.names) :].any(axis=0)[keep]
    if too_long.any():
        raise InputError(
            tr(
                "'{table}', row {row} has more cells than the header. Put quotes around values "
                "that hold the separator, such as 12,5, or name the extra column.",
                table=request.table,
                row=too_long.argmax() + 1,
            )
        )
    frame = pd.DataFrame({name: grid[place] for name, place in places.items()})
    return Sheet(frame[keep], np.flatnonzero(counts))


def _repeated_headers(grid: pd.DataFrame, header: _Header, places: dict[str, int]) -> np.ndarray:
    """Rows that repeat the header, as where files were joined end to end."""
    if header.row < 0 or not header.matches:
        return np.zeros(len(grid), bool)
    same = [(grid[place] == grid[place].iloc[header.row]).to_numpy() for place in places.values()]
    return np.logical_and.reduce(same)


def _notes(first: pd.Series, counts: np.ndarray, keep: np.ndarray, header: _Header) -> list[int]:
    """Rows of prose in the first cell, in a table that is wider than they are."""
    width = header.rank[1]
    short = np.flatnonzero(keep & (counts < width))
    values, index = distinct(first.iloc[short])
    texts = [tidy(v.decode(errors="ignore") if isinstance(v, bytes) else v) for v in values]
    marked = np.array([bool(_NOTE.match(text)) for text in texts], bool)[index]
    prose = np.array([bool(re.search(r"[^\d\s]{2} \S", text)) for text in texts], bool)[index]
    return short[marked | (prose & (counts[short] == 1) & (width > 2))].tolist()
