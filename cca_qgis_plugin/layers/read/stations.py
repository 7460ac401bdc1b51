"""Weather stations, as a point layer or as a table with coordinates."""

from __future__ import annotations

import numpy as np

from ...core.covariates.station_fields import StationFields, coordinates
from ...core.feedback import Feedback
from ...core.tables.table import Table
from .tables import TableFile, TableLayer


def located_stations(
    source: TableFile | TableLayer, fields: StationFields, feedback: Feedback
) -> tuple[Table, np.ndarray]:
    """Every column, and each row's longitude and latitude as given: swaps and codes remain."""
    if isinstance(source, TableLayer) and source.has_points and not (fields.x or fields.y):
        return source.read_points(fields.names, feedback, others=True, check_degrees=False)
    table = source.read(fields.names, feedback, others=True)
    return table, coordinates(table, fields, feedback)
