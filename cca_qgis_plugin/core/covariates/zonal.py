"""Raster statistics in polygons, each cell weighted by the exact share of it that is covered."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

import numpy as np
import pandas as pd
import shapely

from ..arrays import chunks, divide
from ..feedback import Feedback
from ..geometry.ground import Edges, edges_of
from ..geometry.shapes import polygonal
from .coverage import Runs, cover, split_at_tiles

# Reads the cells of (rows, columns): raw values, and which are missing (None if none is).
Reader = Callable[[slice, slice], tuple[np.ndarray, "np.ndarray | None"]]

_TILE_WIDTH = 2048


class Grid(Protocol):
    name: str
    width: int
    height: int
    geotransform: np.ndarray  # times (1, column, row) gives x and y
    strip_height: int
    scale: float
    offset: float
    unit: str

    def reader(self, fills: Sequence[float]) -> AbstractContextManager[Reader]:
        """A reader for one thread, whose cache ends with it. `fills` are missing too."""


class _Totals:
    """Weight, weighted sum, weighted sum of squares, minimum and maximum for each polygon."""

    def __init__(self, count: int) -> None:
        self.sums = np.zeros((3, count))
        self.low, self.high = np.full(count, np.inf), np.full(count, -np.inf)

    def add(
        self, owner: np.ndarray, sums: list[np.ndarray], low: np.ndarray, high: np.ndarray
    ) -> None:
        self.sums += [np.bincount(owner, part, len(self.low)) for part in sums]
        np.minimum.at(self.low, owner, low.astype(float))
        np.maximum.at(self.high, owner, high.astype(float))


def zonal_statistics(
    polygons: np.ndarray, grid: Grid, fills: Sequence[float], feedback: Feedback
) -> pd.DataFrame:
    """mean, sd, min, max and cover of the cells as stored, for polygons in the grid's CRS."""
    area = shapely.area(polygons) / abs(np.linalg.det(grid.geotransform[:, 1:]))
    edges = _edges_on(grid, polygons)
    top = np.minimum(edges.start[:, 1], edges.end[:, 1])
    bottom = np.maximum(edges.start[:, 1], edges.end[:, 1])
    # Below this share a cell is only touched, and must not set the minimum or maximum.
    least = 1e-9 * np.minimum(area, 1)

    def strip(rows: slice) -> _Totals:
        totals = _Totals(len(polygons))
        near = np.flatnonzero((top < rows.stop) & (bottom > rows.start))
        if len(near):
            boundary, inside = cover(
                Edges(*(part.take(near, axis=0) for part in edges)), rows, grid.width
            )
            boundary = boundary.take(boundary.share > least[boundary.owner])
            with grid.reader(fills) as read:
                for tile in _tiles(boundary, split_at_tiles(inside, _TILE_WIDTH)):
                    feedback.check()
                    _add_tile(totals, read, *tile)
        return totals

    whole = _Totals(len(polygons))
    for totals in feedback.map(strip, chunks(grid.height, grid.strip_height)):
        whole.add(np.arange(len(polygons)), list(totals.sums), totals.low, totals.high)
    return _statistics(whole, area)


def _edges_on(grid: Grid, polygons: np.ndarray) -> Edges:
    """The edges of the polygons' parts that lie on the grid, in columns and rows."""
    origin, axes = grid.geotransform[:, 0], grid.geotransform[:, 1:]
    corners = np.array([(0, 0), (grid.width, 0), (grid.width, grid.height), (0, grid.height)])
    frame = shapely.Polygon(corners @ axes.T + origin)
    shapely.prepare(frame)
    outside, polygons = ~shapely.covers(frame, shapely.envelope(polygons)), polygons.copy()
    polygons[outside] = polygonal(
        shapely.intersection(shapely.make_valid(polygons[outside]), frame)
    )
    *ends, owner = edges_of(polygons)
    # Rounding may put a point of the frame just outside it.
    start, end = (np.clip((p - origin) @ np.linalg.inv(axes).T, 0, corners[2]) for p in ends)
    return Edges(start, end, owner) if np.linalg.det(axes) > 0 else Edges(end, start, owner)


def _tiles(boundary: Runs, inside: Runs) -> Iterator[tuple[Runs, Runs]]:
    of_boundary, of_inside = boundary.first // _TILE_WIDTH, inside.first // _TILE_WIDTH
    for tile in np.flatnonzero(np.bincount(np.concatenate([of_boundary, of_inside]))):
        yield boundary.take(of_boundary == tile), inside.take(of_inside == tile)


def _add_tile(totals: _Totals, read: Reader, boundary: Runs, inside: Runs) -> None:
    rows = np.concatenate([boundary.row, inside.row])
    top, left = rows.min(), np.concatenate([boundary.first, inside.first]).min()
    right = np.concatenate([boundary.beyond, inside.beyond]).max()
    values, missing = read(slice(top, rows.max() + 1), slice(left, right))
    values, missing = values.ravel(), None if missing is None else missing.ravel()

    def place(runs: Runs) -> np.ndarray:
        return (runs.row - top) * (right - left) + runs.first - left

    if missing is not None:
        boundary = boundary.take(~missing[place(boundary)])
    cells, share = values[place(boundary)].astype(float), boundary.share
    totals.add(boundary.owner, [share, share * cells, share * cells**2], cells, cells)
    if len(inside.row):
        _add_runs(totals, inside, place(inside), values, missing)


def _add_runs(
    totals: _Totals, runs: Runs, start: np.ndarray, values: np.ndarray, missing: np.ndarray | None
) -> None:
    # reduceat also reduces from each run's end to the next start; backwards, that is one cell.
    order = np.argsort(-start)
    owner, start, count = runs.owner[order], start[order], (runs.beyond - runs.first)[order]
    bounds = np.column_stack([start, start + count]).ravel()

    def reduce(function: np.ufunc, cells: np.ndarray, fill: float) -> np.ndarray:
        if missing is not None:
            cells[:-1][missing] = fill
        return function.reduceat(cells, bounds)[::2]

    cells = np.append(values, values[:1])  # one spare, since a run may end with the tile
    extremes = np.finfo(cells.dtype) if cells.dtype.kind == "f" else np.iinfo(cells.dtype)
    low, high = reduce(np.minimum, cells, extremes.max), reduce(np.maximum, cells, extremes.min)
    cells = cells.astype(float)
    total = reduce(np.add, cells, 0)
    if missing is not None:
        count = count - np.add.reduceat(np.append(missing, False), bounds, dtype=np.int32)[::2]
    totals.add(owner, [count, total, reduce(np.add, np.square(cells, out=cells), 0)], low, high)


def _statistics(totals: _Totals, area: np.ndarray) -> pd.DataFrame:
    weight, total, squares = totals.sums
    low, high = (np.where(weight > 0, end, np.nan) for end in (totals.low, totals.high))
    mean = np.clip(divide(total, weight), low, high)
    variance = np.where(low == high, 0, np.maximum(divide(squares, weight) - mean**2, 0))
    return pd.DataFrame(
        {
            "mean": mean,
            "sd": np.sqrt(variance),
            "min": low,
            "max": high,
            "cover": np.minimum(divide(weight, area), 1).round(12),
        }
    )
