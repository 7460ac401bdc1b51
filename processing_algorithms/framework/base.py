"""What every algorithm shares.

Modules of algorithms import the core inside `execute`: QGIS loads them at every start, and
should not wait for pandas and scipy then, nor fail where they are missing.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar

from qgis.core import (
    Qgis,
    QgsFields,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ...cca_qgis_plugin import resources
from ...cca_qgis_plugin.core.errors import Cancelled, InputError
from ...cca_qgis_plugin.core.fields import Fields
from ...cca_qgis_plugin.core.i18n import Phrase, phrase, tr
from ...cca_qgis_plugin.core.libraries import ESSENTIAL, require
from ...cca_qgis_plugin.layers.schema import joined, surviving
from ...cca_qgis_plugin.layers.worker_crs import forget_crs_of_worker
from .parameters import check_values
from .values import core_feedback

if TYPE_CHECKING:
    from .run import Run

GROUPS = {
    "workflow": phrase("Workflow"),
    "sources": phrase("Sources"),
    "covariates": phrase("Covariates"),
    "rates": phrase("Rates"),
    "models": phrase("Models"),
    "publish": phrase("Decide and publish"),
}


class Tool(QgsProcessingAlgorithm):
    """How an algorithm presents itself, and its errors."""

    ID: ClassVar[str]
    TITLE: ClassVar[Phrase]
    GROUP: ClassVar[str]
    HELP: ClassVar[Phrase]  # paragraphs, with a blank line between them
    FIELDS: ClassVar[Mapping[str, Fields]] = {}  # the new fields of each output
    NEW_LAYERS: ClassVar[tuple[str, ...]] = ()  # outputs with geometry that keep no input field
    CHOICES: ClassVar[Mapping[str, str]] = {}  # the parameter behind what a core error is `about`

    def definitions(self) -> list[QgsProcessingParameterDefinition | QgsProcessingOutputDefinition]:
        raise NotImplementedError

    def name(self) -> str:
        return self.ID

    def displayName(self) -> str:
        return str(self.TITLE)

    def groupId(self) -> str:
        return self.GROUP

    def group(self) -> str:
        return str(GROUPS[self.GROUP])

    def shortHelpString(self) -> str:
        return str(self.HELP)

    def shortDescription(self) -> str:
        return str(self.HELP).split("\n")[0]

    def tags(self) -> list[str]:
        """So that the locator finds it by its English name in any language."""
        return [self.ID, self.TITLE.message.lower()]

    def icon(self) -> QIcon:
        return resources.icon(self.ID)

    def svgIconPath(self) -> str:
        return resources.icon_path(self.ID)

    def createInstance(self) -> Tool:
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

    def new_fields(self, output: str, parameters: dict[str, Any]) -> Fields:
        return self.FIELDS.get(output, ())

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
            properties = QgsProcessingAlgorithm.VectorProperties(source)
        own = QgsFields() if sink in self.NEW_LAYERS else properties.fields
        new = self.new_fields(sink, parameters)
        properties.fields = joined(map(own.at, surviving(own, new)), new)
        properties.availability = Qgis.ProcessingPropertyAvailability.Available
        return properties

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn what an analyst can put right into Processing's error, without a traceback."""
        try:
            yield
        except InputError as error:
            lines = [" ".join([str(e), *self._pointers(e)]) for e in (error, *error.parts)]
            message = "\n• ".join(lines)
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
            return
        raise QgsProcessingException(message)

    def _pointers(self, error: InputError) -> list[str]:
        choices = {"encoding": "ENCODING", **self.CHOICES}
        found = [self.parameterDefinition(choices.get(term, term)) for term in error.about]
        names = [f"'{each.description()}' ({each.name()})" for each in found if each]
        return [tr("See {parameters}.", parameters=", ".join(names))] if names else []


class Algorithm(Tool):
    """A tool that reads layers, calls the core, and writes all of its outputs or none."""

    def execute(self, run: Run) -> None:
        raise NotImplementedError

    def destinations(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> dict[str, Any]:
        """The parameters, with any outputs that the algorithm fills in itself."""
        return parameters

    def take_more(self, parameters: dict[str, Any], context: QgsProcessingContext) -> None:
        """For what a run needs of the project beyond the content of its inputs."""

    def layer_group(self) -> tuple[str, str]:
        """The group that loaded outputs go into, unticked, and the one output that stays out."""
        return "", ""

    def prepareAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> bool:
        """All that touches the project happens here, on its thread, or after the run."""
        self._refusal: QgsProcessingException | None = None
        try:
            with self.explaining():
                self._prepare(parameters, context)
        except QgsProcessingException as refusal:
            self._refusal = refusal  # raised from here, its message would not reach a script
        return True

    def _prepare(self, parameters: dict[str, Any], context: QgsProcessingContext) -> None:
        require(*ESSENTIAL)
        from ...cca_qgis_plugin.layers.read.inputs import Inputs
        from ...cca_qgis_plugin.layers.write.destinations import plan_destinations
        from ...cca_qgis_plugin.layers.write.outputs import Outputs

        inputs = Inputs(self, parameters, context)
        self._inputs = inputs.taken
        self.take_more(parameters, context)
        wanted = self.destinations(parameters, context)
        self._outputs = Outputs(self, plan_destinations(self, wanted, context, inputs.locations))

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        if self._refusal:
            raise self._refusal
        from .run import Run

        whole = core_feedback(feedback)
        run = Run(self, parameters, context, whole.part(0, 0.95), self._inputs, self._outputs)
        try:
            with self.explaining():
                self.execute(run)
                self._outputs.commit(context, whole.part(0.95, 1))
        finally:
            del self._inputs  # which hold files open
            forget_crs_of_worker()
        whole.show_progress(1)
        return run.results | self._outputs.results

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        self._outputs.show(context, *self.layer_group())
        del self._outputs
        return {}
