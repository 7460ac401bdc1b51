"""One offline HTML file: the verdict and maps for a director, and the detail for a reviewer."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from ..core.evaluation.results import Evaluation
from ..core.evaluation.training_set import TrainingSet
from ..core.evaluation.verdict import findings
from ..core.i18n import ASSETS, tr
from ..core.learners.catalogue import MODELS, SCHEME_MEANINGS, SCHEMES
from ..figures import models
from ..figures.class_breaks import diverging_classes, number, sequential_classes
from ..figures.colours import NO_DATA
from . import maps
from .methods import methods_paragraphs
from .svg import draw_chart


def write_report(
    evaluation: Evaluation, given: TrainingSet, predictions: pd.DataFrame, path: Path
) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "number": number,
        "r2": lambda value: f"{value:.2f}".replace("nan", "–").replace("-0.00", "0.00"),
        "scheme_name": SCHEMES.get,
        "model_name": lambda key: MODELS[key].label,
    }
    panels = maps.make_panels(given.polygons, given.districts.region, given.regions)
    page = templates.get_template("report.html").render(
        _=tr,
        e=evaluation,
        findings=findings(evaluation),
        models=MODELS,
        schemes=SCHEMES,
        scheme_meanings=SCHEME_MEANINGS,
        panels=panels,
        maps=_maps(panels, predictions, MODELS[evaluation.best].label),
        figures=models,
        draw_chart=draw_chart,
        variables=_variables(given),
        methods=methods_paragraphs(evaluation),
    )
    path.write_text(page, "utf-8")


def _maps(panels: list[maps.Panel], predictions: pd.DataFrame, model: str) -> list[dict[str, Any]]:
    observed, predicted = predictions["observed"].to_numpy(), predictions["pred"].to_numpy()
    shared = sequential_classes(predictions[["observed", "pred"]].to_numpy().ravel())
    shown = {
        tr("Observed"): (observed, shared),
        tr("Predicted: {model}", model=model): (predicted, shared),
        tr("Observed minus predicted"): (
            observed - predicted,
            diverging_classes(observed - predicted),
        ),
    }
    return [
        {
            "title": title,
            "legend": {**{each.label: each.colour for each in classes}, tr("No data"): NO_DATA},
            "pictures": [
                (p.title, maps.draw(p, values, classes, title, len(panels) == 1)) for p in panels
            ],
        }
        for title, (values, classes) in shown.items()
    ]


def _variables(given: TrainingSet) -> pd.DataFrame:
    rows = given.districts.take(given.scored)
    values = pd.DataFrame(rows.x, columns=given.predictors)
    values.insert(0, given.target, rows.y)
    return values.agg(["mean", "std", "min", "median", "max"]).T
