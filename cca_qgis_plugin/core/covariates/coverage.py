"""The exact share of each raster cell that polygons cover, as runs along the rows.

Edges are cut at the grid lines. By Green's theorem each piece covers part of its own cell and
all cells to its right, with the sign of its direction. Work therefore grows with a polygon's
perimeter, and its inside is described by one run for each row.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import expand
from ..geometry.ground import Edges


class Runs(NamedTuple):
    owner: np.ndarray
    row: np.ndarray
    first: np.ndarray  # column
    beyond: np.ndarray  # the column after the last
    share: np.ndarray  # of each cell in the run

    def take(self, index: np.ndarray) -> Runs:
        index = np.flatnonzero(index) if index.dtype == bool else index  # quicker, for five arrays
        return Runs(*(part.take(index) for part in self))


def _cut(
    u0: np.ndarray, u1: np.ndarray, v0: np.ndarray, v1: np.ndarray, low: int, high: int
) -> tuple[np.ndarray, ...]:
    """Cut segments where u is whole, keeping low <= u <= high: segment, cell, and the ends."""
    first = np.clip(np.floor(np.minimum(u0, u1)), low, high - 1)
    beyond = np.clip(np.ceil(np.maximum(u0, u1)), first + 1, high)
    segment, number = expand((beyond - first).astype(np.intp))
    cell = first[segment] + number
    u0, u1, v0, v1 = u0[segment], u1[segment], v0[segment], v1[segment]
    a, b = np.clip(u0, cell, cell + 1), np.clip(u1, cell, cell + 1)
    slope = (v1 - v0) / np.where(u0 == u1, 1, u1 - u0)
    return segment, cell, a, b, v0 + (a - u0) * slope, v1 + (b - u1) * slope


def cover(edges: Edges, rows: slice, width: int) -> tuple[Runs, Runs]:
    """Single cells on the boundary, and runs of whole cells inside, within `rows`."""
    start, end, owner = edges
    edge, row, y0, y1, x0, x1 = _cut(
        start[:, 1], end[:, 1], start[:, 0], end[:, 0], rows.start, rows.stop
    )
    piece, column, x0, x1, y0, y1 = _cut(x0.clip(0, width), x1.clip(0, width), y0, y1, 0, width)
    height = rows.stop - rows.start
    line = (owner[edge] * height + (row - rows.start).astype(np.int64))[piece]
    key = line * width + column.astype(np.int64)

    order = np.argsort(key, kind="stable")
    key = key[order]
    heads = np.flatnonzero(np.diff(key, prepend=-1))
    drop = y0 - y1
    to_the_right = np.cumsum(np.add.reduceat(drop[order], heads))
    uncovered = np.add.reduceat((drop * ((x0 + x1) / 2 - column))[order], heads)

    line, column = np.divmod(key[heads], width)
    owner, row = np.divmod(line, height)
    boundary = Runs(owner, row + rows.start, column, column + 1, to_the_right - uncovered)
    gaps = np.flatnonzero((to_the_right[:-1] > 0.5) & (np.diff(column) > 1) & (np.diff(line) == 0))
    inside = Runs(
        owner[gaps], boundary.row[gaps], column[gaps] + 1, column[gaps + 1], np.ones(len(gaps))
    )
    return boundary, inside


def split_at_tiles(runs: Runs, size: int) -> Runs:
    """Break runs at the columns that are multiples of `size`."""
    run, number = expand((runs.beyond - 1) // size - runs.first // size + 1)
    runs = runs.take(run)
    left = (runs.first // size + number) * size
    return runs._replace(
        first=np.maximum(runs.first, left), beyond=np.minimum(runs.beyond, left + size)
    )
