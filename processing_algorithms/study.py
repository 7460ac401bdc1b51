"""cca:study: the steps in order, as one run whose outputs arrive together."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from qgis.core import Qgis, QgsProcessingModelAlgorithm

from ..cca_qgis_plugin.core.i18n import phrase, tr
from . import parameters as p
from .asr import Asr
from .base import Algorithm
from .elevation import Elevation
from .smooth_rates import SmoothRates
from .station_climate import StationClimate
from .train import STUDY_PREDICTORS, Train
from .water_distance import WaterDistance

if TYPE_CHECKING:
    from .run import Run

MODEL_PATH = Path(__file__).with_name("study.model3")


class Step(NamedTuple):
    algorithm: type[Algorithm]
    asks: str  # the parameters that the study takes over
    outputs: dict[str, str] = {}  # the study's name for each
    fixed: dict[str, Any] = {}
    fed: dict[str, tuple[str, str]] = {}  # the earlier step and its output, for a parameter
    share: float = 1  # of the time


_COUNTS = {"PREDICTORS": STUDY_PREDICTORS, "CASES_FIELD": "cases", "EXPECTED_FIELD": "expected"}
_TRAINED = "IMPORTANCE METRICS RESIDUALS OBSERVED PREDICTIONS MODEL_FILE REPORT".split()
STEPS = (
    Step(Elevation, "INPUT RASTER MIN_COVER"),
    Step(WaterDistance, "WATER", fed={"INPUT": ("elevation", "OUTPUT")}),
    Step(
        StationClimate,
        "STATIONS X_FIELD Y_FIELD RAIN_FIELD TEMP_FIELD METHOD STATION_FIELD DATE_FIELD ENCODING",
        fed={"INPUT": ("waterdistance", "OUTPUT")},
    ),
    Step(
        Asr,
        "AREA_FIELD REGION START_YEAR END_YEAR PERSON_YEARS STANDARD SITES UNKNOWN_AGE "
        "SUM_REPEATED CASES CASE_AREA CASE_AGE CASE_SEX CASE_DATE CASE_SITE CASE_BIRTH CASE_COUNT "
        "CASE_MALE CASE_FEMALE POPULATION POP_AREA POP_COUNT POP_AGE POP_SEX POP_YEAR POP_COLUMNS "
        "POP_MALE POP_FEMALE ENCODING",
        {"EXCLUDED": "excluded", "SUMMARY": "summary", "OUTPUT": "rates"},
        fed={"INPUT": ("stationclimate", "OUTPUT")},
    ),
    Step(SmoothRates, "REGION", {"OUTPUT": "smoothed"}, _COUNTS, {"INPUT": ("asr", "OUTPUT")}),
    Step(
        Train,
        "REGION MODELS NAME_FIELD TEST_SHARE FOLDS TRANSFORM SEED",
        {name: name.lower() for name in _TRAINED},
        _COUNTS | {"TARGET": "asr", "SE_FIELD": "asr_se"},
        {"INPUT": ("asr", "OUTPUT"), "NOTES": ("asr", "DESCRIPTION")},
        share=15,
    ),
)
_FIRST = "INPUT AREA_FIELD REGION START_YEAR END_YEAR".split()
_REQUIRED = ("RAIN_FIELD", "TEMP_FIELD", "START_YEAR", "END_YEAR")


class Study(Algorithm):
    ID, GROUP = "study", "workflow"
    TITLE = phrase("Run the whole study")
    HELP = phrase(
        "Goes from case records to maps: covariates, age-standardised and smoothed rates, five "
        "compared models, and a report.\n\n"
        "The target is the ASR. The predictors are elevation, distance to water, rain, "
        "temperature and population density.\n\n"
        "To change the steps, choose Plugins > CCA Incidence > Open the study in the model "
        "designer, and save your own copy."
    )

    def definitions(self) -> list[p.Definition]:
        inputs: dict[str, p.Definition] = {}
        outputs = []
        for step in STEPS:
            own = {each.name(): each for each in step.algorithm().definitions()}
            inputs |= {name: own[name] for name in step.asks.split()}
            outputs += [_as_output(own[name], ours) for name, ours in step.outputs.items()]
        for name in _REQUIRED:
            inputs[name].setFlags(inputs[name].flags() & ~Qgis.ProcessingParameterFlag.Optional)
        return [*(inputs[name] for name in dict.fromkeys([*_FIRST, *inputs])), *outputs]

    def layer_group(self) -> str:
        return tr("Study results")

    def as_model(self) -> QgsProcessingModelAlgorithm:
        """The same steps as a model of the user's own. `make generate` writes its file."""
        model = QgsProcessingModelAlgorithm()
        model.fromFile(str(MODEL_PATH))  # this leaves it without a path, so saving asks for one
        return model

    def execute(self, run: Run) -> None:
        made: dict[str, dict[str, Any]] = {}
        total, done = sum(step.share for step in STEPS), 0.0
        for step in STEPS:
            algorithm = step.algorithm()
            algorithm.initAlgorithm()
            run.feedback.info(f"— {algorithm.displayName()} —")
            given = {name: made[earlier][output] for name, (earlier, output) in step.fed.items()}
            stage = run.feedback.part(done / total, (done + step.share) / total)
            own = run.for_step(algorithm, step.fixed | given, step.outputs, stage)
            with algorithm.explaining():
                algorithm.execute(own)
            made[algorithm.ID] = own.made | own.results
            done += step.share


def _as_output(definition: p.Definition, name: str) -> p.Definition:
    definition.setName(name)
    if not definition.flags() & Qgis.ProcessingParameterFlag.Optional:
        definition.setDefaultValue("TEMPORARY_OUTPUT")  # so that a script names only what it wants
    return definition
