"""Whether a model can be used in a region that it has not seen, judged region by region."""

from __future__ import annotations

import pandas as pd

from ..learners.catalogue import BASELINE
from .results import Evaluation
from .rounding import FEWEST_IN_GROUP


def is_tested(e: Evaluation) -> bool:
    """Whether enough districts were predicted with their region left out."""
    return bool((e.scores("region")["n"] >= FEWEST_IN_GROUP).any())


def r2_by_region(e: Evaluation, model: str) -> pd.Series:
    """R² within each region that is large enough to judge, when it was left out."""
    scores = e.of_model("metrics", model)
    judged = scores[(scores["scheme"] == "region") & (scores["n"] >= FEWEST_IN_GROUP)]
    return judged.dropna(subset=["region", "r2"]).set_index("region")["r2"]


def holds_overall(e: Evaluation, model: str, scheme: str) -> bool:
    """Whether, over all districts, R² is above 0 and the baseline is clearly beaten."""
    return bool(e.scores(scheme).r2[model] > 0 and e.gains(scheme, model).low[BASELINE] > 0)


def carries_over(e: Evaluation, model: str) -> bool:
    """A pooled R² can come from the regions' levels alone, so most regions must agree."""
    if not is_tested(e):
        return False
    within = r2_by_region(e, model)
    return holds_overall(e, model, "region") and bool(within.empty or (within > 0).mean() > 0.5)


def better_elsewhere(e: Evaluation) -> str | None:
    """The model, if any, that clearly beats the best one in regions left out."""
    if not is_tested(e):
        return None
    r2 = e.scores("region")["r2"]
    rivals = [
        model
        for model in e.learners
        if model != e.best
        and r2[model] > 0
        and e.gains("region", model).low[e.best] > 0
        and carries_over(e, model) >= carries_over(e, e.best)
    ]
    return max(rivals, key=lambda model: (carries_over(e, model), r2[model]), default=None)
