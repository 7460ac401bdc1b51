"""cca:stationclimate"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...cca_qgis_plugin.core import fields
from ...cca_qgis_plugin.core.covariates.quantities import RAIN, TEMPERATURE
from ...cca_qgis_plugin.core.i18n import phrase, tr
from ..framework import parameters as p
from ..framework.base import Algorithm

if TYPE_CHECKING:
    from ..framework.run import Run

_COLUMNS = {
    key: f"{key.upper()}_FIELD" for key in "x y rain temp station date year month day".split()
}


class StationClimate(Algorithm):
    ID, GROUP = "stationclimate", "covariates"
    TITLE = phrase("Station climate by district")
    HELP = phrase(
        "Interpolates weather stations and averages the surface over each district.\n\n"
        "Stations are points, or a table with longitude and latitude in degrees. All of them "
        "count, inside the districts or not, and a missing value drops a station for that variable "
        "alone. The log gives each method's leave-one-out error.\n\n"
        "Fields that you leave unset are recognised by their usual names, and named in the log. "
        "If you choose any variable, only those that you choose are interpolated.\n\n"
        "With dates or months, the rows are a daily or monthly series. It is reduced to mean "
        "annual rain and mean temperature through each calendar month's average, so that gaps do "
        "not bias them."
    )
    FIELDS = {"OUTPUT": fields.CLIMATE}
    CHOICES = _COLUMNS | {
        "others": "OTHER_FIELDS",
        "dash": "DASH",
        "allow_unusual": "ALLOW_UNUSUAL",
        RAIN.name: "RAIN_UNIT",
        TEMPERATURE.name: "TEMP_UNIT",
    }

    def definitions(self) -> list[p.Definition]:
        methods = [tr("Inverse distance"), tr("Nearest station"), tr("Ordinary kriging")]
        dashes = [tr("Stop and ask"), tr("No rain"), tr("No measurement")]
        return [
            p.districts(),
            p.table("STATIONS", tr("Weather stations")),
            p.field("X_FIELD", tr("Longitude field, if the stations are a table"), "STATIONS"),
            p.field("Y_FIELD", tr("Latitude field, if the stations are a table"), "STATIONS"),
            p.field("RAIN_FIELD", tr("Rain field"), "STATIONS"),
            p.field("TEMP_FIELD", tr("Temperature field"), "STATIONS"),
            p.choice("METHOD", tr("Interpolation"), methods),
            *p.advanced(
                p.choice("RAIN_UNIT", tr("Unit of rain"), [str(u.label) for u in RAIN.units]),
                p.choice(
                    "TEMP_UNIT",
                    tr("Unit of temperature"),
                    [str(u.label) for u in TEMPERATURE.units],
                ),
                p.flag("ALLOW_UNUSUAL", tr("Allow unusual rain and temperature")),
                p.field("OTHER_FIELDS", tr("Other fields to interpolate"), "STATIONS", many=True),
                p.flag("NEED_BOTH", tr("Require both rain and temperature")),
                p.field("STATION_FIELD", tr("Series: station field"), "STATIONS"),
                p.field("DATE_FIELD", tr("Series: date field"), "STATIONS"),
                p.field("YEAR_FIELD", tr("Series without dates: year field"), "STATIONS"),
                p.field("MONTH_FIELD", tr("Series without dates: month field"), "STATIONS"),
                p.field("DAY_FIELD", tr("Series without dates: day field"), "STATIONS"),
                p.choice("DASH", tr("Series: what '-' means for rain"), dashes),
                p.number("POWER", tr("Power of inverse distance"), 2.0, 0.1, 10),
                p.encoding(),
            ),
            p.polygons_out(tr("Districts with climate")),
        ]

    def execute(self, run: Run) -> None:
        from ...cca_qgis_plugin.core.covariates.climate import climate_means, place_stations
        from ...cca_qgis_plugin.core.covariates.station_fields import StationFields
        from ...cca_qgis_plugin.core.covariates.stations import StationOptions, read_stations
        from ...cca_qgis_plugin.layers.read.stations import located_stations

        districts = run.districts()
        named = {key: run.text(name) for key, name in _COLUMNS.items()}
        columns = StationFields(others=run.names("OTHER_FIELDS"), **named)
        how = StationOptions(
            RAIN.units[run.choice("RAIN_UNIT")],
            TEMPERATURE.units[run.choice("TEMP_UNIT")],
            run.choice("DASH"),
            run.ticked("ALLOW_UNUSUAL"),
            run.ticked("NEED_BOTH"),
        )
        table, lonlat = located_stations(run.inputs["STATIONS"], columns, run.feedback)
        lonlat = place_stations(lonlat, districts.centres, table.name, run.feedback)
        readings = read_stations(table, lonlat, columns, how, run.feedback)
        method, power = run.choice("METHOD"), run.number("POWER")
        means = climate_means(
            districts.polygons, readings, method, power, run.feedback.part(0.1, 0.9)
        )
        known = {field.name: field for field in fields.CLIMATE}
        new = tuple(known.get(name, fields.Field(name, name)) for name in readings)
        run.write("OUTPUT", districts, means, new)
