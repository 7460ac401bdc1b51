"""Styles for change over time."""

from __future__ import annotations

import numpy as np
from qgis.core import Qgis, QgsFeatureRequest, QgsVectorLayer

from ..core.i18n import phrase, tr
from .styles import Hatch, Rule, Style, by_rules, sequential

# ColorBrewer's RdBu, from rising to falling, with the two middle colours muted.
_RAMP = ("#b2182b", "#d6604d", "#f4a582", "#f8ebe4", "#e4edf3", "#92c5de", "#4393c3", "#2166ac")
_FORECAST = Hatch(phrase("Forecast"), "forecast", 1, 90)


def change(apc: np.ndarray, name_field: str) -> Style:
    """Percent change a year, in classes that mirror about zero. Pale where its limits include 0."""
    step = float(f"{max(np.nanquantile(np.abs(apc), 0.95) / 2.5, 0.1):.1g}")
    slow, fast = f'abs("apc") <= {step}', f'abs("apc") > {2 * step}'
    brisk = f"NOT {slow} AND NOT {fast}"
    up, down, edges = '"apc_lo" > 0', '"apc_hi" < 0', {"low": step, "high": 2 * step}
    classes = (
        (tr("Rising by over {high:g}%", **edges), f"{up} AND {fast}"),
        (tr("Rising by {low:g} – {high:g}%", **edges), f"{up} AND {brisk}"),
        (tr("Rising by up to {low:g}%", **edges), f"{up} AND {slow}"),
        (tr("Perhaps rising"), f'"apc" > 0 AND NOT {up}'),
        (tr("Perhaps falling"), f'"apc" <= 0 AND NOT {down}'),
        (tr("Falling by up to {low:g}%", **edges), f"{down} AND {slow}"),
        (tr("Falling by {low:g} – {high:g}%", **edges), f"{down} AND {brisk}"),
        (tr("Falling by over {high:g}%", **edges), f"{down} AND {fast}"),
    )
    return by_rules(
        [Rule(*each, colour) for each, colour in zip(classes, _RAMP)], "apc", name_field
    )


def periods(field: str, values: np.ndarray) -> Style:
    """For a polygon by district and period: one set of classes, and the Temporal Controller."""
    colour = sequential(field, values, "code", _FORECAST)

    def apply(layer: QgsVectorLayer) -> None:
        colour(layer)
        _draw_last_known_on_top(layer)
        time = layer.temporalProperties()
        time.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromExpressions)
        time.setStartExpression('make_datetime("period", 1, 1, 0, 0, 0)')
        time.setEndExpression('make_datetime("period" + "years", 1, 1, 0, 0, 0)')
        time.setIsActive(True)

    return apply


def _draw_last_known_on_top(layer: QgsVectorLayer) -> None:
    """While the controller is off every period is drawn, and a forecast must not pass for today."""
    clause = QgsFeatureRequest.OrderByClause
    order = QgsFeatureRequest.OrderBy([clause("forecast", ascending=False), clause("period")])
    layer.renderer().setOrderBy(order)
    layer.renderer().setOrderByEnabled(True)
