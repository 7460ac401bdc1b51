"""Find the table in a text file or workbook: its header, its rows, and nothing else."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from ..errors import MAX_ROWS, InputError, check_limit
from ..feedback import Feedback
from ..i18n import tr
from .headers import Header, Request, column_positions, find_header
from .table import Table, as_text, distinct, tidy

HEAD_ROWS = 60
_HEAD_LETTERS = 100_000
_DELIMITERS = ",;\t| "
# Unrestricted, the detector takes a small Thai file for Japanese.
_ENCODINGS = ["utf_8", "utf_16", "cp874", "cp1252"]
_NOTE_LABEL = re.compile(r"(sources?|notes?)\b|หมายเหตุ|ที่มา|[*#†]+ ?[^\W\d]+ [^\W\d]")
_PROSE = re.compile(r"^[*#†]|[^\d\s]{2} \S")
_START_OF_NOTE = "S32"


def decode(data: bytes, request: Request) -> tuple[str, str]:
    """The text, and its encoding: the requested one or, without that, the detected one."""
    candidates = [request.encoding] if request.encoding else _ENCODINGS
    decoded = from_bytes(data, cp_isolation=candidates, threshold=9, enable_fallback=False).best()
    if decoded is None or "\0" in str(decoded):
        raise unreadable(request, tr("it is not text in {names}", names=", ".join(candidates)))
    return str(decoded), decoded.encoding


def read_text(data: bytes, request: Request, feedback: Feedback) -> Table:
    """The table in a delimited text file, indexed by the record's number in it."""
    text, encoding = decode(data, request)
    request = replace(request, encoding=encoding)
    line_ends = text.count("\n")
    check_limit(line_ends, MAX_ROWS, request.table, tr("rows"))
    try:
        heads = {d: _head(text, d) for d in _DELIMITERS if d == "," or d in text[:_HEAD_LETTERS]}
        headers = {d: find_header(head, request) for d, head in heads.items()}
        delimiter = max(headers, key=lambda d: (headers[d].matches, d != " ", headers[d].rank))
        header = headers[delimiter]
        positions = column_positions(header, request)
        # One spare column shows a row that a stray delimiter has shifted.
        width = max(map(len, heads[delimiter]), default=0) + 1
        # Of a column that nobody asked for, only whether each cell is empty matters.
        types = {**dict.fromkeys(range(width), "S1"), 0: _START_OF_NOTE}
        types |= dict.fromkeys(positions.values(), "category")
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
        raise unreadable(request, str(error).strip()) from error
    if line_ends > len(grid):
        _refuse_swallowed_rows(text, delimiter, len(header.names), request)
    return _body(grid, header, request, feedback)


def _refuse_swallowed_rows(text: str, delimiter: str, width: int, request: Request) -> None:
    """A cell may hold line breaks, but a ditto mark opens a quote that takes in whole rows."""
    for quoted in re.finditer(r'"[^"]*"', text):
        if "\n" in quoted.group() and quoted.group().count(delimiter) >= max(width - 1, 2):
            raise InputError(
                tr(
                    "'{table}', line {line}: a quotation mark takes in the rows below it. Remove "
                    "the mark, or the line breaks within that cell.",
                    table=request.table,
                    line=text.count("\n", 0, quoted.start()) + 1,
                )
            )


def read_sheets(sheets: dict[str, pd.DataFrame], request: Request, feedback: Feedback) -> Table:
    """The table on the sheet that has the requested columns."""
    ranks = {name: _grid_header(grid, request).matches for name, grid in sheets.items()}
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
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
    return read_grid(sheets[best[0]], request, feedback)


def read_grid(grid: pd.DataFrame, request: Request, feedback: Feedback) -> Table:
    """The table in a spreadsheet's cells."""
    return _body(grid, _grid_header(grid, request), request, feedback)


def unreadable(request: Request, reason: str) -> InputError:
    return InputError(
        tr(
            "'{table}' cannot be read as a table ({reason}). Save it again as CSV in UTF-8.",
            table=request.table,
            reason=reason,
        )
    )


def _head(text: str, delimiter: str) -> list[list[str]]:
    lines = io.StringIO(text[:_HEAD_LETTERS], newline=None).readlines()[:HEAD_ROWS]
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))


def _grid_header(grid: pd.DataFrame, request: Request) -> Header:
    rows = grid.head(HEAD_ROWS).to_numpy().tolist()
    return find_header([list(map(as_text, row)) for row in rows], request)


def _has_value(cells: pd.Series) -> np.ndarray:
    if len(cells) and isinstance(cells.iloc[0], bytes):
        return cells.to_numpy() != b""
    values, index = distinct(cells)
    filled = np.array([tidy(value) not in ("", "\x1a") for value in values], bool)
    return np.ones(len(cells), bool) if filled.all() else filled[index]


def _body(grid: pd.DataFrame, header: Header, request: Request, feedback: Feedback) -> Table:
    positions = column_positions(header, request)
    if not positions:
        raise unreadable(request, tr("it is empty"))
    has_value = np.array([_has_value(grid[i]) for i in grid.columns])
    counts = has_value.sum(axis=0, dtype=np.int32)
    keep = (counts > 0) & (np.arange(len(grid)) > header.row)
    keep &= ~_repeated_headers(grid, header, positions)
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
    frame = pd.DataFrame({name: grid[position] for name, position in positions.items()})
    return Table(request.table, frame[keep], encoding=request.encoding)


def _repeated_headers(grid: pd.DataFrame, header: Header, positions: dict[str, int]) -> np.ndarray:
    """Rows that repeat the header, as where files were joined end to end."""
    if header.row < 0 or not header.matches:
        return np.zeros(len(grid), bool)
    same = [
        (grid[position] == grid[position].iloc[header.row]).to_numpy()
        for position in positions.values()
    ]
    return np.logical_and.reduce(same)


def _notes(first: pd.Series, counts: np.ndarray, keep: np.ndarray, header: Header) -> list[int]:
    """Rows that are only prose in their first cell, or that a label such as Source opens.

    A row that merely starts with # or * and has other cells may be a case, and stays.
    """
    width = header.rank[1]
    short = np.flatnonzero(keep & (counts <= max(width / 2, 1)))
    values, index = distinct(first.iloc[short])
    texts = [tidy(v.decode(errors="ignore") if isinstance(v, bytes) else v) for v in values]
    labelled = np.array([bool(_NOTE_LABEL.match(text)) for text in texts], bool)[index]
    prose = np.array([bool(_PROSE.search(text)) for text in texts], bool)[index]
    return short[labelled | (prose & (counts[short] == 1) & (width > 2))].tolist()
