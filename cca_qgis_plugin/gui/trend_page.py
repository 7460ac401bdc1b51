"""The page for incidence: the trend of whichever district is selected on the map."""

from __future__ import annotations

import pandas as pd
from qgis.core import QgsFeature, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import pyqtSlot
from qgis.PyQt.QtWidgets import QComboBox

from ..core.errors import MAX_PERIODS
from ..core.i18n import tr
from ..figures.charts import Figure
from ..figures.district_trend import district_trend
from . import project_layers as found
from .map_link import read_districts
from .pages import Choice, Page

_SMOOTHED = ("code", "period", "rr", "rr_lo", "rr_hi", "forecast")
_REGIONAL = ("region", "period", "cases", "expected", "asr", "asr_lo", "asr_hi")


class TrendPage(Page):
    """It needs no model. Where a project has several runs, two boxes say which are shown."""

    def __init__(self) -> None:
        super().__init__(
            self._figure,
            smoothed=Choice(tr("Smoothed risk by period"), {}, None),
            regional=Choice(tr("Rates by region and period"), {}, None),
        )
        self._clicked = ""  # the id of the layer on which something was last selected
        self._watched: set[str] = set()
        self._name_fields: dict[str, str] = {}
        root = QgsProject.instance().layerTreeRoot()
        root.addedChildren.connect(self._follow_project)
        root.removedChildren.connect(self._follow_project)
        self._follow_project()

    @property
    def has_trends(self) -> bool:
        return self.boxes["smoothed"].count() > 0

    @pyqtSlot()
    def _follow_project(self) -> None:
        for layer in found.polygon_layers():
            if layer.id() not in self._watched:
                layer.selectionChanged.connect(self._follow_selection)
        self._watched = {layer.id() for layer in found.polygon_layers()}
        _offer(self.boxes["smoothed"], found.polygon_layers(_SMOOTHED))
        _offer(self.boxes["regional"], found.layers_with(_REGIONAL))
        self.redraw()

    @pyqtSlot()
    def _follow_selection(self) -> None:
        self._clicked = self.sender().id()
        self.redraw()

    def _figure(self, smoothed: str | None, regional: str | None) -> Figure:
        layers = QgsProject.instance().mapLayers()
        if smoothed not in layers:
            return _message(
                tr(
                    "No trends are loaded. Run the whole study on cases with dates, or run "
                    "cca:trends, and load its smoothed risk by period."
                )
            )
        selected = [layer for layer in found.polygon_layers() if layer.selectedFeatureCount()]
        if not selected:
            return _message(tr("Select a district on the map to see its trend."))
        source = max(selected, key=lambda layer: layer.id() == self._clicked)
        feature = source.getFeature(min(source.selectedFeatureIds()))
        periods = found.same_district(feature, source, layers[smoothed])
        own = found.numbers_of(periods, layers[smoothed])
        if own.empty or len(own) > 2 * MAX_PERIODS:
            return _message(
                tr(
                    "What is selected in '{layer}' is not a district of '{trends}'.",
                    layer=source.name(),
                    trends=layers[smoothed].name(),
                )
            )
        # The layer of trends knows neither names nor regions, so ask the study's other layers.
        copies = [(feature, source)] + [
            (copy, layer)
            for layer in found.polygon_layers()
            for copy in found.same_district(feature, source, layer)[:1]
        ]
        name = self._name(copies) or found.text_of(periods[0]["code"])
        return district_trend(name, own, *_wider_area(copies, layers.get(regional)))

    def _name(self, copies: list[tuple[QgsFeature, QgsVectorLayer]]) -> str:
        for feature, layer in copies:
            if "period" in layer.fields().names():
                continue
            if layer.id() not in self._name_fields:
                districts = read_districts(layer)
                self._name_fields[layer.id()] = districts.name_field() if districts else ""
            if self._name_fields[layer.id()] in layer.fields().names():
                return found.text_of(feature[self._name_fields[layer.id()]])
        return ""


def _wider_area(
    copies: list[tuple[QgsFeature, QgsVectorLayer]], table: QgsVectorLayer | None
) -> tuple[str, pd.DataFrame]:
    """The label and the series of the district's region or, failing that, of the whole study."""
    if table is None:
        return "", pd.DataFrame()
    rows = [(found.text_of(row["region"]), row) for row in table.getFeatures()]
    regions = {name for name, _ in rows if name}
    region = next(filter(None, (found.region_among(*copy, regions) for copy in copies)), "")
    label = tr("Region: {name}", name=region) if region else tr("All regions")
    return label, found.numbers_of((row for name, row in rows if name == region), table)


def _offer(box: QComboBox, layers: list[QgsVectorLayer]) -> None:
    """Keeps the choice, while its layer lasts."""
    current = box.currentData()
    box.blockSignals(True)
    box.clear()
    for layer in layers:
        box.addItem(layer.name(), layer.id())
    box.setCurrentIndex(max(box.findData(current), 0))
    box.blockSignals(False)


def _message(text: str) -> Figure:
    return Figure([], 1, text, pd.DataFrame())
