"""The fields that the algorithms write, with their aliases. Light enough for start-up."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from qgis.core import QgsField, QgsFields
from qgis.PyQt.QtCore import QMetaType

from ..core.i18n import tr
from ..core.models.catalogue import MODELS, short_key

_WHOLE = {
    "cases",
    "cases_m",
    "cases_f",
    "unstable",
    "applicable",
    "fold",
    "row",
    "n",
    "rank",
    "districts",
}
_TEXT = {"rate_note", "split", "cluster", "reason", "region", "model", "scheme", "predictor"}


def _with_limits(name: str, alias: str) -> dict[str, str]:
    return {
        name: alias,
        f"{name}_lo": tr("{alias}, lower 95% limit", alias=alias),
        f"{name}_hi": tr("{alias}, upper 95% limit", alias=alias),
    }


def zonal_fields(prefix: str) -> dict[str, str]:
    name, unit = (tr("Elevation"), " (m)") if prefix == "elev" else (prefix, "")
    return {
        f"{prefix}_mean": tr("{name}, mean", name=name) + unit,
        f"{prefix}_sd": tr("{name}, standard deviation", name=name) + unit,
        f"{prefix}_min": tr("{name}, minimum", name=name) + unit,
        f"{prefix}_max": tr("{name}, maximum", name=name) + unit,
        f"{prefix}_cover": tr("{name}, share of the district with data (0-1)", name=name),
    }


WATER = {
    "water_km": tr("Distance to water, mean (km)"),
    "water_ctr": tr("Distance to water from the centroid (km)"),
}
CLIMATE = {"rain_mm": tr("Annual rain (mm)"), "temp_c": tr("Mean temperature (°C)")}
RATES = {
    "cases": tr("Cases"),
    "pyears": tr("Person-years"),
    "crude": tr("Crude rate (per 100,000)"),
    **_with_limits("asr", tr("ASR (per 100,000)")),
    "asr_se": tr("ASR (per 100,000), standard error"),
    "cases_m": tr("Male cases"),
    **_with_limits("asr_m", tr("Male ASR (per 100,000)")),
    "cases_f": tr("Female cases"),
    **_with_limits("asr_f", tr("Female ASR (per 100,000)")),
    "asr_3564": tr("ASR at ages 35-64 (per 100,000)"),
    "cum_risk": tr("Cumulative risk at ages 0-74 (%)"),
    "expected": tr("Expected cases"),
    **_with_limits("sir", tr("Standardised incidence ratio")),
    "area_km2": tr("Area (km²)"),
    "pop_dens": tr("Population density (per km²)"),
    "unstable": tr("Under 16 cases (1 = yes)"),
    "rate_note": tr("Why a rate is NULL"),
}
SMOOTHED = {
    **_with_limits("rr", tr("Relative risk")),
    "p_exceed": tr("Probability that the relative risk is over 1"),
    "rr_eb": tr("Relative risk, empirical Bayes"),
    **_with_limits("asr_sm", tr("Smoothed ASR (per 100,000)")),
}
HOT_SPOTS = {
    "local_i": tr("Local Moran's I"),
    "p_value": tr("Two-sided p-value"),
    "q_value": tr("p-value adjusted for the false discovery rate"),
    "cluster": tr("Cluster"),
}
_PREDICTED = _with_limits("pred", tr("Predicted"))
PREDICTIONS = {
    "split": tr("Side of the train and test split"),
    "fold": tr("Fold in which it was held out"),
    "observed": tr("Observed"),
    **{f"pred_{short_key(k)}": tr("Predicted: {model}", model=m.label) for k, m in MODELS.items()},
    **_PREDICTED,
}
RESIDUALS = {
    "observed": PREDICTIONS["observed"],
    "pred": PREDICTIONS["pred"],
    **{f"res_{short_key(k)}": tr("Residual: {model}", model=m.label) for k, m in MODELS.items()},
    "res": tr("Observed minus predicted"),
    "res_z": tr("Residual in standard deviations"),
}
APPLIED = {**_PREDICTED, "applicable": tr("Resembles the training data (1 = yes)")}
METRICS = {
    "model": tr("Model"),
    "scheme": tr("Validation scheme"),
    "region": tr("Region (NULL for all)"),
    "n": tr("Districts"),
    **_with_limits("rmse", tr("RMSE")),
    "mae": tr("Mean absolute error"),
    **_with_limits("r2", tr("R²")),
}
IMPORTANCE = {
    "model": METRICS["model"],
    "predictor": tr("Predictor"),
    "importance": tr("Rise in held-out RMSE when shuffled"),
    "sd": tr("Its standard deviation between folds and shuffles"),
    "rank": tr("Rank"),
    "in_sample": tr("Rise in RMSE on the rows fitted"),
}
EXCLUDED = {"row": tr("Row of the case table"), "reason": tr("Why it does not count")}
SUMMARY = {"region": METRICS["region"], "districts": METRICS["n"], **RATES}


def in_unit_of(target: str, aliases: Mapping[str, str]) -> dict[str, str]:
    """Aliases of observed, predicted and residual fields, with the target that gives their unit."""
    unitless = ("split", "fold", "res_z", "applicable")
    return {
        name: alias if name in unitless else f"{alias} – {target}"
        for name, alias in aliases.items()
    }


def make_field(name: str, alias: str, text: bool = False) -> QgsField:
    """A field that is its own alias is the user's, whatever ours of that name may hold."""
    kinds, ours = QMetaType.Type, alias != name
    kind = kinds.Int if ours and name in _WHOLE else kinds.Double
    if text or (ours and name in _TEXT):
        kind = kinds.QString
    field = QgsField(name, kind)
    field.setAlias(alias)
    return field


def extend(
    fields: QgsFields, new: Iterable[QgsField], stale: Iterable[str] = ()
) -> tuple[QgsFields, list[int]]:
    """`fields` less the replaced and `stale`, then the new ones; and the places of those kept."""
    new = list(new)
    replaced = {name.lower() for name in (*stale, *(field.name() for field in new))}
    kept = [place for place, name in enumerate(fields.names()) if name.lower() not in replaced]
    extended = QgsFields()
    for field in [*map(fields.at, kept), *new]:
        extended.append(field)
    return extended, kept
