"""cca:readtable"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingParameterFile,
)

from ...cca_qgis_plugin.core.i18n import phrase, tr
from ...cca_qgis_plugin.layers.read.formats import TABLE_SUFFIXES
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run


class ReadTable(Algorithm):
    ID, GROUP = "readtable", "sources"
    TITLE = phrase("Open a table")
    HELP = phrase(
        "Opens a text file or workbook as a layer with its real column names, and every cell as "
        "it was saved.\n\n"
        "The other tools read such files by themselves. Use this one where QGIS lists the wrong "
        "fields in their dialogs, as it does for UTF-16 or a title above the header."
    )

    def definitions(self) -> list[p.Definition]:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in TABLE_SUFFIXES)
        return [
            QgsProcessingParameterFile(
                "TABLE", tr("Text file or workbook"), fileFilter=f"{tr('Tables')} ({patterns})"
            ),
            p.text("SHEET", tr("Sheet (the first if unset)")),
            *p.advanced(p.encoding()),
            p.table_out("OUTPUT", tr("Table"), optional=False),
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.fields import Field
        from ...cca_qgis_plugin.core.tables.table import as_text
        from ...cca_qgis_plugin.layers.read.table_files import first_sheet
        from ...cca_qgis_plugin.layers.read.tables import TableFile

        path = run.inputs["TABLE"]
        sheet = run.text("SHEET") or first_sheet(path, run.feedback)
        file = TableFile(path, run.text("ENCODING").strip(), sheet)
        frame = file.read([], run.feedback, others=True).frame
        run.write_table("OUTPUT", frame.map(as_text), tuple(Field(n, n, kind=str) for n in frame))
