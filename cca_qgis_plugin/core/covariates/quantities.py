"""Rain and temperature: their units, and what values are believable. Light enough for start-up."""

from __future__ import annotations

from typing import NamedTuple

from ..i18n import Phrase, phrase


class Unit(NamedTuple):
    label: Phrase | str
    factor: float = 1
    zero: float = 0  # what is 0 in the first unit


class Quantity(NamedTuple):
    name: str  # of the new field
    units: tuple[Unit, ...]
    possible: tuple[float, float]  # for any one value
    usual: tuple[float, float]  # for the median of the stations' annual values
    near_zero: float  # where no station comes this near, 0 means missing


RAIN = Quantity(
    "rain_mm",
    (Unit(phrase("mm")), Unit(phrase("tenths of mm"), 0.1), Unit(phrase("inches"), 25.4)),
    possible=(0, 30_000),
    usual=(250, 5000),
    near_zero=100,
)
TEMPERATURE = Quantity(
    "temp_c",
    (
        Unit("°C"),
        Unit(phrase("tenths of °C"), 0.1),
        Unit("°F", 5 / 9, 32),
        Unit(phrase("kelvin"), 1, 273.15),
    ),
    possible=(-70, 50),
    usual=(-20, 33),
    near_zero=8,
)
