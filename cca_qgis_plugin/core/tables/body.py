"""The rows of data under a header, without empty rows, repeated headers and notes."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from .headers import Header, Request, column_positions
from .table import Table, distinct, tidy

_NOTE_LABEL = re.compile(r"(sources?|notes?)\b|หมายเหตุ|ที่มา|[*#†]+ ?[^\W\d]+ [^\W\d]")
_PROSE = re.compile(r"^[*#†]|[^\d\s]{2} \S")
_OPENS_NOTES = re.compile(r"[^\d:]+:( |$)|[-_=`]{3}")
_END_OF_FILE = "\x1a"


def read_body(grid: pd.DataFrame, header: Header, request: Request, feedback: Feedback) -> Table:
    """The requested columns of a grid of cells, indexed as the grid is."""
    positions = column_positions(header, request)
    if not positions:
        raise InputError(tr("'{table}' is empty. Check the file.", table=request.table))
    has_value = np.array([_has_value(grid[i]) for i in grid.columns])
    counts = has_value.sum(axis=0, dtype=np.int32)
    keep = (counts > 0) & (np.arange(len(grid)) >= header.rows.stop)
    for row in header.rows:
        keep[_repeats_of(row, grid, list(positions.values()))] = False
    notes = _notes(grid[0], counts, keep, header.width)
    if len(notes):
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
    return Table(request.table, frame[keep], encoding=request.encoding, title=header.title)


def _has_value(cells: pd.Series) -> np.ndarray:
    if len(cells) and isinstance(cells.iloc[0], bytes):
        return ~np.isin(cells.to_numpy(), [b"", _END_OF_FILE.encode()])
    if not isinstance(cells.dtype, pd.CategoricalDtype) and len(cells) > 1000:  # all may differ
        return ~(cells.isna() | cells.isin(["", " ", "\xa0", _END_OF_FILE])).to_numpy()
    values, index = distinct(cells)
    filled = np.array([tidy(value) not in ("", _END_OF_FILE) for value in values], bool)
    return np.ones(len(cells), bool) if filled.all() else filled[index]


def _repeats_of(row: int, grid: pd.DataFrame, positions: list[int]) -> np.ndarray:
    """Rows that repeat a row of the header, as where files were joined end to end."""
    named = [at for at in positions if tidy(grid[at].iloc[row])]
    same = np.arange(len(grid) if named else 0)
    for position in named:
        cells = grid[position]
        same = same[(cells.iloc[same] == cells.iloc[row]).to_numpy()]
    return same


def _notes(first: pd.Series, counts: np.ndarray, keep: np.ndarray, width: int) -> np.ndarray:
    """Short rows that are prose or that a label such as Source opens, and all that close a table.

    A row that merely starts with # or * and has other cells may be a case, and stays.
    """
    short = np.flatnonzero(keep & (counts <= max(width / 2, 1)))
    if not len(short):
        return short
    values, index = distinct(first.iloc[short])
    texts = [tidy(v.decode(errors="ignore") if isinstance(v, bytes) else v) for v in values]

    def found(pattern: re.Pattern[str]) -> np.ndarray:
        return np.array([bool(pattern.match(text)) for text in texts], bool)[index]

    prose = np.array([bool(_PROSE.search(text)) for text in texts], bool)[index]
    notes = found(_NOTE_LABEL) | (prose & (counts[short] == 1) & (width > 2))
    last_full = np.flatnonzero(keep & (counts > np.quantile(counts[keep], 0.9) / 2))[-1]
    closing = np.logical_or.accumulate((short > last_full) & (notes | found(_OPENS_NOTES)))
    return short[notes | closing]
