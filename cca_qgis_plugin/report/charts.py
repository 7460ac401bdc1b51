"""The report's figures, each a list of small charts."""

from __future__ import annotations

import numpy as np
from markupsafe import Markup

from ..core.classes import CATEGORIES
from ..core.figures import (
    CURVES,
    district_colours,
    model_colours,
    padded_range,
    regression_line,
    stopping_point,
)
from ..core.i18n import tr
from ..core.models.catalogue import BASELINE, MODELS, SCHEMES
from ..core.models.evaluation import Evaluation
from .svg import Chart


def scores(evaluation: Evaluation) -> list[Markup]:
    charts, colours = [], model_colours()
    for scheme in evaluation.schemes[1:]:
        table = evaluation.scores(scheme).loc[evaluation.models, ["r2", "r2_lo", "r2_hi"]]
        limits = padded_range(np.append(table.to_numpy(), [0, evaluation.ceiling]))
        chart = Chart.of_rows(
            SCHEMES[scheme], limits, [MODELS[model].label for model in table.index]
        )
        chart.x_axis(tr("R²"))
        chart.upright(table.loc[BASELINE, "r2"])
        chart.upright(evaluation.ceiling, dashed=False)
        for row, (model, values) in enumerate(table.iterrows()):
            chart.interval(row, values["r2"], values["r2_lo"], values["r2_hi"], colours[model])
        charts.append(chart.svg())
    return charts


def scatter(evaluation: Evaluation) -> list[Markup]:
    observed, predictions = evaluation.observed, evaluation.predictions["kfold"]
    limits, colours = padded_range(np.append(observed, predictions)), district_colours(evaluation)
    charts = []
    for model, r2 in evaluation.scores("kfold")["r2"].items():
        predicted = predictions[model].to_numpy()
        chart = Chart(f"{MODELS[model].label}, {tr('R²')} {r2:.2f}", limits, limits)
        chart.x_axis(tr("Observed"))
        chart.y_axis(tr("Predicted"))
        for colour in np.unique(colours):
            chart.dots(
                observed[colours == colour],
                predicted[colours == colour],
                colour,
                4 if len(observed) < 2000 else 2,
                0.7,
            )
        chart.line(limits, limits, "#666", 1, dashed=True)
        chart.line(*regression_line(observed, predicted))
        charts.append(chart.svg())
    return charts


def importance(evaluation: Evaluation) -> list[Markup]:
    charts = []
    for model in evaluation.learners:
        table = evaluation.of_model("importance", model).head(12)
        value, sd, seen = table[["importance", "sd", "in_sample"]].to_numpy().T
        limits = padded_range(np.concatenate([value - sd, value + sd, seen, [0]]))
        chart = Chart.of_rows(
            MODELS[model].label, limits, [evaluation.label(name) for name in table["predictor"]]
        )
        chart.x_axis(tr("Rise in RMSE when shuffled"))
        chart.upright(0)
        for colour, size in (("#555", 7), ("#fff", 4.5)):
            chart.dots(seen, np.arange(len(seen)) + 0.25, colour, size)
        for row, (middle, spread) in enumerate(zip(value, sd)):
            chart.interval(row, middle, middle - spread, middle + spread, model_colours()[model])
        charts.append(chart.svg())
    return charts


def effects(evaluation: Evaluation) -> list[Markup]:
    charts, heights = [], padded_range(evaluation.effects["predicted"].to_numpy())
    for name in evaluation.leading_predictors():
        table = evaluation.effects[evaluation.effects["predictor"] == name]
        chart = Chart("", padded_range(table["value"].to_numpy()), heights, height=200)
        chart.x_axis(evaluation.label(name))
        chart.y_axis(tr("Predicted"))
        for model, curve in table.groupby("model"):
            chart.line(
                curve["value"],
                curve["predicted"],
                model_colours()[model],
                3 if model == evaluation.best else 1.2,
            )
        charts.append(chart.svg())
    return charts


def learning(evaluation: Evaluation) -> list[Markup]:
    charts = []
    for model, curve in evaluation.curves.groupby("model"):
        stop = stopping_point(curve)
        title = tr("{model}: stopped at step {step}", model=MODELS[model].label, step=stop)
        chart = Chart(
            title,
            padded_range(curve["step"]),
            padded_range(curve[list(CURVES)]),
            width=430,
            height=200,
        )
        chart.x_axis(tr("Epoch or round"))
        chart.y_axis(tr("RMSE, standardised"))
        for column, colour in zip(CURVES, CATEGORIES):
            chart.line(curve["step"], curve[column], colour)
        chart.upright(stop)
        charts.append(chart.svg())
    return charts
