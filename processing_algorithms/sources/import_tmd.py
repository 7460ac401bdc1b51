"""cca:importtmd"""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingParameterFeatureSink, QgsProcessingParameterMultipleLayers

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run

_COLUMNS = {"station": "STATION_FIELD", "x": "X_FIELD", "y": "Y_FIELD"}


class ImportTmd(Algorithm):
    ID, GROUP = "importtmd", "sources"
    TITLE = phrase("Import TMD weather")
    HELP = phrase(
        "Makes a station layer from the Thai Meteorological Department's daily tables of rain and "
        "temperature.\n\n"
        "Each station gets its mean annual rain and mean temperature, through each calendar "
        "month's average. In rain, '-' and T count as none, unless a wet month or a whole year "
        "has nothing else.\n\n"
        "The tables have no coordinates. Add a list of the stations with TMD's codes, as points "
        "or with longitude and latitude, and the result is ready for Station climate by district."
    )
    FIELDS = {"OUTPUT": fields.STATIONS}
    CHOICES = _COLUMNS

    def definitions(self) -> list[p.Definition]:
        return [
            QgsProcessingParameterMultipleLayers(
                "FILES", tr("TMD's daily tables"), Qgis.ProcessingSourceType.File
            ),
            p.table("STATIONS", tr("List of the stations' places"), optional=True),
            p.field("STATION_FIELD", tr("Station code field"), "STATIONS"),
            p.field("X_FIELD", tr("Longitude field, if the list is a table"), "STATIONS"),
            p.field("Y_FIELD", tr("Latitude field, if the list is a table"), "STATIONS"),
            *p.advanced(p.encoding()),
            QgsProcessingParameterFeatureSink(
                "OUTPUT", tr("Weather stations"), Qgis.ProcessingSourceType.VectorPoint
            ),
        ]

    def execute(self, run: Run) -> None:
        import numpy as np

        from ...cca_qgis_plugin.core.covariates.station_fields import StationFields
        from ...cca_qgis_plugin.core.sources.tmd import points_of, station_normals
        from ...cca_qgis_plugin.layers.features import Features
        from ...cca_qgis_plugin.layers.projection import WGS84
        from ...cca_qgis_plugin.layers.read.stations import located_stations
        from ...cca_qgis_plugin.layers.read.tables import TableFile

        encoding, feedback = run.text("ENCODING").strip(), run.feedback
        files = feedback.part(0, 0.5).each(run.inputs["FILES"])
        tables = [TableFile(path, encoding).read([], feedback, others=True) for path in files]
        normals = station_normals(tables, feedback.part(0.5, 1))
        points = np.full(len(normals), None)
        if "STATIONS" in run.inputs:
            columns = StationFields(**{key: run.text(name) for key, name in _COLUMNS.items()})
            listed, lonlat = located_stations(run.inputs["STATIONS"], columns, feedback)
            points = points_of(normals["station"], listed, columns, lonlat, feedback)
        features = Features.of_table(normals, fields.STATIONS)
        run.write_features("OUTPUT", features.drawn_as(points, Qgis.WkbType.Point, WGS84))
