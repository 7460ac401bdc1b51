"""Build the study as a model, from the steps' own parameter definitions, laid out to be read."""

from xml.etree import ElementTree

from qgis.core import (
    QgsApplication,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelGroupBox,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
    QgsXmlUtils,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtCore import QPointF, QSizeF
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtXml import QDomDocument

from cca_incidence.processing_algorithms.study import STEPS

WIDTH, ROW, STEP_WIDTH = 250, 64, 220


def text():
    """The model's file. Qt orders attributes by chance, so they are sorted."""
    document = QDomDocument("model")
    document.appendChild(QgsXmlUtils.writeVariant(build().toVariant(), document))
    return ElementTree.canonicalize(document.toString()).replace("></Option>", "/>") + "\n"


def build():
    registry = QgsApplication.processingRegistry()
    study = registry.algorithmById("cca:study")
    model = QgsProcessingModelAlgorithm("study", "Workflow", "workflow")
    left = 40
    for step in STEPS:
        algorithm = registry.algorithmById(f"cca:{step.algorithm.ID}")
        columns = _add_inputs(model, step, study, left)
        _add_step(model, step, algorithm, left + WIDTH * columns / 2)
        _add_box(model, step, algorithm, left, columns)
        left += columns * WIDTH + 40
    model.setParameterOrder([each.name() for each in study.parameterDefinitions()])
    model.setOutputGroup("Study results")
    model.updateDestinationParameters()
    return model


def _add_inputs(model, step, study, left):
    names = [name for name in step.asks.split() if not model.parameterDefinition(name)]
    starts = [i for i, name in enumerate(names) if i == 0 or name in ("CASES", "POPULATION")]
    for at, name in enumerate(names):
        column = sum(start <= at for start in starts) - 1
        box = QgsProcessingModelParameter(name)
        box.setSize(QSizeF(STEP_WIDTH, 32))
        box.setPosition(QPointF(left + WIDTH * (column + 0.5), 100 + ROW * (at - starts[column])))
        model.addModelParameter(study.parameterDefinition(name).clone(), box)
    return max(len(starts), 1)


def _add_step(model, step, algorithm, x, y=800):
    child = QgsProcessingModelChildAlgorithm(algorithm.id())
    child.setChildId(algorithm.name())
    child.setDescription(algorithm.displayName())
    child.setPosition(QPointF(x, y))
    child.setSize(QSizeF(STEP_WIDTH, 40))
    sources = {name: Source.fromModelParameter(name) for name in step.asks.split()}
    sources |= {name: Source.fromStaticValue(value) for name, value in step.fixed.items()}
    sources |= {name: Source.fromChildOutput(*origin) for name, origin in step.fed.items()}
    for name, source in sources.items():
        child.addParameterSources(name, [source])
    outputs = {}
    for row, (own, name) in enumerate(step.outputs.items()):
        # QGIS titles the layer by the output's name, and makes the parameter id of its description.
        title = algorithm.parameterDefinition(own).description()
        output = outputs[title] = QgsProcessingModelOutput(title, name)
        output.setChildId(algorithm.name())
        output.setChildOutputName(own)
        if own in ("OUTPUT", "PREDICTIONS"):  # so that a script need name only the outputs it wants
            output.setDefaultValue("TEMPORARY_OUTPUT")
        output.setSize(QSizeF(150, 30))
        output.setPosition(QPointF(x + 35, y + 80 + 38 * row))
    child.setModelOutputs(outputs)
    model.addChildAlgorithm(child)


def _add_box(model, step, algorithm, left, columns):
    box = QgsProcessingModelGroupBox()
    colours = {"covariates": "#d9ead3", "rates": "#fff2cc", "models": "#d0e0f3"}
    box.loadVariant({"uuid": algorithm.name()})
    box.setDescription(f"{STEPS.index(step) + 1}. {algorithm.displayName()}")
    box.setColor(QColor(colours[algorithm.groupId()]))
    box.setSize(QSizeF(columns * WIDTH + 20, 1120))
    box.setPosition(QPointF(left + columns * WIDTH / 2, 590))
    model.addGroupBox(box)
