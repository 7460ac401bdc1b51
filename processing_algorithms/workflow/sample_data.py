"""cca:sampledata"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingOutputFile,
    QgsProcessingParameterFolderDestination,
)

from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run


class SampleData(Algorithm):
    ID, GROUP = "sampledata", "workflow"
    TITLE = phrase("Make synthetic sample data")
    HELP = phrase(
        "Writes a synthetic study to try the tools on: 554 districts in four regions, terrain, "
        "water, weather stations, a population table and about 6,400 cases that count, from 2012 "
        "to 2021.\n\n"
        "Risk is higher on low ground and near rivers. It rises in the North and falls in most of "
        "the Northeast, and ten districts of the Central region form a cluster with three times "
        "that region's risk.\n\n"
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
        from ...cca_qgis_plugin.core.sample.synthetic import make_study
        from ...cca_qgis_plugin.layers.write.sample_files import (
            PROJECT,
            refuse_other_data,
            write_sample,
        )

        folder, study = run.outputs.path("FOLDER"), make_study(run.whole("SEED"), run.feedback)
        refuse_other_data(study, folder)
        run.write_file("FOLDER", lambda staged: write_sample(study, staged, run.feedback))
        run.feedback.info(
            tr("The data are synthetic. Open '{project}' to see them.", project=folder / PROJECT)
        )
        run.results["PROJECT"] = str(folder / PROJECT)
