"""cca:study: the steps in order, as one run whose outputs arrive together."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingModelAlgorithm,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFolderDestination,
)

from ...cca_qgis_plugin.core.errors import InputError
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ...cca_qgis_plugin.layers.locations import unwrap
from ..framework import parameters as p
from ..framework.base import Algorithm
from .study_steps import MAIN, STEPS, Step

if TYPE_CHECKING:
    from qgis.PyQt.QtWidgets import QDialog, QWidget

    from ...cca_qgis_plugin.core.feedback import Feedback
    from ..framework.run import Run

MODEL_PATH = Path(__file__).parents[1] / "study.model3"
_DATABASE, _PROJECT, _SHOWN = "study.gpkg", "study.qgz", "smoothed"
_FILES = {
    "report": "report.html",
    "incidence_report": "incidence.html",
    "model_file": "model.ccamodel",
}
_ALWAYS = ("rates", "smoothed", "predictions")  # so that a script need name no output
_MAPS = "rates smoothed trends clusters priorities observed predictions residuals".split()


class Study(Algorithm):
    ID, GROUP = "study", "workflow"
    TITLE = phrase("Run the whole study")
    HELP = phrase(
        "Goes from case records to maps and a report: rates, smoothed rates, trends, clusters, "
        "screening priorities and five compared models.\n\n"
        "Choose the layers. Their columns and the years are recognised, and the log names each "
        "choice. The folder gets one GeoPackage with every layer, the reports, the model file and "
        "a project.\n\n"
        "For a province without a registry, add its districts and population: the models predict "
        "its rates from elevation, distance to water, rain, temperature and population density.\n\n"
        "To change the steps, choose Plugins > CCA Incidence > Open the study in the model "
        "designer."
    )

    def definitions(self) -> list[p.Definition]:
        inputs: dict[str, p.Definition] = {}
        outputs = [p.file_out("report", tr("Report"), tr("HTML files"), "html")]
        for step in STEPS:
            own = {each.name(): each for each in step.algorithm().definitions()}
            inputs |= {name: own[name] for name in step.asks.split()}
            for name, ours in step.outputs.items():
                own[name].setName(ours)
                outputs.append(own[name])
        for output in outputs:
            output.setFlags(output.flags() | Qgis.ProcessingParameterFlag.Optional)
            output.setCreateByDefault(False)
        others = [definition for name, definition in inputs.items() if name not in MAIN]
        folder = QgsProcessingParameterFolderDestination("FOLDER", tr("Results"), optional=True)
        return [*map(inputs.get, MAIN), *p.advanced(*others), folder, *p.advanced(*outputs)]

    def createCustomParametersWidget(self, parent: QWidget | None = None) -> QDialog | None:
        try:
            from ...cca_qgis_plugin.gui.study_dialog import StudyDialog
        except ImportError:  # a later QGIS may keep its dialog from Python
            return None
        return StudyDialog(self.create(), parent=parent)

    def as_model(self) -> QgsProcessingModelAlgorithm:
        """The same steps as a model of the user's own. `make generate` writes its file."""
        model = QgsProcessingModelAlgorithm()
        model.fromFile(str(MODEL_PATH))  # this leaves it without a path, so saving asks for one
        for step in model.childAlgorithms().values():  # the file's labels are in English
            number = step.description().partition(" ")[0]
            title = f"{number} {step.algorithm().displayName()}"
            model.childAlgorithm(step.childId()).setDescription(title)
        for name in MAIN:
            model.parameterDefinition(name).setDescription(
                self.parameterDefinition(name).description()
            )
        model.setOutputGroup(tr("Study results"))
        return model

    def destinations(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> dict[str, Any]:
        """An output that is not given a place of its own goes into the folder."""
        given = {name: value for name, value in parameters.items() if unwrap(value, context)}
        self._group = tr("More results of the study")
        if "FOLDER" not in given:
            return dict.fromkeys(_ALWAYS, "TEMPORARY_OUTPUT") | given
        folder = Path(self.parameterAsFileOutput(parameters, "FOLDER", context))
        if given["FOLDER"] != "TEMPORARY_OUTPUT":
            self._group += f" – {folder.name}"
        filled: dict[str, Any] = {name: str(folder / file) for name, file in _FILES.items()}
        for name, title in self._titles().items():
            place = f"{folder / _DATABASE}|layername={name}"
            filled[name] = QgsProcessingOutputLayerDefinition(place, context.project())
            filled[name].destinationName = title
        return filled | given | {"FOLDER": str(folder)}

    def _titles(self) -> dict[str, str]:
        outputs = self.destinationParameterDefinitions()
        return {each.name(): each.description() for each in outputs if each.type() == "sink"}

    def layer_group(self) -> tuple[str, str]:
        return self._group, _SHOWN

    def execute(self, run: Run) -> None:
        runs: dict[str, Run] = {}
        steps = [step for step in STEPS if not step.optional or _is_wanted(step, run)]
        total, done = sum(step.share for step in steps), 0.0
        for step in steps:
            _run_step(
                step, steps, run, runs, run.feedback.part(done / total, (done + step.share) / total)
            )
            done += step.share
        run.write_file("report", lambda path: _report(runs, path))
        run.write_file("FOLDER", lambda staged: self._project(run.outputs.path("FOLDER"), staged))

    def _project(self, folder: Path, staged: Path) -> None:
        from ...cca_qgis_plugin.layers.write.study_project import write_project

        if not (folder / _PROJECT).exists():  # an earlier one may hold the user's own work
            write_project(
                staged / _PROJECT, staged / _DATABASE, self._titles(), _SHOWN, self._group
            )


def _is_wanted(step: Step, run: Run) -> bool:
    return any(map(run.wants, ["report", *step.outputs.values()]))


def _run_step(
    step: Step, steps: list[Step], run: Run, runs: dict[str, Run], feedback: Feedback
) -> None:
    """Adds the step's own run to `runs`, unless it is optional and the data do not allow it."""
    import pandas as pd

    from ...cca_qgis_plugin.layers.features import Features

    algorithm = step.algorithm()
    algorithm.initAlgorithm()
    feedback.info(f"— {algorithm.displayName()} —")
    made = {name: own.made | own.results for name, own in runs.items()}
    given = {name: made[earlier].get(output) for name, (earlier, output) in step.fed.items()}
    needed = [out for later in steps for of, out in later.fed.values() if of == algorithm.ID]
    own = run.for_step(algorithm, step.fixed | given, step.outputs, needed, feedback)
    with algorithm.explaining():
        try:
            if any(value is None for value in given.values()):
                raise InputError(tr("The cases have no dates."))
            algorithm.execute(own)
            runs[algorithm.ID] = own
        except InputError as error:
            if not step.optional:
                raise
            feedback.warn(tr("This step is left out. {reason}", reason=error))
    # What could not be made is written empty, so that no earlier run's layer stands in for it.
    for name, fields in algorithm.FIELDS.items():
        if not own.has_written(name):
            empty = pd.DataFrame(columns=[field.name for field in fields])
            own.write_features(name, Features.of_table(empty, fields))


def _report(runs: dict[str, Run], path: Path) -> None:
    from ...cca_qgis_plugin.report.incidence import IncidencePart
    from ...cca_qgis_plugin.report.page import write_report

    done = [(runs[step.algorithm.ID], step) for step in STEPS if step.algorithm.ID in runs]
    made = {name: value for own, _ in done for name, value in (own.made | own.results).items()}
    maps = {
        ours: own.map_of(name)
        for own, step in done
        for name, ours in step.outputs.items()
        if ours in _MAPS
    }
    incidence = IncidencePart(
        made["INCIDENCE"], made.get("CLUSTERS"), made.get("PLAN"), made.get("FORECAST_CHECK", "")
    )
    write_report(path, maps, incidence, made["MODELLED"])
