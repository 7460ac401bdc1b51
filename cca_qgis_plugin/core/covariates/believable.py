"""Whether the stations' rain and temperature can be true."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.table import Table
from .fills import looks_like_code
from .quantities import RAIN, Quantity

# Between one station and the next in order of value.
_WIDEST_RAIN_RATIO, _WIDEST_RATIO_TO_CODE, _WIDEST_TEMPERATURE_GAP = 4, 1.25, 15


def refuse_impossible(values: np.ndarray, quantity: Quantity, table: Table, field: str) -> None:
    impossible = (values < quantity.possible[0]) | (values > quantity.possible[1])
    if impossible.any():
        problem = tr(
            "It is not possible in this unit. Choose the column's unit ({units}), or leave the "
            "cell empty if the value is missing.",
            units=_units(quantity),
        )
        error = table.column(field).row_error(impossible, problem)
        raise InputError(str(error), about=[quantity.name])


def without_false_zeros(
    values: np.ndarray, quantity: Quantity, field: str, feedback: Feedback
) -> np.ndarray:
    """Exactly 0 stands for a missing value where no other value comes near it."""
    zero, others = values == 0, values[np.abs(values) > 0]
    if not zero.any() or not len(others) or np.quantile(others, 0.005) < quantity.near_zero:
        return values
    feedback.info(
        tr(
            "'{field}': {count} values of 0 are far from all others, and are taken as missing.",
            field=field,
            count=zero.sum(),
        )
    )
    return np.where(zero, np.nan, values)


def refuse_unusual(places: pd.Series, quantity: Quantity, table: str, field: str) -> None:
    """Stop at annual values that suggest another unit, monthly rain or an unknown code."""
    facts = {"table": table, "field": field, "unit": quantity.units[0].label}
    ordered = places.sort_values()
    values = ordered.to_numpy()
    if quantity is RAIN:
        gaps = values[1:] > _WIDEST_RAIN_RATIO * np.maximum(values[:-1], RAIN.near_zero / 2)
    else:
        gaps = np.diff(values) > _WIDEST_TEMPERATURE_GAP
    if len(values) and looks_like_code(values[-1]):  # too near the others to be surely missing
        gaps |= (values[1:] == values[-1]) & (values[1:] > _WIDEST_RATIO_TO_CODE * values[:-1])
    if gaps.any():
        # The stations at fault may be the many, so blame those outside the usual range first.
        low, high = ordered.iloc[: gaps.argmax() + 1], ordered.iloc[gaps.argmax() + 1 :]
        odd, rest = sorted((low, high), key=lambda s: (_is_usual(s, quantity), len(s)))
        message = tr(
            "'{table}', column '{field}': {count} stations are far from the others, such as "
            "{value:g} {unit} at {place}, where the others have about {rest:g}. Correct them or "
            "empty their cells, or allow unusual values if they are true.",
            count=len(odd),
            value=odd.iloc[0],
            place="{:g}, {:g}".format(*odd.index[0]),
            rest=round(rest.median()),
            **facts,
        )
        raise InputError(message, about=["allow_unusual"])
    if not _is_usual(places, quantity):
        message = tr(
            "'{table}', column '{field}': the typical station's value for a year is {value:g} "
            "{unit}. Choose the column's unit ({units}), or a column that is for the whole year, "
            "or allow unusual values if this is true.",
            value=round(places.median(), 1),
            units=_units(quantity),
            **facts,
        )
        raise InputError(message, about=[quantity.name, "allow_unusual"])


def _is_usual(places: pd.Series, quantity: Quantity) -> bool:
    return bool(quantity.usual[0] <= places.median() <= quantity.usual[1])


def _units(quantity: Quantity) -> str:
    return ", ".join(str(unit.label) for unit in quantity.units)
