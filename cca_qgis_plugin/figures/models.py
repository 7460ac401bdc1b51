"""The figures of an evaluation."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..core.evaluation.carry_over import better_elsewhere, carries_over, is_tested, r2_by_region
from ..core.evaluation.results import Evaluation
from ..core.i18n import phrase, tr
from ..core.learners.catalogue import BASELINE, MODELS, SCHEMES
from .charts import Axis, Chart, Dots, Figure, Line, Mark, Note, interval, upright
from .class_breaks import number
from .colours import INK, of_model

_LOWEST_R2 = -1  # a model that is wildly wrong would squeeze all the others into one spot
_OFF_SCALE = phrase("Scores under {lowest} are drawn at {lowest}.", lowest=_LOWEST_R2)
_MOST_REGIONS = 20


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
            middle, lower, upper = drawn.loc[model]
            marks += interval(row, middle, lower, upper, of_model(model))
            marks.append(Note(row, f"{value:.2f}" if score == "r2" else number(value)))
        charts.append(Chart(titles[scheme], x, rows, marks))
    notes = [tr("Dots are scores, with their 95% limits. The dashed line is the baseline.")]
    if np.isfinite(ceiling):
        notes.append(tr("The solid line is the highest R² that chance allows."))
    if any((table[score] < _LOWEST_R2).any() for table in tables.values()):
        notes.append(str(_OFF_SCALE))
    return Figure(charts, min(len(charts), 2), " ".join(notes), e.metrics)


def verdict(e: Evaluation) -> Figure:
    """Which model, and where it can be used. Each chart's title gives the answer."""

    def use(model: str, is_good: bool) -> str:
        return _label(model) if is_good else tr("no model is advised")

    beats_baseline = e.gains("kfold", e.best).low[BASELINE] > 0
    titles = {"kfold": tr("Where there is a registry: {model}", model=use(e.best, beats_baseline))}
    if is_tested(e):
        model = better_elsewhere(e) or e.best
        titles["region"] = tr("In a new region: {model}", model=use(model, carries_over(e, model)))
    elif "spatial" in e.schemes:
        titles["spatial"] = tr("In a block of districts without a registry")
    return _score_charts(e, "r2", titles)


def scores(e: Evaluation, score: str = "r2", scheme: str | None = None) -> Figure:
    """Under one scheme, or under each."""
    shown = [scheme] if scheme else e.schemes
    return _score_charts(e, score, {each: str(SCHEMES[each]) for each in shown})


def carry_over(e: Evaluation, model: str | None = None) -> Figure:
    """R² within each region left out: of one model, or of those that the verdict names."""
    if "region" not in e.schemes:
        caption = tr("No region was left out. That needs a region field with several regions.")
        return Figure([], 1, caption, e.metrics[:0])
    keys = [model] if model else list(dict.fromkeys([e.best, better_elsewhere(e) or e.best]))
    regions = list(r2_by_region(e, keys[-1]).sort_values(ascending=False).index)
    notes = [
        tr(
            "Dots are R² within a region that the model had not seen, with 95% limits. Left of "
            "the dashed line, it does worse than the region's own mean would."
        )
    ]
    if len(regions) > _MOST_REGIONS:
        regions = regions[: _MOST_REGIONS // 2] + regions[-_MOST_REGIONS // 2 :]
        notes.append(tr("Only the best and the worst {count} are drawn.", count=_MOST_REGIONS // 2))
    table = e.metrics[(e.metrics["scheme"] == "region") & e.metrics["model"].isin(keys)]
    named = table.assign(region=table["region"].fillna(tr("All regions together")))
    rows = Axis.of_rows([tr("All regions together"), *regions])
    x, charts = Axis(tr("R²"), (_LOWEST_R2 - 0.05, 1.3)), []
    for key in keys:
        scores = named[named["model"] == key].set_index("region").reindex(rows.names)
        marks: list[Mark] = [upright(0, rows)]
        for row, values in enumerate(scores[["r2", "r2_lo", "r2_hi"]].to_numpy()):
            middle, low, high = values.clip(_LOWEST_R2)
            marks += interval(row, middle, low, high, of_model(key))
            marks.append(
                Note(row, f"{values[0]:.2f}" if values[0] > _LOWEST_R2 else f"{values[0]:.1f}")
            )
        charts.append(Chart(_label(key), x, rows, marks))
    return Figure(charts, len(keys), " ".join([*notes, str(_OFF_SCALE)]), table)


def comparison(e: Evaluation, model: str, scheme: str) -> Figure:
    table = e.gains(scheme, model)
    gains, rows = table[["gain", "low", "high"]], _model_rows(list(table.index))
    marks: list[Mark] = [upright(0, rows)]
    for row, (other, gain, low, high) in enumerate(gains.itertuples()):
        marks += interval(row, gain, low, high, of_model(other))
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
        marks: list[Mark] = [
            upright(0, rows),
            Dots(seen, np.arange(len(seen)) + 0.25, INK, hollow=True),
        ]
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
