"""The pages about whole models: the verdict, importance, effects and learning curves."""

from __future__ import annotations

import html

import numpy as np
import pandas as pd

from ..core.classes import CATEGORIES, number
from ..core.figures import (
    CURVES,
    IMPORTANCE_MEANING,
    model_colours,
    model_legend,
    padded_range,
    stopping_point,
)
from ..core.i18n import tr
from ..core.models.catalogue import BASELINE, MODELS, SCHEME_MEANINGS, SCHEMES
from ..core.models.evaluation import Evaluation
from ..core.models.verdict import NOT_CAUSE, findings
from .map_link import MapLink
from .page import Page
from .plots import add_interval, dashed, ink, legend, name_rows, pg, rich_label, stroke

_MARKS = {True: ("✔", "#009e73"), False: ("✘", "#d55e00"), None: ("●", "#888888")}


class VerdictPage(Page):
    TITLE = tr("Verdict")

    def __init__(self, evaluation: Evaluation, link: MapLink) -> None:
        super().__init__(evaluation, link)
        lines = [
            f"<tr><td style='color:{_MARKS[f.good][1]}'>{_MARKS[f.good][0]}&nbsp;</td>"
            f"<td><b>{html.escape(f.headline)}</b> {html.escape(f.detail)}</td></tr>"
            for f in findings(evaluation)
        ]
        self.top.addWidget(rich_label(f"<table cellspacing='2'>{''.join(lines)}</table>"))
        notes = [tr("Dots are scores, with their 95% limits. The dashed line is the baseline.")]
        if np.isfinite(evaluation.ceiling):
            notes.append(tr("The solid line is the highest R² that chance allows."))
        self.caption.setText(html.escape(" ".join(notes + evaluation.left_out[:3])))

    def draw(self) -> None:
        schemes = self.evaluation.schemes
        for row, (score, label) in enumerate((("r2", tr("R²")), ("rmse", tr("RMSE")))):
            for column, scheme in enumerate(schemes):
                plot = self.canvas.add_plot(
                    row * len(schemes) + column, len(schemes), f"{label}: {SCHEMES[scheme]}", "", ""
                )
                plot.setToolTip(html.escape(SCHEME_MEANINGS[scheme]))
                self._draw_scores(plot, scheme, score)
                plot.showAxis("left", column == 0)

    def _draw_scores(self, plot: pg.PlotItem, scheme: str, score: str) -> None:
        models, colours = self.evaluation.models, model_colours()
        scores = self.evaluation.scores(scheme).loc[models, [score, f"{score}_lo", f"{score}_hi"]]
        name_rows(plot, [MODELS[model].label for model in models])
        marks = [scores.loc[BASELINE, score]]
        plot.addLine(x=marks[0], pen=dashed())
        if score == "r2" and np.isfinite(self.evaluation.ceiling):
            marks.append(self.evaluation.ceiling)
            plot.addLine(x=marks[1], pen=stroke(ink(110)))
        low, high = padded_range(np.append(scores.to_numpy(), marks))
        edge = high + 0.45 * (high - low)
        plot.setXRange(low, edge, padding=0)
        for row, (model, values) in enumerate(scores.iterrows()):
            add_interval(plot, row, values.tolist(), colours[model])
            text = pg.TextItem(
                f"{values[score]:.2f}" if score == "r2" else number(values[score]),
                ink(),
                anchor=(1, 0.5),
            )
            text.setPos(edge, row)
            plot.addItem(text)

    def table(self) -> pd.DataFrame:
        return self.evaluation.metrics


class ComparisonPage(Page):
    TITLE = tr("Comparison")

    def __init__(self, evaluation: Evaluation, link: MapLink) -> None:
        super().__init__(evaluation, link)
        self.model = self.add_model_choice(evaluation.learners)
        self.scheme = self.add_scheme_choice()
        self.top.addStretch()
        self.caption.setText(
            html.escape(
                tr(
                    "Both models are scored on the same bootstrap samples. Where the 95% limits "
                    "cross zero, the difference could be chance."
                )
            )
        )

    def draw(self) -> None:
        gains, colours = self.table().set_index("other"), model_colours()
        label = tr("How much lower its RMSE is than that of each other model")
        plot = self.canvas.add_plot(0, 1, self.model.currentText(), label, "")
        name_rows(plot, [MODELS[other].label for other in gains.index])
        plot.addLine(x=0, pen=dashed())
        plot.setXRange(*padded_range(np.append(gains[["gain", "low", "high"]].to_numpy(), 0)))
        for row, (other, gain) in enumerate(gains[["gain", "low", "high"]].iterrows()):
            add_interval(plot, row, gain.tolist(), colours[other])

    def table(self) -> pd.DataFrame:
        return self.evaluation.gains(
            self.scheme.currentData(), self.model.currentData()
        ).reset_index()


class ImportancePage(Page):
    TITLE = tr("Importance")

    def __init__(self, evaluation: Evaluation, link: MapLink) -> None:
        super().__init__(evaluation, link)
        self.model = self.add_model_choice(evaluation.learners)
        self.top.addStretch()
        self.caption.setText(html.escape(IMPORTANCE_MEANING))

    def draw(self) -> None:
        table = self.table()
        plot = self.canvas.add_plot(
            0, 1, self.model.currentText(), tr("Rise in RMSE when shuffled"), ""
        )
        name_rows(plot, [self.evaluation.label(name) for name in table["predictor"]])
        plot.addLine(x=0, pen=dashed())
        colour = model_colours()[self.model.currentData()]
        for row, (value, sd) in enumerate(zip(table["importance"], table["sd"])):
            add_interval(plot, row, (value, value - sd, value + sd), colour)
        plot.plot(
            table["in_sample"].to_numpy(),
            np.arange(len(table)) + 0.2,
            pen=None,
            symbol="o",
            symbolSize=8,
            symbolBrush=None,
            symbolPen=ink(170),
        )

    def table(self) -> pd.DataFrame:
        return self.evaluation.of_model("importance", self.model.currentData())


class EffectsPage(Page):
    TITLE = tr("Effects")

    def draw(self) -> None:
        evaluation, colours = self.evaluation, model_colours()
        shown = evaluation.leading_predictors()
        for place, name in enumerate(shown):
            plot = self.canvas.add_plot(
                place, 3 if len(shown) < 10 else 4, "", evaluation.label(name), tr("Predicted")
            )
            plot.setYRange(*padded_range(evaluation.effects["predicted"].to_numpy()), padding=0)
            for model, curve in evaluation.effects[evaluation.effects["predictor"] == name].groupby(
                "model"
            ):
                pen = stroke(colours[model], width=3 if model == evaluation.best else 1.5)
                plot.plot(
                    curve["value"].to_numpy(),
                    curve["predicted"].to_numpy(),
                    pen=pen,
                    antialias=True,
                )
        self.caption.setText(f"{legend(model_legend(evaluation))}<br>{html.escape(NOT_CAUSE)}")

    def table(self) -> pd.DataFrame:
        return self.evaluation.effects


class LearningPage(Page):
    TITLE = tr("Learning curves")

    def draw(self) -> None:
        if self.evaluation.curves.empty:
            self.caption.setText(
                html.escape(
                    tr("Only the neural network and XGBoost learn in steps, and neither was run.")
                )
            )
            return
        for place, (model, curve) in enumerate(self.evaluation.curves.groupby("model")):
            stop = stopping_point(curve)
            title = tr("{model}: stopped at step {step}", model=MODELS[model].label, step=stop)
            plot = self.canvas.add_plot(
                place, 2, title, tr("Epoch or round"), tr("RMSE, standardised")
            )
            for column, colour in zip(CURVES, CATEGORIES):
                plot.plot(
                    curve["step"].to_numpy(),
                    curve[column].to_numpy(),
                    pen=stroke(colour, width=2),
                    antialias=True,
                )
            plot.addLine(x=stop, pen=dashed())
        self.caption.setText(legend(dict(zip(CURVES.values(), CATEGORIES))))

    def table(self) -> pd.DataFrame:
        return self.evaluation.curves
