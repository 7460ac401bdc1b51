"""A raster's summary in each district, where enough of the district has data."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from .zonal import Grid, zonal_statistics


def summarise_raster(
    polygons: np.ndarray, grid: Grid, least_cover: float, feedback: Feedback
) -> pd.DataFrame:
    """mean, sd, min, max and cover. All but cover are NaN where it is under `least_cover`."""
    table = zonal_statistics(polygons, grid, feedback)
    if not (table["cover"] > 0).any():
        raise InputError(
            tr(
                "'{raster}' has no data in any district. Check that the layers overlap and that "
                "each has the right CRS.",
                raster=grid.name,
            )
        )
    sparse = (table["cover"] < least_cover) | (table["cover"] == 0)
    table.loc[sparse, ["mean", "sd", "min", "max"]] = np.nan
    if sparse.any():
        feedback.warn(
            tr(
                "Districts that are NULL because too little of them has data: {count}.",
                count=sparse.sum(),
            )
        )
    return table
