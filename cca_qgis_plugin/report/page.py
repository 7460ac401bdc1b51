"""One offline HTML file: the verdict and maps for a director, and the detail for a reviewer."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from ..core import figures
from ..core.classes import CATEGORIES, NO_DATA, diverging_classes, number, sequential_classes
from ..core.i18n import ASSETS, tr
from ..core.models.catalogue import MODELS, SCHEME_MEANINGS, SCHEMES
from ..core.models.evaluation import Evaluation
from ..core.models.study import Study
from ..core.models.verdict import NOT_CAUSE, findings
from . import charts, maps
from .methods import methods_paragraph


def write_report(
    evaluation: Evaluation, study: Study, predictions: pd.DataFrame, path: Path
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
    panels = maps.make_panels(study.polygons, study.districts.region, study.regions)
    page = templates.get_template("report.html").render(
        _=tr,
        e=evaluation,
        findings=findings(evaluation),
        models=MODELS,
        schemes=SCHEMES,
        scheme_meanings=SCHEME_MEANINGS,
        panels=panels,
        maps=_maps(panels, predictions, MODELS[evaluation.best].label),
        charts=charts,
        figures=figures,
        curve_colours=dict(zip(figures.CURVES.values(), CATEGORIES)),
        variables=_variables(study),
        not_cause=NOT_CAUSE,
        methods=methods_paragraph(evaluation),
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


def _variables(study: Study) -> pd.DataFrame:
    sample = study.districts.take(study.scored)
    values = pd.DataFrame(sample.x, columns=study.predictors)
    values.insert(0, study.target, sample.y)
    return values.agg(["mean", "std", "min", "median", "max"]).T
