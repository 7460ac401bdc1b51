"""What the districts give as a whole: their attribute table, their names and their regions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely
from qgis.core import Qgis

from ..core.tables.table import Table
from .features import Features
from .read.districts import Districts


def attribute_table(districts: Districts, names: Sequence[str] = ()) -> Table:
    """The fields `names`, or all."""
    columns = [districts.table(n).frame for n in dict.fromkeys(names or districts.fields.names())]
    return Table(districts.name, pd.concat([pd.DataFrame(), *columns], axis=1))


def dissolved(districts: Districts, group: np.ndarray, rows: Features) -> Features:
    """`rows`, each drawn as the districts whose `group` is its number."""
    crs = districts.features.crs
    polygons, shapes = districts.polygons_in(crs), np.full(len(rows.rows), None, object)
    for number in range(len(shapes)):
        whole = shapely.union_all(polygons[group == number])
        shapes[number] = None if whole.is_empty else shapely.multipolygons(shapely.get_parts(whole))
    return rows.drawn_as(shapes, Qgis.WkbType.MultiPolygon, crs)
