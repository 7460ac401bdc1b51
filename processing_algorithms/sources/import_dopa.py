"""cca:importdopa"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingParameterMultipleLayers

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.errors import check_limit
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run


class ImportDopa(Algorithm):
    ID, GROUP = "importdopa", "sources"
    TITLE = phrase("Import DOPA population")
    HELP = phrase(
        "Makes a population table from the Department of Provincial Administration's files of "
        "population by single age.\n\n"
        "Keep the files' names, such as 6412cc40.txt, since only they give the year and province. "
        "A tambon's people are the sum of its rows under its amphoe and under any municipality.\n\n"
        "The files have names and no codes. A row that fits no tambon, or several, goes to the "
        "table of unmatched rows, and a tambon that may lack such a row gets no population. Fill "
        "in that table's column 'code', with 0 for a place outside the layer, and run again with "
        "it as the links."
    )
    FIELDS = {"OUTPUT": fields.POPULATION, "UNMATCHED": fields.UNMATCHED}

    def definitions(self) -> list[p.Definition]:
        return [
            QgsProcessingParameterMultipleLayers(
                "FILES", tr("DOPA's text files"), Qgis.ProcessingSourceType.File
            ),
            p.districts(),
            p.field("AREA_FIELD", tr("Tambon code field"), optional=False, suggest="ADM3_PCODE"),
            p.field("NAME_FIELD", tr("Tambon's Thai name"), optional=False, suggest="ADM3_TH"),
            p.field("PARENT_FIELD", tr("Amphoe's Thai name"), optional=False, suggest="ADM2_TH"),
            p.table("LINKS", tr("Links: the unmatched rows, filled in"), optional=True),
            *p.advanced(p.encoding()),
            p.table_out("OUTPUT", tr("Population"), optional=False),
            p.table_out("UNMATCHED", tr("Unmatched rows")),
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.sources.dopa import LINK_COLUMNS, import_registers
        from ...cca_qgis_plugin.core.sources.dopa_files import MAX_FILE_BYTES, read_register
        from ...cca_qgis_plugin.core.sources.dopa_names import read_tambons

        districts, registers = run.districts(), []
        names = map(run.text, ("AREA_FIELD", "NAME_FIELD", "PARENT_FIELD"))
        tambons = read_tambons(*(districts.table(name).column(name) for name in names))
        for path in run.feedback.part(0, 0.5).each(run.inputs["FILES"]):
            check_limit(path.stat().st_size, MAX_FILE_BYTES, path.name, tr("bytes"))
            registers.append(
                read_register(path.name, path.read_bytes(), run.text("ENCODING").strip())
            )
        source = run.inputs.get("LINKS")
        links = source.read(LINK_COLUMNS, run.feedback) if source else None
        imported = import_registers(
            registers, tambons, run.codes(districts), links, run.feedback.part(0.5, 1)
        )
        run.write_table("OUTPUT", imported.population, fields.POPULATION)
        run.write_table("UNMATCHED", imported.unmatched, fields.UNMATCHED)
