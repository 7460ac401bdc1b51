"""Build cca:study from the steps' own parameter definitions, laid out for the designer."""

from typing import NamedTuple

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelGroupBox,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtCore import QPointF, QSizeF
from qgis.PyQt.QtGui import QColor

PREDICTORS = ["elev_mean", "water_km", "rain_mm", "temp_c", "pop_dens"]
COUNTS = {"PREDICTORS": PREDICTORS, "CASES_FIELD": "cases", "EXPECTED_FIELD": "expected"}
REQUIRED = ("RAIN_FIELD", "TEMP_FIELD", "START_YEAR", "END_YEAR")
WIDTH, ROW, STEP_WIDTH = 250, 64, 220


class Step(NamedTuple):
    id: str
    after: str
    columns: int  # of its inputs in the designer
    inputs: str
    outputs: dict
    fixed: dict


STEPS = (
    Step("elevation", "", 1, "INPUT RASTER MIN_COVER", {}, {}),
    Step("waterdistance", "elevation", 1, "WATER", {}, {}),
    Step(
        "stationclimate",
        "waterdistance",
        1,
        "STATIONS X_FIELD Y_FIELD RAIN_FIELD TEMP_FIELD METHOD STATION_FIELD DATE_FIELD",
        {},
        {},
    ),
    Step(
        "asr",
        "stationclimate",
        3,
        "AREA_FIELD REGION START_YEAR END_YEAR PERSON_YEARS STANDARD SITES UNKNOWN_AGE "
        "SUM_REPEATED "
        "CASES CASE_AREA CASE_AGE CASE_SEX CASE_DATE CASE_SITE CASE_BIRTH CASE_COUNT CASE_MALE "
        "CASE_FEMALE POPULATION POP_AREA POP_COUNT POP_AGE POP_SEX POP_YEAR POP_COLUMNS POP_MALE "
        "POP_FEMALE",
        {"rates": "OUTPUT", "summary": "SUMMARY", "excluded": "EXCLUDED"},
        {},
    ),
    Step("smoothrates", "asr", 1, "REGION", {"smoothed": "OUTPUT"}, COUNTS),
    Step(
        "train",
        "asr",
        1,
        "REGION MODELS NAME_FIELD TEST_SHARE FOLDS TRANSFORM SEED",
        {
            n.lower(): n
            for n in "PREDICTIONS OBSERVED RESIDUALS METRICS IMPORTANCE MODEL_FILE REPORT".split()
        },
        COUNTS | {"TARGET": "asr", "SE_FIELD": "asr_se"},
    ),
)
LAYER_ORDER = (  # from the top
    *(("train", name) for name in ("PREDICTIONS", "OBSERVED", "RESIDUALS")),
    *((step, "OUTPUT") for step in ("smoothrates", "asr")),
    *(("train", name) for name in ("METRICS", "IMPORTANCE")),
    *(("asr", name) for name in ("SUMMARY", "EXCLUDED")),
)
FIRST = "INPUT AREA_FIELD REGION START_YEAR END_YEAR".split()


def build():
    model = QgsProcessingModelAlgorithm("study", "Workflow", "workflow")
    left = 40
    for step in STEPS:
        algorithm = QgsApplication.processingRegistry().algorithmById(f"cca:{step.id}")
        _add_inputs(model, step, algorithm, left)
        _add_step(model, step, algorithm, left)
        _add_box(model, step, algorithm, left)
        left += step.columns * WIDTH + 40
    names = [name for step in STEPS for name in step.inputs.split()]
    model.setParameterOrder(list(dict.fromkeys(FIRST + names)))
    model.setOutputOrder([f"{step}:{own}" for step, own in reversed(LAYER_ORDER)])
    model.setOutputGroup("Study results")
    model.updateDestinationParameters()
    return model


def _add_inputs(model, step, algorithm, left):
    names = [name for name in step.inputs.split() if not model.parameterDefinition(name)]
    starts = [i for i, name in enumerate(names) if i == 0 or name in ("CASES", "POPULATION")]
    for at, name in enumerate(names):
        definition = algorithm.parameterDefinition(name).clone()
        if name in REQUIRED:
            definition.setFlags(definition.flags() & ~Qgis.ProcessingParameterFlag.Optional)
        column = sum(start <= at for start in starts) - 1
        box = QgsProcessingModelParameter(name)
        box.setSize(QSizeF(STEP_WIDTH, 32))
        box.setPosition(QPointF(left + WIDTH * (column + 0.5), 100 + ROW * (at - starts[column])))
        model.addModelParameter(definition, box)


def _add_step(model, step, algorithm, left):
    child = QgsProcessingModelChildAlgorithm(algorithm.id())
    child.setChildId(step.id)
    child.setDescription(algorithm.displayName())
    x, y = left + WIDTH * step.columns / 2, 800
    child.setPosition(QPointF(x, y))
    child.setSize(QSizeF(STEP_WIDTH, 40))
    sources = {name: Source.fromModelParameter(name) for name in step.inputs.split()}
    sources |= {name: Source.fromStaticValue(value) for name, value in step.fixed.items()}
    if step.after:
        sources["INPUT"] = Source.fromChildOutput(step.after, "OUTPUT")
    if step.id == "train":
        sources["NOTES"] = Source.fromChildOutput("asr", "DESCRIPTION")
    for name, source in sources.items():
        child.addParameterSources(name, [source])
    outputs = {}
    for row, (name, own) in enumerate(step.outputs.items()):
        # QGIS titles the layer by the output's name, and makes the parameter id of its description.
        title = algorithm.parameterDefinition(own).description()
        output = outputs[title] = QgsProcessingModelOutput(title, name)
        output.setChildId(step.id)
        output.setChildOutputName(own)
        if own in ("OUTPUT", "PREDICTIONS"):  # so that a script need name only the outputs it wants
            output.setDefaultValue("TEMPORARY_OUTPUT")
        output.setSize(QSizeF(150, 30))
        output.setPosition(QPointF(x + 35, y + 80 + 38 * row))
    child.setModelOutputs(outputs)
    model.addChildAlgorithm(child)


def _add_box(model, step, algorithm, left):
    box = QgsProcessingModelGroupBox(f"{STEPS.index(step) + 1}. {algorithm.displayName()}")
    colours = {"covariates": "#d9ead3", "rates": "#fff2cc", "models": "#d0e0f3"}
    box.setColor(QColor(colours[algorithm.groupId()]))
    box.setSize(QSizeF(step.columns * WIDTH + 20, 1120))
    box.setPosition(QPointF(left + step.columns * WIDTH / 2, 590))
    model.addGroupBox(box)
