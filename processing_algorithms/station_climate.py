"""cca:stationclimate"""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..cca_qgis_plugin.core import fields
from ..cca_qgis_plugin.core.errors import InputError
from ..cca_qgis_plugin.core.i18n import phrase, tr
from . import parameters as p
from .base import Algorithm

if TYPE_CHECKING:
    import numpy as np

    from ..cca_qgis_plugin.core.tables.table import Table
    from .run import Run


class StationClimate(Algorithm):
    ID, GROUP = "stationclimate", "covariates"
    TITLE = phrase("Station climate by district")
    HELP = phrase(
        "Interpolates weather stations and averages the surface over each district.\n\n"
        "Stations are points, or a table with longitude and latitude in degrees. All of them "
        "count, inside the districts or not, and a missing value drops a station for that variable "
        "alone. The log gives each method's leave-one-out error.\n\n"
        "With a station and a date field, the rows are a daily or monthly series. It is reduced to "
        "mean annual rain and mean temperature through each calendar month's average, so that gaps "
        "do not bias them."
    )
    FIELDS = {"OUTPUT": fields.CLIMATE}

    def definitions(self) -> list[p.Definition]:
        methods = [tr("Inverse distance"), tr("Nearest station"), tr("Ordinary kriging")]
        return [
            p.districts(),
            p.table("STATIONS", tr("Weather stations")),
            p.field("X_FIELD", tr("Longitude field, if the stations are a table"), "STATIONS"),
            p.field("Y_FIELD", tr("Latitude field, if the stations are a table"), "STATIONS"),
            p.field("RAIN_FIELD", tr("Rain field (mm)"), "STATIONS", suggest="rain_mm"),
            p.field("TEMP_FIELD", tr("Temperature field (°C)"), "STATIONS", suggest="temp_c"),
            p.choice("METHOD", tr("Interpolation"), methods),
            *p.advanced(
                p.field("OTHER_FIELDS", tr("Other fields to interpolate"), "STATIONS", many=True),
                p.field("STATION_FIELD", tr("Series: station field"), "STATIONS"),
                p.field("DATE_FIELD", tr("Series: date field"), "STATIONS"),
                p.number("POWER", tr("Power of inverse distance"), 2.0, 0.1, 10),
                p.encoding(),
            ),
            p.polygons_out(tr("Districts with climate")),
        ]

    def execute(self, run: Run) -> None:
        from ..cca_qgis_plugin.core.covariates.climate import climate_means, place_stations
        from ..cca_qgis_plugin.core.covariates.series import Series
        from ..cca_qgis_plugin.core.covariates.stations import read_variable

        districts, variables = run.districts(), _variables(run)
        dated = _pair(run, "STATION_FIELD", "DATE_FIELD")
        table, lonlat = _stations(run, [*variables.values(), *dated])
        lonlat = place_stations(lonlat, districts.centres, table.name, run.feedback)
        series = Series.read(table, *dated) if dated else None
        readings = {
            name: read_variable(table, lonlat, field, name, series, run.feedback)
            for name, field in variables.items()
        }
        method, power = run.choice("METHOD"), run.number("POWER")
        means = climate_means(
            districts.polygons, readings, method, power, run.feedback.part(0.1, 0.9)
        )
        known = {field.name: field for field in fields.CLIMATE}
        new = tuple(known.get(name, fields.Field(name, name)) for name in variables)
        run.write("OUTPUT", districts, means, new)


def _variables(run: Run) -> dict[str, str]:
    """The station field behind each new field."""
    named = {fields.RAIN: run.text("RAIN_FIELD"), fields.TEMPERATURE: run.text("TEMP_FIELD")}
    variables = {new.name: field for new, field in named.items() if field}
    variables |= {name: name for name in run.names("OTHER_FIELDS") if name.lower() not in variables}
    if not variables:
        raise InputError(tr("Choose a rain, temperature or other field to interpolate."))
    return variables


def _pair(run: Run, first: str, second: str) -> list[str]:
    names = [name for name in (run.text(first), run.text(second)) if name]
    if len(names) == 1:
        raise InputError(
            tr("Choose both {first} and {second}, or neither.", first=first, second=second)
        )
    return names


def _stations(run: Run, names: list[str]) -> tuple[Table, np.ndarray]:
    import numpy as np

    from ..cca_qgis_plugin.core.tables.numbers import read_numbers

    stations, axes = run.inputs["STATIONS"], _pair(run, "X_FIELD", "Y_FIELD")
    if axes:
        table = stations.read([*names, *axes], run.feedback)
        return table, np.column_stack([read_numbers(table, axis) for axis in axes])
    if not stations.has_points:
        raise InputError(
            tr(
                "'{table}' is not a point layer. Choose its longitude and latitude fields "
                "(X_FIELD, Y_FIELD).",
                table=stations.name,
            )
        )
    # place_stations checks the degrees, after it has undone swaps and missing-value codes.
    return stations.read_points(names, run.feedback, check_degrees=False)
