"""Find the table in a text file or workbook: its header, its rows, and nothing else."""

from __future__ import annotations

import codecs
import csv
import io
import re
from dataclasses import replace

import pandas as pd
from charset_normalizer import from_bytes

from ..errors import MAX_ROWS, InputError, check_limit
from ..feedback import Feedback
from ..i18n import tr
from .body import read_body
from .headers import Header, Request, column_positions, find_header
from .table import Table, as_text

HEAD_ROWS = 60
_FEW_ROWS = 500
_HEAD_LETTERS = 100_000
_DELIMITERS = ",;\t| "
# Unrestricted, the detector takes a small Thai file for Japanese.
_ENCODINGS = ["utf_8", "utf_16", "cp874", "cp1252"]
_START_OF_NOTE = "S32"


def decode(data: bytes, request: Request) -> tuple[str, str]:
    """The text, and its encoding: the requested one or, without that, the detected one."""
    candidates = [request.encoding] if request.encoding else _ENCODINGS
    found = from_bytes(data, cp_isolation=candidates, threshold=9, enable_fallback=False)
    # Text is hardly ever valid UTF-8 by chance, but the detector may like its accents as Thai.
    decoded = next((each for each in found if each.encoding == "utf_8"), found.best())
    if decoded is None or "\0" in str(decoded):
        raise unreadable(request, tr("it is not text in {names}", names=", ".join(candidates)))
    return str(decoded), decoded.encoding


def read_text(data: bytes, request: Request, feedback: Feedback) -> Table:
    """The table in a delimited text file, indexed by the record's number in it."""
    text, encoding = decode(data, request)
    request = replace(request, encoding=encoding)
    line_ends = text.count("\n")
    check_limit(line_ends, MAX_ROWS, request.table, tr("rows"))
    text = text[:_HEAD_LETTERS]  # the whole of a large file would double its memory
    try:
        heads = {d: _head(text, d) for d in _DELIMITERS if d == "," or d in text}
        headers = {d: find_header(head, request) for d, head in heads.items()}
        delimiter = max(headers, key=lambda d: _promise(d, heads[d], headers[d], request))
        header = headers[delimiter]
        positions = column_positions(header, request)
        # One spare column shows a row that a stray delimiter has shifted.
        width = max(map(len, heads[delimiter]), default=0) + 1
        # Of a column that nobody asked for, only whether each cell is empty matters.
        types = {**dict.fromkeys(range(width), "S1"), 0: _START_OF_NOTE}
        for name, position in positions.items():
            unique = name not in request.names and _all_differ(heads[delimiter], position)
            # Categories save memory, but sort their values and cost time for each column.
            types[position] = "object" if unique or line_ends < _FEW_ROWS else "category"
        grid = pd.read_csv(
            io.BytesIO(data),
            encoding=codecs.lookup(encoding).name,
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
        _refuse_swallowed_rows(data.decode(encoding), delimiter, len(header.names), request)
    return read_body(grid, header, request, feedback)


def _promise(
    delimiter: str, head: list[list[str]], header: Header, request: Request
) -> tuple[int, ...]:
    """How well a delimiter splits the file. Spaces are within cells, if anything else splits it."""
    lengths = sorted(len(row) for row in head[header.rows.stop :] if row) or [header.width]
    columns = min(header.width, lengths[len(lengths) * 3 // 4])
    splits = columns > 1 and delimiter != " "
    return header.matches(request), splits, bool(header.rows), columns


def _all_differ(head: list[list[str]], position: int) -> bool:
    cells = [row[position] for row in head if position < len(row) and row[position]]
    return len(set(cells)) > 0.9 * len(cells)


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
    """The table on the sheet that has the requested columns or, with none, the largest."""
    headers = {name: _grid_header(grid, request) for name, grid in sheets.items()}
    found = {name: header.matches(request) for name, header in headers.items()}
    sizes = {name: (len(sheets[name]) - h.rows.stop) * h.width for name, h in headers.items()}
    best = max(sheets, key=lambda name: (found[name], sizes[name]))
    if request.names:
        rivals = [name for name in sheets if found[name] == len(request.names) and sizes[name]]
    else:
        alike = [name for name in sheets if headers[name].names == headers[best].names]
        rivals = [n for n in sheets if sizes[n] > (0 if n in alike else sizes[best] / 2)]
    if len(rivals) > 1:
        raise InputError(
            tr(
                "'{table}' has such a table on several sheets ({sheets}). Put all rows on one "
                "sheet, or load the one you mean and choose that layer.",
                table=request.table,
                sheets=", ".join(rivals),
            )
        )
    feedback.info(tr("'{table}': read sheet '{sheet}'.", table=request.table, sheet=best))
    return read_body(sheets[best], headers[best], request, feedback)


def read_grid(grid: pd.DataFrame, request: Request, feedback: Feedback) -> Table:
    """The table in a spreadsheet's cells."""
    return read_body(grid, _grid_header(grid, request), request, feedback)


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
