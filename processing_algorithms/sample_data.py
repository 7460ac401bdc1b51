"""cca:sampledata"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingOutputFile,
    QgsProcessingParameterFolderDestination,
)

from ..cca_qgis_plugin.core.i18n import tr
from . import parameters as p
from .base import Algorithm

if TYPE_CHECKING:
    from .run import Run


class SampleData(Algorithm):
    ID, GROUP = "sampledata", "workflow"
    TITLE = tr("Make synthetic sample data")
    HELP = tr(
        "Writes a synthetic study to try the tools on: 554 districts in four regions, terrain, "
        "water, weather stations, a population table and about 6,400 cases that count, from 2012 "
        "to 2021.\n\n"
        "Open the project file in the folder, then run the whole study. Every place and patient is "
        "invented, and the data say nothing about real risk."
    )

    def definitions(self) -> list[p.Definition]:
        return [
            *p.advanced(p.seed()),
            QgsProcessingParameterFolderDestination("FOLDER", tr("Folder")),
            QgsProcessingOutputFile("PROJECT", tr("Project file")),
        ]

    def execute(self, run: Run) -> None:
        from ..cca_qgis_plugin.core.sample.study import make_study
        from ..cca_qgis_plugin.layers.sample_files import write_sample

        folder = Path(run.value("FileOutput", "FOLDER"))
        project = write_sample(
            make_study(run.whole("SEED"), run.feedback.part(0, 0.7)), folder, run.feedback
        )
        run.feedback.info(
            tr("The data are synthetic. Open '{project}' to see them.", project=project)
        )
        run.outputs.results |= {"FOLDER": str(folder), "PROJECT": str(project)}
