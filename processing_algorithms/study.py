"""cca:study, the shipped model. `make generate` writes study.model3 from the steps."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingModelAlgorithm
from qgis.PyQt.QtGui import QIcon

from ..cca_qgis_plugin import resources
from ..cca_qgis_plugin.core.errors import InputError
from ..cca_qgis_plugin.core.i18n import tr
from ..cca_qgis_plugin.layers.destinations import check_destinations
from .base import GROUPS
from .parameters import check_values

MODEL_PATH = Path(__file__).with_name("study.model3")


class StudyModel(QgsProcessingModelAlgorithm):
    """The model, with what its file cannot hold: an icon, and text in the user's language."""

    def __init__(self) -> None:
        super().__init__()
        self.fromFile(str(MODEL_PATH))
        self._take_labels_from_steps()

    def _take_labels_from_steps(self) -> None:
        # A model makes an output's id from its description, so the file's descriptions are ids.
        for step in self.childAlgorithms().values():
            algorithm = step.algorithm()
            if algorithm is None:  # while the provider is still loading
                continue
            for output in step.modelOutputs().values():
                label = algorithm.parameterDefinition(output.childOutputName()).description()
                self.parameterDefinition(output.description()).setDescription(label)
            for name in step.parameterSources():
                if self.parameterDefinition(name) and name != "INPUT":
                    self.parameterDefinition(name).setDescription(
                        algorithm.parameterDefinition(name).description()
                    )

    def createInstance(self) -> StudyModel:
        return StudyModel()

    def name(self) -> str:
        return "study"

    def displayName(self) -> str:
        return tr("Run the whole study")

    def groupId(self) -> str:
        return "workflow"

    def group(self) -> str:
        return GROUPS[self.groupId()]

    def icon(self) -> QIcon:
        return resources.icon("study")

    def svgIconPath(self) -> str:
        return resources.icon_path("study")

    def shortHelpString(self) -> str:
        return tr(
            "Goes from case records to maps: covariates, age-standardised and smoothed rates, five "
            "compared models, and a report.\n\n"
            "The target is the ASR. The predictors are elevation, distance to water, rain, "
            "temperature and population density.\n\n"
            "To change the steps, choose Plugins > CCA Incidence > Open the study in the model "
            "designer, and save your own copy."
        )

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        try:  # a step sees only its own inputs, and could overwrite those of another
            check_destinations(self, parameters, context)
        except InputError as error:
            return False, str(error)
        return check_values(self, parameters, context)
