"""The `cca` provider."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingDestinationParameter, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..cca_qgis_plugin import resources
from ..cca_qgis_plugin.layers.locations import unwrap
from .covariates.elevation import Elevation
from .covariates.station_climate import StationClimate
from .covariates.water_distance import WaterDistance
from .models.predict import Predict
from .models.train import Train
from .publish.layout import Layout
from .publish.priorities import Priorities
from .publish.suppress import Suppress
from .rates.asr import Asr
from .rates.hot_spots import HotSpots
from .rates.scan import Scan
from .rates.smooth_rates import SmoothRates
from .rates.trends import Trends
from .sources.import_dopa import ImportDopa
from .sources.import_tmd import ImportTmd
from .sources.read_table import ReadTable
from .workflow.environment import Environment
from .workflow.sample_data import SampleData
from .workflow.study import Study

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
