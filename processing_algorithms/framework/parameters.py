"""Short builders for parameter definitions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)
from qgis.core import QgsProcessingParameterDefinition as Definition

from ...cca_qgis_plugin.core.i18n import tr
from ...cca_qgis_plugin.layers.locations import unwrap
from ...cca_qgis_plugin.layers.read.formats import is_file


def districts() -> Definition:
    return QgsProcessingParameterFeatureSource(
        "INPUT", tr("Districts"), [Qgis.ProcessingSourceType.VectorPolygon]
    )


def table(name: str, label: str, optional: bool = False) -> Definition:
    kinds = [Qgis.ProcessingSourceType.Vector]
    return QgsProcessingParameterFeatureSource(name, label, kinds, optional=optional)


def series(optional: bool = False) -> list[Definition]:
    """A table by district and period. Its cases and expected cases are declared apart."""
    return [
        field("AREA_FIELD", tr("District code field"), optional=optional, suggest="code"),
        table("SERIES", tr("Counts by district and period"), optional),
        *advanced(
            text("SERIES_AREA", tr("Series: district code field"), "code"),
            text("PERIOD_FIELD", tr("Series: period field"), "period"),
        ),
    ]


def field(
    name: str,
    label: str,
    parent: str = "INPUT",
    *,
    optional: bool = True,
    default: str | None = None,
    suggest: str | list[str] | None = None,
    many: bool = False,
) -> Definition:
    """A field of any type, since a CSV has only text. `suggest` fills the dialog, not scripts."""
    definition = QgsProcessingParameterField(
        name, label, default, parent, allowMultiple=many, optional=optional
    )
    if suggest:
        definition.setGuiDefaultValueOverride(suggest)
    return definition


def number(name: str, label: str, default: float, low: float, high: float) -> Definition:
    """Whole if `default` is an int."""
    kinds = Qgis.ProcessingNumberParameterType
    kind = kinds.Integer if isinstance(default, int) else kinds.Double
    return QgsProcessingParameterNumber(name, label, kind, default, False, low, high)


def year(name: str, label: str) -> Definition:
    return QgsProcessingParameterNumber(name, label, optional=True, minValue=0, maxValue=2700)


def seed() -> Definition:
    return number("SEED", tr("Random seed"), 1, 0, 2**31 - 2)


def region() -> Definition:
    return field("REGION", tr("Region field"), suggest="region")


def choice(name: str, label: str, options: Sequence[str]) -> Definition:
    return QgsProcessingParameterEnum(name, label, list(options), defaultValue=0)


def choices(name: str, label: str, options: Sequence[str]) -> Definition:
    return QgsProcessingParameterEnum(name, label, list(options), True, optional=True)


def flag(name: str, label: str, default: bool = False) -> Definition:
    return QgsProcessingParameterBoolean(name, label, default)


def text(name: str, label: str, default: str | None = None) -> Definition:
    return QgsProcessingParameterString(name, label, default, optional=True)


def polygons_out(
    label: str, name: str = "OUTPUT", optional: bool = False, made: bool = True
) -> Definition:
    kind = Qgis.ProcessingSourceType.VectorPolygon
    return QgsProcessingParameterFeatureSink(
        name, label, kind, optional=optional, createByDefault=made
    )


def table_out(name: str, label: str, optional: bool = True) -> Definition:
    return QgsProcessingParameterFeatureSink(
        name, label, Qgis.ProcessingSourceType.Vector, optional=optional
    )


def file_out(name: str, label: str, kind: str, suffix: str) -> Definition:
    return QgsProcessingParameterFileDestination(name, label, f"{kind} (*.{suffix})", optional=True)


def encoding() -> Definition:
    return text("ENCODING", tr("Encoding of text files, such as cp874 (detected if unset)"))


def advanced(*definitions: Definition) -> list[Definition]:
    for definition in definitions:
        definition.setFlags(definition.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return list(definitions)


def check_values(
    algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any], context: QgsProcessingContext
) -> tuple[bool, str]:
    """QGIS's own check, but for a table that only we can read and an output left blank."""
    for definition in algorithm.parameterDefinitions():
        name, value = definition.name(), parameters.get(definition.name())
        is_source, inner = definition.type() == "source", unwrap(value, context)
        if is_source and name != "INPUT" and is_file(inner):
            continue
        if definition.isDestination() and not inner:
            continue
        if definition.checkValueIsAcceptable(value, context):
            continue
        if is_source:
            return False, algorithm.invalidSourceError(parameters, name)
        return False, tr(
            "'{label}' ({name}) is missing or has a value that is not allowed.",
            label=definition.description(),
            name=name,
        )
    return True, ""
