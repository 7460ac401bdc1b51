"""Build the study as a model, from the steps' own parameter definitions, laid out to be read."""

from xml.etree import ElementTree

from qgis.core import (
    QgsApplication,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
    QgsXmlUtils,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtCore import QPointF, QSizeF
from qgis.PyQt.QtXml import QDomDocument

from cca_incidence.processing_algorithms.workflow.study_steps import MAIN, STEPS

COLUMN, ROW, WIDTH = 260, 62, 210
# By column and row: inputs above the step that takes them, and the chain from left to right.
PLACES = {
    "INPUT": (0, 0),
    "RASTER": (0, 1),
    "WATER": (1, 1),
    "STATIONS": (2, 1),
    "CASES": (3, 0),
    "POPULATION": (3, 1),
    "SITES": (4, 0),
    "START_YEAR": (4, 1),
    "END_YEAR": (4, 2),
    "elevation": (0, 3),
    "waterdistance": (1, 3),
    "stationclimate": (2, 3),
    "asr": (3, 3),
    "smoothrates": (1, 6),
    "priorities": (1, 8.5),
    "trends": (2, 6),
    "scan": (3, 6),
    "train": (4, 6),
}
KEPT = ("OUTPUT", "PREDICTIONS", "MODEL_FILE", "REPORT")


def text():
    """The model's file. Qt orders attributes by chance, so they are sorted."""
    document = QDomDocument("model")
    document.appendChild(QgsXmlUtils.writeVariant(build().toVariant(), document))
    return ElementTree.canonicalize(document.toString()).replace("></Option>", "/>") + "\n"


def _place(box, name, shift=(0, 0), width=WIDTH):
    column, row = PLACES[name]
    box.setPosition(QPointF(140 + COLUMN * column + shift[0], 50 + ROW * row + shift[1]))
    box.setSize(QSizeF(width, 34))


def build():
    """Only the main parameters are the model's. The rest are set in the steps."""
    registry = QgsApplication.processingRegistry()
    study = registry.algorithmById("cca:study")
    model = QgsProcessingModelAlgorithm("study", "Workflow", "workflow")
    for name in MAIN:
        box = QgsProcessingModelParameter(name)
        _place(box, name)
        model.addModelParameter(study.parameterDefinition(name).clone(), box)
    for step in STEPS:
        model.addChildAlgorithm(_child(step, registry.algorithmById(f"cca:{step.algorithm.ID}")))
    model.setParameterOrder(MAIN)
    model.setOutputGroup("Study results")
    model.updateDestinationParameters()
    return model


def _child(step, algorithm):
    child = QgsProcessingModelChildAlgorithm(algorithm.id())
    child.setChildId(algorithm.name())
    child.setDescription(f"{STEPS.index(step) + 1}. {algorithm.displayName()}")
    _place(child, algorithm.name())
    sources = {n: Source.fromModelParameter(n) for n in step.asks.split() if n in MAIN}
    sources |= {name: Source.fromStaticValue(value) for name, value in step.fixed.items()}
    sources |= {name: Source.fromChildOutput(*origin) for name, origin in step.fed.items()}
    for name, source in sources.items():
        child.addParameterSources(name, [source])
    names = step.outputs | ({"REPORT": "report"} if algorithm.name() == "train" else {})
    outputs = {}
    for row, own in enumerate(own for own in KEPT if own in names):
        # QGIS titles the layer by the output's name, and makes the parameter id of its description.
        title = algorithm.parameterDefinition(own).description()
        output = outputs[title] = QgsProcessingModelOutput(title, names[own])
        output.setChildId(algorithm.name())
        output.setChildOutputName(own)
        if own in KEPT[:2]:  # so that a script need name only the outputs it wants
            output.setDefaultValue("TEMPORARY_OUTPUT")
        beside = algorithm.name() == "asr"
        _place(
            output, algorithm.name(), (COLUMN if beside else 30, 62 - 20 * beside + 42 * row), 170
        )
    child.setModelOutputs(outputs)
    return child
