"""A layer's content, held apart from QGIS's layers and so free to cross threads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import shapely
from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsFeature, QgsFields, QgsGeometry

from ..core.fields import Fields
from .schema import joined, surviving


@dataclass(frozen=True)
class Features:
    fields: QgsFields
    rows: Sequence[Sequence[Any]]
    geometries: Sequence[QgsGeometry] = ()
    kind: Qgis.WkbType = Qgis.WkbType.NoGeometry
    crs: QgsCoordinateReferenceSystem = field(default_factory=QgsCoordinateReferenceSystem)

    @classmethod
    def of_table(cls, frame: pd.DataFrame, fields: Fields) -> Features:
        return cls(QgsFields(), [()] * len(frame)).plus(frame, fields)

    def plus(self, frame: pd.DataFrame, fields: Fields) -> Features:
        """With those of `fields` that the frame has, and without what they replace or outdate."""
        kept = surviving(self.fields, fields)
        new = [each for each in fields if each.name in frame]
        columns = [frame[each.name].to_numpy(object, na_value=None).tolist() for each in new]
        old = [[row[place] for row in self.rows] for place in kept]
        # Tuples, because this many lists would set off Python's full garbage collection.
        rows = list(zip(*old, *columns)) or [()] * len(self.rows)
        return replace(self, fields=joined(map(self.fields.at, kept), new), rows=rows)

    def drawn_as(
        self, shapes: np.ndarray, kind: Qgis.WkbType, crs: QgsCoordinateReferenceSystem
    ) -> Features:
        """With a shapely geometry, or None, for each row."""
        geometries = [QgsGeometry() for _ in shapes]
        for geometry, wkb in zip(geometries, shapely.to_wkb(shapes)):
            geometry.fromWkb(wkb or b"")
        return replace(self, geometries=geometries, kind=kind, crs=crs)

    def edited(
        self, values: Mapping[str, np.ndarray], hidden: Mapping[str, np.ndarray]
    ) -> Features:
        """With other numbers in some fields, and then NULL in the marked rows of some."""
        cells = np.empty((len(self.rows), len(self.fields)), object)
        cells[:] = self.rows
        for name, numbers in values.items():
            cells[:, self.fields.indexOf(name)] = pd.Series(numbers).to_numpy(object, na_value=None)
        for name, marked in hidden.items():
            cells[marked, self.fields.indexOf(name)] = None
        return replace(self, rows=cells.tolist())

    def __iter__(self) -> Iterator[QgsFeature]:
        for number, row in enumerate(self.rows):
            feature = QgsFeature(self.fields)
            feature.setAttributes(list(row))
            if self.geometries:
                feature.setGeometry(self.geometries[number])
            yield feature
