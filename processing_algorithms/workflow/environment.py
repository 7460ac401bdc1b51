"""cca:environment"""

from __future__ import annotations

from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputString,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFile,
)

from ...cca_qgis_plugin import installer
from ...cca_qgis_plugin.core.errors import InputError
from ...cca_qgis_plugin.core.feedback import Feedback
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ...cca_qgis_plugin.core.libraries import ESSENTIAL, LIBRARIES, OPTIONAL, Library, state_of
from ..framework import parameters as p
from ..framework.base import Tool
from ..framework.values import Values, core_feedback


class Environment(Tool):
    ID, GROUP = "environment", "workflow"
    TITLE = phrase("Check and install libraries")
    HELP = phrase(
        "Shows which libraries can be used and, if you ask, installs those that are missing or "
        "broken.\n\n"
        "They go into your QGIS profile, need no administrator rights, and leave QGIS's own "
        "packages as they are. The four optional ones download at most about {size} MB, most of "
        "it torch. Without internet, give a folder of wheel files.\n\n"
        "Covariates, rates, linear regression, the count model, prediction and the report need "
        "none of those four.",
        size=installer.megabytes(OPTIONAL),
    )

    def definitions(self) -> list[p.Definition]:
        names = [library.name for library in OPTIONAL]
        return [
            p.flag("INSTALL", tr("Download and install the missing libraries")),
            *p.advanced(
                QgsProcessingParameterEnum(
                    "LIBRARIES", tr("Only these optional libraries"), names, True, optional=True
                ),
                QgsProcessingParameterFile(
                    "WHEELS",
                    tr("Folder of wheels, in place of the internet"),
                    Qgis.ProcessingFileParameterBehavior.Folder,
                    optional=True,
                ),
            ),
            QgsProcessingOutputString("MISSING", tr("Libraries that are still missing")),
        ]

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> dict[str, Any]:
        values, log = Values(self, parameters, context), core_feedback(feedback)
        chosen = [OPTIONAL[number] for number in values.choices("LIBRARIES")] or OPTIONAL
        with self.explaining():
            wanted = [each for each in (*ESSENTIAL, *chosen) if state_of(each).installable]
            if wanted:
                names, size = ", ".join(each.name for each in wanted), installer.megabytes(wanted)
                log.info(
                    tr("Installing {names} downloads up to {size} MB.", names=names, size=size)
                )
            wheels = values.value("File", "WHEELS")
            failures = _install(wanted, wheels, log) if values.ticked("INSTALL") else []
            unusable = _report(log)
            if failures:
                raise InputError("\n".join(failures))
        return {"MISSING": ", ".join(unusable)}


def _install(libraries: list[Library], wheels: str, feedback: Feedback) -> list[str]:
    """One that fails does not stop the rest. Returns why each failed."""
    failures = []
    for library in feedback.each(libraries):
        if not state_of(library).installable:  # it came with an earlier one
            continue
        feedback.info(
            tr("Installing {name} into {folder}", name=library.name, folder=installer.folder())
        )
        try:
            installer.install(library, wheels, feedback)
        except InputError as error:
            failures.append(f"{library.name}: {error}")
    return failures


def _report(feedback: Feedback) -> list[str]:
    """Log each library's state, and return the names of those that cannot be used."""
    states = {library.name: state_of(library) for library in LIBRARIES}
    for state in states.values():
        (feedback.info if state.usable else feedback.warn)(state.sentence)
    return [name for name, state in states.items() if not state.usable]
