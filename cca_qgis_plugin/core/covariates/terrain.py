"""A raster's summary in each district, where enough of the district has data."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from .fills import listed, looks_like_code, stands_apart
from .zonal import Grid, zonal_statistics

_STATISTICS = ["mean", "sd", "min", "max"]
_METRES_IN = {
    r".*(ft|foot|feet).*": 0.3048,
    r"dm|decimet(er|re)s?": 0.1,
    r"cm|centimet(er|re)s?": 0.01,
    r"km|kilomet(er|re)s?": 1000,
}
_DEEPEST, _HIGHEST = -11_100, 9_000


def summarise_raster(
    polygons: np.ndarray, grid: Grid, least_cover: float, is_elevation: bool, feedback: Feedback
) -> pd.DataFrame:
    """mean, sd, min, max and cover. All but cover are NaN where it is under `least_cover`."""
    table = _without_fills(polygons, grid, feedback)
    if not (table["cover"] > 0).any():
        raise InputError(
            tr(
                "'{raster}' has no data in any district. Check that the layers overlap and that "
                "each has the right CRS.",
                raster=grid.name,
            )
        )
    table[["min", "max"]] = np.sort(table[["min", "max"]] * grid.scale + grid.offset)
    table["mean"] = table["mean"] * grid.scale + grid.offset
    table["sd"] *= abs(grid.scale)
    if is_elevation:
        table[_STATISTICS] *= _metres_in_unit(grid, feedback)
        _refuse_impossible_heights(table, grid.name)
    sparse = (table["cover"] < least_cover) | (table["cover"] == 0)
    table.loc[sparse, _STATISTICS] = np.nan
    feedback.warn_of(sparse, tr("Districts are NULL where too little of them has data."))
    return table


def _without_fills(polygons: np.ndarray, grid: Grid, feedback: Feedback) -> pd.DataFrame:
    """Fill values are extremes. Leave out those that look like one, and see what remains."""
    codes: list[float] = []
    while True:
        table = zonal_statistics(polygons, grid, codes, feedback)
        low, high = table["min"].min(), table["max"].max()
        if not (more := [end for end in {low, high} if looks_like_code(end)]):
            break
        codes += more
    fills = [code for code in codes if stands_apart(code, low, high)]
    if fills:
        feedback.info(
            tr(
                "'{raster}': cells of {codes} cannot be measurements, and are taken as missing.",
                raster=grid.name,
                codes=listed(fills),
            )
        )
    return table if fills == codes else zonal_statistics(polygons, grid, fills, feedback)


def _metres_in_unit(grid: Grid, feedback: Feedback) -> float:
    for unit, metres in _METRES_IN.items():
        if re.fullmatch(unit, grid.unit.lower()):
            feedback.info(
                tr("'{raster}': {unit} is converted to metres.", raster=grid.name, unit=grid.unit)
            )
            return metres
    return 1


def _refuse_impossible_heights(table: pd.DataFrame, raster: str) -> None:
    for value in (table["min"].min(), table["max"].max()):
        if not _DEEPEST <= value <= _HIGHEST:
            raise InputError(
                tr(
                    "'{raster}' holds {value:g}, which is no elevation in metres. Convert the "
                    "raster to metres, or make that value NoData in the layer's properties. If "
                    "it measures something else, give the fields another prefix.",
                    raster=raster,
                    value=value,
                ),
                about=["prefix"],
            )
