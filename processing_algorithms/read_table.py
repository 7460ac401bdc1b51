"""cca:readtable"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingParameterFile,
)

from ..cca_qgis_plugin.core.i18n import tr
from ..cca_qgis_plugin.layers.formats import TABLE_SUFFIXES
from . import parameters as p
from .base import Algorithm

if TYPE_CHECKING:
    from .run import Run


class ReadTable(Algorithm):
    ID, GROUP = "readtable", "workflow"
    TITLE = tr("Open a table")
    HELP = tr(
        "Opens a text file or workbook as a layer with its real column names, and every cell as "
        "it was saved.\n\n"
        "The other tools read such files by themselves. Use this one where QGIS lists the wrong "
        "fields in their dialogs, as it does for UTF-16 or a title above the header."
    )

    def definitions(self) -> list[p.Definition]:
        patterns = " ".join(f"*{suffix}" for suffix in TABLE_SUFFIXES)
        return [
            QgsProcessingParameterFile(
                "TABLE", tr("Text file or workbook"), fileFilter=f"{tr('Tables')} ({patterns})"
            ),
            p.text("SHEET", tr("Sheet (the first if unset)")),
            p.table_out("OUTPUT", tr("Table"), optional=False),
        ]

    def execute(self, run: Run) -> None:
        from ..cca_qgis_plugin.core.tables.files import read_file
        from ..cca_qgis_plugin.core.tables.headers import Request
        from ..cca_qgis_plugin.core.tables.table import as_text

        path = Path(run.value("File", "TABLE"))
        frame = read_file(
            path, run.text("SHEET") or None, Request(path.name, [], others=True), run.feedback
        ).frame
        run.outputs.table("OUTPUT", frame.map(as_text), {name: name for name in frame}, text=True)
