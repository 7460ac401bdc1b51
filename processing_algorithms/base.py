"""What every algorithm shares.

Modules of algorithms import the core inside `execute`: QGIS loads them at every start, and
should not wait for pandas and scipy then.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ..cca_qgis_plugin import resources
from ..cca_qgis_plugin.core.errors import Cancelled, InputError
from ..cca_qgis_plugin.core.i18n import tr
from ..cca_qgis_plugin.layers.fields import extend, make_field
from .parameters import check_values

if TYPE_CHECKING:
    from .run import Run

GROUPS = {
    "workflow": tr("Workflow"),
    "covariates": tr("Covariates"),
    "rates": tr("Rates"),
    "models": tr("Models"),
}


class Algorithm(QgsProcessingAlgorithm):
    ID: ClassVar[str]
    TITLE: ClassVar[str]
    GROUP: ClassVar[str]
    HELP: ClassVar[str]  # paragraphs, with a blank line between them
    FIELDS: ClassVar[Mapping[str, Mapping[str, str]]] = {}  # by output: the new fields and aliases

    def definitions(self) -> list[QgsProcessingParameterDefinition | QgsProcessingOutputDefinition]:
        raise NotImplementedError

    def execute(self, run: Run) -> None:
        raise NotImplementedError

    def name(self) -> str:
        return self.ID

    def displayName(self) -> str:
        return self.TITLE

    def groupId(self) -> str:
        return self.GROUP

    def group(self) -> str:
        return GROUPS[self.GROUP]

    def shortHelpString(self) -> str:
        return self.HELP

    def shortDescription(self) -> str:
        return self.HELP.split("\n")[0]

    def icon(self) -> QIcon:
        return resources.icon(self.ID)

    def svgIconPath(self) -> str:
        return resources.icon_path(self.ID)

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, config: dict[str, Any] | None = None) -> None:
        for definition in self.definitions():
            if isinstance(definition, QgsProcessingOutputDefinition):
                self.addOutput(definition)
            else:
                self.addParameter(definition)

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        return check_values(self, parameters, context)

    def new_fields(self, output: str, parameters: dict[str, Any]) -> Mapping[str, str]:
        return self.FIELDS.get(output, {})

    def sinkProperties(
        self,
        sink: str,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        sources: dict[str, QgsProcessingAlgorithm.VectorProperties],
    ) -> QgsProcessingAlgorithm.VectorProperties:
        """Tells the modeler which fields an output will have."""
        properties = QgsProcessingAlgorithm.VectorProperties()
        properties.wkbType = Qgis.WkbType.NoGeometry
        if self.parameterDefinition(sink).hasGeometry():
            source = sources.get("INPUT", QgsProcessingAlgorithm.VectorProperties())
            properties.fields, properties.wkbType, properties.crs = (
                source.fields,
                source.wkbType,
                source.crs,
            )
        new = self.new_fields(sink, parameters)
        properties.fields = extend(properties.fields, (make_field(*item) for item in new.items()))[
            0
        ]
        properties.availability = Qgis.ProcessingPropertyAvailability.Available
        return properties

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        from .run import Run

        try:
            with Run(self, parameters, context, feedback) as run:
                self.execute(run)
        except InputError as error:
            message = str(error)
        except Cancelled:
            message = tr("Cancelled. Nothing was written.")
        except MemoryError:
            message = tr(
                "There is not enough memory. Close other programs, or use fewer districts."
            )
        except OSError as error:
            message = tr(
                "A file could not be read or written ({reason}). Check the path, its permissions "
                "and the disk space.",
                reason=error,
            )
        else:
            return run.outputs.results
        raise QgsProcessingException(message)
