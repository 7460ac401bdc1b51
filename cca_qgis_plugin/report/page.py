"""One offline HTML file: incidence and the verdict for a director, and detail for a reviewer."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd

from ..core.evaluation.results import Evaluation
from ..core.evaluation.training_set import TrainingSet
from ..core.evaluation.verdict import findings
from ..core.i18n import ASSETS, language, tr
from ..core.learners.catalogue import MODELS, SCHEME_MEANINGS, SCHEMES
from ..core.rates.standardise import FEWEST_STABLE
from ..core.storage.anonymous import groups_of
from ..figures import by_district, models
from ..figures.class_breaks import number
from ..figures.colours import NEUTRAL
from ..figures.maps import Map
from . import maps
from .incidence import IncidencePart
from .methods import methods_paragraphs
from .svg import draw_chart


class ModelsPart(NamedTuple):
    evaluation: Evaluation
    given: TrainingSet


def write_report(
    path: Path,
    drawn: Mapping[str, Map],
    incidence: IncidencePart | None = None,
    modelled: ModelsPart | None = None,
) -> None:
    """Either part, or both. `drawn` has their maps, by the names of the study's outputs."""
    content: dict[str, Any] = {"incidence": incidence, "e": None, "methods": []}
    too_few = _cases(incidence, modelled) < FEWEST_STABLE  # then any map shows where they are
    content["maps"] = {} if too_few else _without_small_districts(drawn)
    if modelled:
        evaluation, given = modelled
        content |= _of_models(replace(evaluation, notes="") if incidence else evaluation, given)
        places = given.polygons, given.districts.region, given.regions
    if incidence:
        content["methods"] = incidence.methods(list(drawn)) + content["methods"]
        places = incidence.rates.places.polygons, *incidence.rates.region_numbers
    page = _templates().get_template("report.html")
    path.write_text(page.render(panels=maps.make_panels(*places), **content), "utf-8")


def _cases(incidence: IncidencePart | None, modelled: ModelsPart | None) -> float:
    """NaN where a model was given no counts."""
    if incidence:
        return incidence.rates.registry.ledger.counted
    return pd.Series(modelled.given.districts.cases if modelled else []).sum(min_count=1)


def _without_small_districts(drawn: Mapping[str, Map]) -> dict[str, Map]:
    """Even the class of a small district's raw rate can give its count, or say that it has none."""
    shown = dict(drawn)
    for name, hatched_in in (
        ("rates", "rates"),
        ("observed", "observed"),
        ("residuals", "observed"),
    ):
        if name in drawn:
            small = drawn[hatched_in].hatched
            colours = np.where(small, NEUTRAL, drawn[name].colours)
            label = tr("Under {count} cases", count=FEWEST_STABLE)
            shown[name] = drawn[name]._replace(colours=colours, hatched=small, hatch=label)
    return shown


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "_": tr,
        "language": language(),
        "draw_chart": draw_chart,
        "draw_map": maps.draw,
    }
    templates.filters |= {
        "number": number,
        "r2": lambda value: f"{value:.2f}".replace("nan", "–").replace("-0.00", "0.00"),
        "scheme_name": SCHEMES.get,
        "model_name": lambda key: MODELS[key].label,
    }
    return templates


def _of_models(evaluation: Evaluation, given: TrainingSet) -> dict[str, Any]:
    rows = given.districts.take(given.scored)
    values = pd.DataFrame(rows.x, columns=given.predictors)
    values.insert(0, given.target, rows.y)
    return {
        "e": evaluation,
        "findings": findings(evaluation),
        "models": MODELS,
        "schemes": SCHEMES,
        "scheme_meanings": SCHEME_MEANINGS,
        "figures": models,
        "scatter": by_district.by_group(
            replace(evaluation, groups=groups_of(evaluation)), evaluation.models
        ),
        "variables": values.describe([0.05, 0.5, 0.95]).T[["mean", "std", "5%", "50%", "95%"]],
        "methods": methods_paragraphs(evaluation),
    }
