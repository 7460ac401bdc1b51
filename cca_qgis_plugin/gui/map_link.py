"""Ties the districts of an evaluation to the features of a map layer, by where they lie."""

from __future__ import annotations

import numpy as np
import pandas as pd
from qgis.core import QgsProject, QgsVectorLayer
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, pyqtSignal
from scipy.spatial import KDTree

from ..core.errors import InputError
from ..core.evaluation.results import Evaluation
from ..core.feedback import Feedback
from ..core.geometry.ground import to_xyz
from ..layers.read.districts import Districts
from ..layers.read.sources import Source
from .project_layers import polygon_layers

_NONE = np.iinfo(np.int64).min


class MapLink(QObject):
    """Holds the selection. Matching by place works for any copy of the districts, in any order."""

    changed = pyqtSignal()

    def __init__(self, evaluation: Evaluation, parent: QObject) -> None:
        super().__init__(parent)
        self._districts = evaluation.districts
        self.names = evaluation.districts["name"].to_numpy()
        self._layer: QgsVectorLayer | None = None
        self._ids = np.full(len(self._districts), _NONE)
        self.selected = np.zeros(len(self._districts), bool)

    @property
    def matched(self) -> int:
        return int((self._ids != _NONE).sum())

    def _alive(self) -> bool:
        return self._layer is not None and not sip.isdeleted(self._layer)

    def set_layer(self, layer: QgsVectorLayer | None) -> None:
        if self._layer is not None and self._alive():
            self._layer.selectionChanged.disconnect(self._follow_map)
        self._layer, self._ids = layer, np.full(len(self._districts), _NONE)
        if layer is not None:
            self._ids = _feature_ids(self._districts, layer)
            layer.selectionChanged.connect(self._follow_map)
            self._follow_map()

    def select(self, rows: np.ndarray, add: bool = False) -> None:
        self.selected = rows | (self.selected & add)
        if self._layer is not None and self._alive() and self.matched:
            self._layer.selectByIds(self._ids[self.selected & (self._ids != _NONE)].tolist())
        self.changed.emit()

    def _follow_map(self) -> None:
        if self._layer is not None:
            self.selected = np.isin(self._ids, self._layer.selectedFeatureIds())
            self.changed.emit()


def read_districts(layer: QgsVectorLayer) -> Districts | None:
    """None for a layer that cannot serve as districts."""
    try:
        districts = Districts(Source(layer, QgsProject.instance().transformContext()), Feedback())
        return districts if np.isfinite(districts.centres).any() else None
    except InputError:
        return None


def _feature_ids(districts: pd.DataFrame, layer: QgsVectorLayer) -> np.ndarray:
    if districts.empty or (features := read_districts(layer)) is None:
        return np.full(len(districts), _NONE)
    located = np.flatnonzero(np.isfinite(features.centres[:, 0]))
    theirs = to_xyz(features.centres[located])
    ours = np.nan_to_num(to_xyz(districts[["lon", "lat"]].to_numpy()))
    distance, nearest = KDTree(theirs).query(ours)
    mutual = KDTree(ours).query(theirs[nearest])[1] == np.arange(len(ours))
    close = distance < 0.2 * np.sqrt(districts["area_km2"].to_numpy())
    ids = np.array(features.ids)[located]
    return np.where(mutual & close, ids[nearest], _NONE)


def likely_layer() -> QgsVectorLayer | None:
    """The polygon layer on which a selection will be seen: on top, visible, with our fields."""
    root = QgsProject.instance().layerTreeRoot()

    def promise(layer: QgsVectorLayer) -> tuple[bool, bool]:
        ours = {"observed", "pred", "asr"} & set(layer.fields().names())
        return bool(ours), root.findLayer(layer).isVisible()

    return max(polygon_layers(), key=promise, default=None)
