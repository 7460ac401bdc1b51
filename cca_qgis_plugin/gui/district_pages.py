"""The pages with a dot for each district, linked to the map."""

from __future__ import annotations

import html

import numpy as np
import pandas as pd

from ..core.classes import CATEGORIES, number
from ..core.figures import district_colours, padded_range, region_colours, regression_line
from ..core.i18n import tr
from ..core.models.catalogue import MODELS, SCHEME_MEANINGS
from ..core.models.evaluation import Evaluation
from .map_link import MapLink
from .page import Page
from .plots import LinkedView, dashed, ink, legend, pg, stroke


class _DistrictPage(Page):
    def __init__(self, evaluation: Evaluation, link: MapLink) -> None:
        super().__init__(evaluation, link)
        self.views: dict[str, LinkedView] = {}
        self.scheme = self.add_scheme_choice()
        regions = {name: name or tr("All regions") for name in [None, *evaluation.regions]}
        self.region = self.add_choice(tr("Region"), regions, None)
        link.changed.connect(self._light_up)

    def _light_up(self) -> None:
        for view in self.views.values():
            view.light_up()

    def predictions(self) -> pd.DataFrame:
        """A column for each model; NaN for a district outside the chosen scheme or region."""
        table, region = (
            self.evaluation.predictions[self.scheme.currentData()],
            self.region.currentData(),
        )
        return (
            table if region is None else table.where(self.evaluation.districts["region"] == region)
        )

    def add_scatter(
        self,
        model: str,
        place: int,
        columns: int,
        labels: tuple[str, str, str],
        x: np.ndarray,
        y: np.ndarray,
    ) -> pg.PlotItem:
        self.views[model] = LinkedView(
            self.link, self.evaluation.districts["name"].to_numpy(), x, y
        )
        plot = self.canvas.add_plot(place, columns, *labels, self.views[model])
        self.views[model].draw(district_colours(self.evaluation))
        return plot

    def describe(self, note: str) -> None:
        hint = tr("Click a dot or drag a box to select districts on the map.")
        text = html.escape(" ".join([SCHEME_MEANINGS[self.scheme.currentData()], note, hint]))
        self.caption.setText(f"{legend(region_colours(self.evaluation.regions))}<br>{text}")

    def table(self) -> pd.DataFrame:
        predictions = self.predictions().dropna().add_prefix("pred_")
        return self.evaluation.districts[["name", "region", "observed"]].join(
            predictions, how="inner"
        )


class ScatterPage(_DistrictPage):
    TITLE = tr("Predicted and observed")

    def __init__(self, evaluation: Evaluation, link: MapLink) -> None:
        super().__init__(evaluation, link)
        self.top.addStretch()

    def draw(self) -> None:
        observed, predictions = self.evaluation.observed, self.predictions()
        scores = self.evaluation.scores(self.scheme.currentData(), self.region.currentData())
        shown = predictions.notna().all(axis=1).to_numpy()
        limits = padded_range(np.append(observed[shown], predictions))
        self.views = {}
        for place, model in enumerate(self.evaluation.models):
            predicted = predictions[model].to_numpy()
            title = f"{MODELS[model].label}, {tr('R²')} {scores['r2'].get(model, np.nan):.2f}"
            plot = self.add_scatter(
                model, place, 3, (title, tr("Observed"), tr("Predicted")), observed, predicted
            )
            plot.setRange(xRange=limits, yRange=limits, padding=0)
            plot.plot(limits, limits, pen=dashed(), antialias=True)
            plot.plot(
                *regression_line(observed, predicted),
                pen=stroke(ink(), width=1.5),
                antialias=True,
            )
        self.describe(tr("The dashed line is perfect prediction; the solid one is the regression."))


class ResidualPage(_DistrictPage):
    TITLE = tr("Residuals")

    def __init__(self, evaluation: Evaluation, link: MapLink) -> None:
        super().__init__(evaluation, link)
        self.model = self.add_model_choice(evaluation.models)
        self.top.addStretch()

    def draw(self) -> None:
        model, label = self.model.currentData(), tr("Observed minus predicted")
        predicted = self.predictions()[model].to_numpy()
        residuals = self.evaluation.observed - predicted
        self.views = {}
        labels = (tr("Residuals against fitted"), tr("Predicted"), label)
        plot = self.add_scatter(model, 0, 2, labels, predicted, residuals)
        plot.setRange(xRange=padded_range(predicted), yRange=padded_range(residuals), padding=0)
        plot.addLine(y=0, pen=dashed())
        counts, edges = np.histogram(residuals[np.isfinite(residuals)], 30)
        plot = self.canvas.add_plot(1, 2, tr("Histogram"), label, tr("Districts"))
        plot.addItem(
            pg.BarGraphItem(
                x0=edges[:-1], x1=edges[1:], height=counts, brush=CATEGORIES[0], pen=None
            )
        )
        plot.addLine(x=0, pen=dashed())
        notes = [
            tr(
                "Moran's I of the k-fold residuals is {i} (p = {p:.2g}).",
                i=number(moran.moran_i),
                p=moran.p_value,
            )
            for moran in self.evaluation.of_model("autocorrelation", model).dropna().itertuples()
        ]
        self.describe(" ".join(notes))

    def table(self) -> pd.DataFrame:
        table, predicted = super().table(), f"pred_{self.model.currentData()}"
        return table[["name", "region", "observed", predicted]].assign(
            residual=table["observed"] - table[predicted]
        )
