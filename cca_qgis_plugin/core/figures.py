"""What the dialog's plots and the report's figures have in common."""

from __future__ import annotations

import numpy as np
import pandas as pd

from .classes import CATEGORIES
from .i18n import tr
from .models.catalogue import BASELINE, CHOICES, MODELS
from .models.evaluation import Evaluation

CURVES = {"fitted": tr("Rows fitted"), "held_back": tr("Rows held back")}
IMPORTANCE_MEANING = tr(
    "Filled dots: on held-out districts, ± one standard deviation between folds and shuffles. "
    "Open dots: on the rows fitted, as in the study, which rewards overfitting. Predictors that "
    "go together share their importance."
)


def model_colours() -> dict[str, str]:
    return {**dict(zip(CHOICES, CATEGORIES)), BASELINE: CATEGORIES[-1]}


def model_legend(evaluation: Evaluation) -> dict[str, str]:
    return {MODELS[model].label: model_colours()[model] for model in evaluation.learners}


def region_colours(regions: list[str]) -> dict[str, str]:
    """Empty where there are more regions than colours that can be told apart."""
    return dict(zip(regions, CATEGORIES)) if len(regions) <= len(CATEGORIES) else {}


def district_colours(evaluation: Evaluation) -> np.ndarray:
    colours = region_colours(evaluation.regions)
    return np.array(
        [colours.get(region, CATEGORIES[0]) for region in evaluation.districts["region"]]
    )


def padded_range(values: np.ndarray) -> tuple[float, float]:
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    if not len(values):
        return 0.0, 1.0
    margin = 0.05 * (np.ptp(values) or abs(values[0]) or 1)
    return float(values.min() - margin), float(values.max() + margin)


def regression_line(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ends of the least-squares line of y on x; empty where there is none."""
    known = np.isfinite(x) & np.isfinite(y)
    if len(np.unique(x[known])) < 2:
        return np.empty(0), np.empty(0)
    ends = np.array([x[known].min(), x[known].max()])
    return ends, np.polynomial.Polynomial.fit(x[known], y[known], 1)(ends)


def stopping_point(curve: pd.DataFrame) -> int:
    """The step whose model was kept."""
    return int(curve["step"].iloc[curve["held_back"].fillna(np.inf).argmin()])
