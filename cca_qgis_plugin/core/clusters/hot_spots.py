"""Clusters of high and low values in a field that may have gaps and islands."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.numbers import read_numbers
from ..tables.table import Table
from .moran import Moran, global_moran, local_moran
from .neighbours import queen_neighbours


def find_hot_spots(
    table: Table, field: str, polygons: np.ndarray, seed: int, feedback: Feedback
) -> tuple[pd.DataFrame, Moran]:
    """Each district's local Moran's I and cluster, and the test of the whole map."""
    values = read_numbers(table, field)
    known = np.flatnonzero(np.isfinite(values))
    neighbours = queen_neighbours(polygons[known])
    moran = global_moran(values[known], neighbours)
    if np.isnan(moran.p_value):
        raise InputError(
            tr(
                "'{field}' in '{layer}' is constant, or too few districts that touch have a "
                "value. Choose another field, or close the gaps between the polygons.",
                field=field,
                layer=table.name,
            )
        )
    local = local_moran(values[known], neighbours, seed, feedback.part(0.2, 1))
    feedback.info(tr("Global Moran's I is {m.i:.3f} (p = {m.p_value:.3g}).", m=moran))
    local = local.set_axis(known).reindex(range(len(values)))
    feedback.warn_of(np.isnan(values), tr("Districts without a value are NULL."))
    islands = local["cluster"].isna() & np.isfinite(values)
    feedback.warn_of(islands, tr("Districts without a neighbour are NULL."))
    return local, moran
