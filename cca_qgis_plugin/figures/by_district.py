"""Predictions against what was observed: by district or, from a model file alone, by group."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..core.evaluation.results import Evaluation
from ..core.i18n import tr
from ..core.learners.catalogue import MODELS, SCHEME_MEANINGS
from .charts import Area, Axis, Chart, Dots, Figure, Line, Mark, interval, upright
from .class_breaks import number
from .colours import FAINT, of_model


def _title(e: Evaluation, model: str, scheme: str, region: str | None) -> str:
    r2 = e.scores(scheme, region)["r2"].get(model, np.nan)
    return tr("{model}, R² {r2:.2f}", model=MODELS[model].label, r2=r2)


def by_group(e: Evaluation, models: list[str], scheme: str = "kfold") -> Figure:
    """For a model file or a report, which show no single district."""
    groups = e.groups[(e.groups["scheme"] == scheme) & e.groups["model"].isin(models)]
    groups = groups.assign(low=groups.observed - groups.sd, high=groups.observed + groups.sd)
    x = Axis.over(tr("Observed"), groups[["predicted", "low", "high"]])
    charts = []
    for model, rows in groups.groupby("model", sort=False):
        marks: list[Mark] = [Line(x.limits, x.limits, FAINT, 1, dashed=True)]
        for row in rows.itertuples():
            marks += interval(row.predicted, row.observed, row.low, row.high, of_model(model))
        y = Axis(tr("Predicted"), x.limits)
        charts.append(Chart(_title(e, model, scheme, None), x, y, marks))
    caption = tr(
        "Each dot is a group of at least ten districts with like "
        "predictions, from all regions: their mean, ± one standard deviation. The dashed line is "
        "perfect prediction."
    )
    if not charts:
        caption = tr("Only groups of at least ten districts are shown, and there is none.")
    return Figure(charts, 3, f"{SCHEME_MEANINGS[scheme]} {caption}", groups)


def _predictions(e: Evaluation, scheme: str, region: str | None) -> pd.DataFrame:
    """A column for each model; NaN for a district outside the scheme or region."""
    table = e.predictions[scheme]
    return table if region is None else table.where(e.districts["region"] == region)


def _with_districts(e: Evaluation, values: pd.DataFrame) -> pd.DataFrame:
    return e.districts[["name", "region", "observed"]].join(values.dropna(), how="inner")


def _regression_line(x: np.ndarray, y: np.ndarray) -> list[Mark]:
    known = np.isfinite(x) & np.isfinite(y)
    if len(np.unique(x[known])) < 2:
        return []
    ends = np.array([x[known].min(), x[known].max()])
    return [Line(ends, np.polynomial.Polynomial.fit(x[known], y[known], 1)(ends))]


def scatter(e: Evaluation, scheme: str = "kfold", region: str | None = None) -> Figure:
    if scheme not in e.predictions:
        return by_group(e, e.models, scheme)
    predictions = _predictions(e, scheme, region)
    x = Axis.over(tr("Observed"), e.observed[predictions.notna().all(axis=1)], predictions)
    charts = []
    for model in e.models:
        predicted = predictions[model].to_numpy()
        marks: list[Mark] = [
            Dots(e.observed, predicted, of_model(model), districts=True),
            Line(x.limits, x.limits, FAINT, 1, dashed=True),
            *_regression_line(e.observed, predicted),
        ]
        title = _title(e, model, scheme, region)
        charts.append(Chart(title, x, Axis(tr("Predicted"), x.limits), marks))
    lines = tr("The dashed line is perfect prediction; the solid one is the regression.")
    table = _with_districts(e, predictions.add_prefix("pred_"))
    return Figure(charts, 3, f"{SCHEME_MEANINGS[scheme]} {lines}", table)


def residuals(e: Evaluation, model: str, scheme: str, region: str | None = None) -> Figure:
    if scheme not in e.predictions:
        return by_group(e, [model], scheme)
    predicted, colour = _predictions(e, scheme, region)[model].to_numpy(), of_model(model)
    errors = e.observed - predicted
    x, y = Axis.over(tr("Predicted"), predicted), Axis.over(tr("Observed minus predicted"), errors)
    dots = Dots(predicted, errors, colour, districts=True)
    counts, edges = np.histogram(errors[np.isfinite(errors)], 30)
    heights = Axis.over(tr("Districts"), counts, [0])
    bars = Area(np.repeat(edges, 2), [0, *np.repeat(counts, 2), 0], colour)
    charts = [
        Chart(tr("Residuals against fitted"), x, y, [dots, Line(x.limits, [0, 0], FAINT, 1, True)]),
        Chart(tr("Histogram"), y, heights, [bars, upright(0, heights)]),
    ]
    notes = [
        tr(
            "Moran's I of the k-fold residuals is {i} (p = {p:.2g}).",
            i=number(moran.moran_i),
            p=moran.p_value,
        )
        for moran in e.of_model("autocorrelation", model).dropna().itertuples()
    ]
    table = _with_districts(e, pd.DataFrame({f"pred_{model}": predicted, "residual": errors}))
    return Figure(charts, 2, " ".join([str(SCHEME_MEANINGS[scheme]), *notes]), table)
