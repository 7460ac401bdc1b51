"""cca:environment"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsProcessingOutputString,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFile,
)

from ..cca_qgis_plugin import installer
from ..cca_qgis_plugin.core.errors import InputError
from ..cca_qgis_plugin.core.i18n import tr
from ..cca_qgis_plugin.core.libraries import OPTIONAL, MissingLibrary, require
from . import parameters as p
from .base import Algorithm

if TYPE_CHECKING:
    from .run import Run


class Environment(Algorithm):
    ID, GROUP = "environment", "workflow"
    TITLE = tr("Check and install libraries")
    HELP = tr(
        "Shows which optional libraries are present and, if you ask, installs the missing ones.\n\n"
        "They go into your QGIS profile, need no administrator rights, and never replace QGIS's "
        "own packages. All four download at most about {size} MB, most of it torch. Without "
        "internet, give a folder of wheel files.\n\n"
        "Covariates, rates, linear regression, the count model, prediction and the report need "
        "none of them.",
        size=installer.megabytes(OPTIONAL),
    )

    def definitions(self) -> list[p.Definition]:
        names, folder = (
            [library.name for library in OPTIONAL],
            Qgis.ProcessingFileParameterBehavior.Folder,
        )
        return [
            QgsProcessingParameterBoolean(
                "INSTALL", tr("Download and install the missing libraries"), False
            ),
            *p.advanced(
                QgsProcessingParameterEnum(
                    "LIBRARIES", tr("Only these libraries"), names, True, optional=True
                ),
                QgsProcessingParameterFile(
                    "WHEELS",
                    tr("Folder of wheels, in place of the internet"),
                    folder,
                    optional=True,
                ),
            ),
            QgsProcessingOutputString("MISSING", tr("Libraries that are still missing")),
        ]

    def execute(self, run: Run) -> None:
        chosen = (
            [OPTIONAL[n] for n in run.value("Enums", "LIBRARIES")] if run.given("LIBRARIES") else []
        )
        wanted = [library for library in installer.missing() if library in chosen or not chosen]
        if wanted:
            names = ", ".join(library.name for library in wanted)
            run.feedback.info(
                tr(
                    "Installing {names} downloads up to {size} MB.",
                    names=names,
                    size=installer.megabytes(wanted),
                )
            )
        failures = []
        for library in run.feedback.each(wanted if run.value("Boolean", "INSTALL") else []):
            run.feedback.info(
                tr("Installing {name} into {folder}", name=library.name, folder=installer.folder())
            )
            try:
                installer.install(library, run.value("File", "WHEELS"), run.feedback)
            except InputError as error:
                failures.append(f"{library.name}: {error}")
        run.outputs.results["MISSING"] = ", ".join(_report(run))
        if failures:
            raise InputError("\n".join(failures))


def _report(run: Run) -> list[str]:
    """Log each library's state, and return the names of those that cannot be used."""
    unusable = []
    for library in OPTIONAL:
        run.feedback.check()
        try:
            version = getattr(require(library), "__version__", "")
            run.feedback.info(
                tr("{name} {version} is present.", name=library.name, version=version)
            )
        except MissingLibrary as error:
            run.feedback.warn(str(error))
            unusable.append(library.name)
    return unusable
