"""The figures of an evaluation."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..core.evaluation.results import Evaluation
from ..core.i18n import tr
from ..core.learners.catalogue import BASELINE, MODELS, SCHEME_MEANINGS, SCHEMES
from .charts import Area, Axis, Chart, Dots, Figure, Line, Mark, Note, interval, upright
from .class_breaks import number
from .colours import FAINT, INK, of_model

_LOWEST_R2 = -1  # a model that is wildly wrong would squeeze all the others into one spot


def _label(model: str) -> str:
    return str(MODELS[model].label)


def _model_rows(models: list[str]) -> Axis:
    return Axis.of_rows([_label(model) for model in models])


def _score_charts(e: Evaluation, score: str, titles: Mapping[str, str]) -> Figure:
    """A chart for each scheme, all on one axis."""
    columns = [score, f"{score}_lo", f"{score}_hi"]
    tables = {scheme: e.scores(scheme).loc[e.models, columns] for scheme in titles}
    ceiling, label = (e.ceiling, tr("R²")) if score == "r2" else (np.nan, tr("RMSE"))
    low, high = Axis.over("", *tables.values(), [0, ceiling]).limits
    low = max(low, _LOWEST_R2 - 0.05)
    x, rows, charts = Axis(label, (low, high + 0.16 * (high - low))), _model_rows(e.models), []
    for scheme, table in tables.items():
        drawn = table.clip(lower=_LOWEST_R2)
        marks: list[Mark] = [
            upright(drawn.loc[BASELINE, score], rows),
            upright(ceiling, rows, False),
        ]
        for row, model in enumerate(e.models):
            value = table.loc[model, score]
            marks += interval(row, *drawn.loc[model], of_model(model))
            marks.append(Note(row, f"{value:.2f}" if score == "r2" else number(value)))
        charts.append(Chart(titles[scheme], x, rows, marks))
    notes = [tr("Dots are scores, with their 95% limits. The dashed line is the baseline.")]
    if np.isfinite(ceiling):
        notes.append(tr("The solid line is the highest R² that chance allows."))
    return Figure(charts, 2, " ".join(notes), e.metrics)


def verdict(e: Evaluation) -> Figure:
    """Which model, and where it can be used."""
    titles = {"kfold": tr("Beside districts that have a registry")}
    if "region" in e.schemes:
        titles["region"] = tr("In a region without a registry")
    elif "spatial" in e.schemes:
        titles["spatial"] = tr("In a block of districts without a registry")
    return _score_charts(e, "r2", titles)


def scores(e: Evaluation, score: str = "r2") -> Figure:
    return _score_charts(e, score, {scheme: str(SCHEMES[scheme]) for scheme in e.schemes})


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
    predictions, r2 = _predictions(e, scheme, region), e.scores(scheme, region)["r2"]
    x = Axis.over(tr("Observed"), e.observed[predictions.notna().all(axis=1)], predictions)
    charts = []
    for model in e.models:
        predicted = predictions[model].to_numpy()
        marks: list[Mark] = [
            Dots(e.observed, predicted, of_model(model), districts=True),
            Line(x.limits, x.limits, FAINT, 1, dashed=True),
            *_regression_line(e.observed, predicted),
        ]
        title = tr("{model}, R² {r2:.2f}", model=_label(model), r2=r2.get(model, np.nan))
        charts.append(Chart(title, x, Axis(tr("Predicted"), x.limits), marks))
    lines = tr("The dashed line is perfect prediction; the solid one is the regression.")
    table = _with_districts(e, predictions.add_prefix("pred_"))
    return Figure(charts, 3, f"{SCHEME_MEANINGS[scheme]} {lines}", table)


def residuals(e: Evaluation, model: str, scheme: str, region: str | None) -> Figure:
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


def comparison(e: Evaluation, model: str, scheme: str) -> Figure:
    table = e.gains(scheme, model)
    gains, rows = table[["gain", "low", "high"]], _model_rows(list(table.index))
    marks: list[Mark] = [upright(0, rows)]
    for row, other in enumerate(gains.index):
        marks += interval(row, *gains.loc[other], of_model(other))
    x = Axis.over(tr("How much lower its RMSE is than that of each other model"), gains, [0])
    caption = tr(
        "Both models are scored on the same bootstrap samples. Where the 95% limits cross zero, "
        "the difference could be chance."
    )
    return Figure([Chart(_label(model), x, rows, marks)], 1, caption, table.reset_index())


def importance(e: Evaluation, model: str | None = None) -> Figure:
    """Of one model's predictors, or of the leading ones of each model."""
    charts = []
    for key in [model] if model else e.learners:
        table = e.of_model("importance", key).head(None if model else 12)
        value, sd, seen = table[["importance", "sd", "in_sample"]].to_numpy().T
        rows = Axis.of_rows([e.label(name) for name in table["predictor"]])
        marks = [upright(0, rows), Dots(seen, np.arange(len(seen)) + 0.25, INK, hollow=True)]
        for row, (middle, spread) in enumerate(zip(value, sd)):
            marks += interval(row, middle, middle - spread, middle + spread, of_model(key))
        x = Axis.over(tr("Rise in RMSE when shuffled"), value - sd, value + sd, seen, [0])
        charts.append(Chart(_label(key), x, rows, marks))
    caption = tr(
        "Filled dots: on held-out districts, ± one standard deviation between folds and shuffles. "
        "Open dots: on the rows fitted, as in the study, which rewards overfitting. Predictors "
        "that go together share their importance."
    )
    return Figure(charts, 1 if model else 2, caption, table if model else e.importance)


def effects(e: Evaluation) -> Figure:
    charts, y = [], Axis.over(tr("Predicted"), e.effects["predicted"])
    for name in e.leading_predictors():
        table = e.effects[e.effects["predictor"] == name]
        marks: list[Mark] = [
            Line(curve["value"], curve["predicted"], of_model(model), 3 if model == e.best else 1.2)
            for model, curve in table.groupby("model")
        ]
        charts.append(Chart("", Axis.over(e.label(name), table["value"]), y, marks))
    caption = tr(
        "These curves show association, not cause: a predictor may stand in for something that was "
        "not measured, and districts are not people."
    )
    legend = {_label(model): of_model(model) for model in e.learners}
    return Figure(charts, 3, caption, e.effects, legend)


def learning(e: Evaluation) -> Figure:
    charts = []
    for model, curve in e.curves.groupby("model"):
        steps, fitted, held_back = curve[["step", "fitted", "held_back"]].to_numpy().T
        stop = int(steps[np.nan_to_num(held_back, nan=np.inf).argmin()])
        y = Axis.over(tr("RMSE, standardised"), fitted, held_back)
        marks: list[Mark] = [
            Line(steps, fitted, of_model(model), dashed=True),
            Line(steps, held_back, of_model(model), 2),
            upright(stop, y, dashed=False),
        ]
        title = tr("{model}: stopped at step {step}", model=_label(model), step=stop)
        charts.append(Chart(title, Axis.over(tr("Epoch or round"), steps), y, marks))
    caption = tr("Dashed: on the rows fitted. Solid: on the rows held back.")
    none = tr("Only the neural network and XGBoost learn in steps, and neither was run.")
    return Figure(charts, 2, caption if charts else none, e.curves)
