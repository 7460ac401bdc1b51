"""The `cca` provider."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingDestinationParameter, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..cca_qgis_plugin import resources
from ..cca_qgis_plugin.layers.locations import unwrap
from .asr import Asr
from .elevation import Elevation
from .environment import Environment
from .hot_spots import HotSpots
from .import_dopa import ImportDopa
from .import_tmd import ImportTmd
from .layout import Layout
from .predict import Predict
from .priorities import Priorities
from .read_table import ReadTable
from .sample_data import SampleData
from .scan import Scan
from .smooth_rates import SmoothRates
from .station_climate import StationClimate
from .study import Study
from .suppress import Suppress
from .train import Train
from .trends import Trends
from .water_distance import WaterDistance

ALGORITHMS = (
    Study,
    SampleData,
    Environment,
    ImportDopa,
    ImportTmd,
    ReadTable,
    Elevation,
    WaterDistance,
    StationClimate,
    Asr,
    SmoothRates,
    Trends,
    HotSpots,
    Scan,
    Train,
    Predict,
    Priorities,
    Suppress,
    Layout,
)


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "cca"

    def name(self) -> str:
        return "CCA Incidence"

    def versionInfo(self) -> str:
        return resources.plugin_version()

    def icon(self) -> QIcon:
        return resources.icon("plugin")

    def svgIconPath(self) -> str:
        return resources.icon_path("plugin")

    def isSupportedOutputValue(
        self,
        value: Any,
        parameter: QgsProcessingDestinationParameter,
        context: QgsProcessingContext,
    ) -> tuple[bool, str]:
        """QGIS would take study.gpkg|layername=rates for a file of an unknown format."""
        text = unwrap(value, context)
        path = text.split("|")[0] if isinstance(text, str) and "|" in text else value
        return super().isSupportedOutputValue(path, parameter, context)

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
