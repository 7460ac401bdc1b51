"""Whether a bundle read from a stranger's file holds together, and predicts in bounded time."""

from __future__ import annotations

import numpy as np

from ..errors import MAX_DISTRICTS, MAX_PREDICTORS, MAX_REGIONS
from ..evaluation.results import TABLES
from ..learners.catalogue import SETTINGS
from ..learners.predictors import Network
from ..learners.regression import Regressor
from ..learners.risk import RiskModel
from ..models.bundle import Bundle, FinalModel
from ..rows import Rows

_MAX_KNOTS = 2000


def require(condition: bool) -> None:
    if not condition:
        raise ValueError("unsound")


def is_sound(bundle: Bundle) -> bool:
    evaluation, width = bundle.evaluation, len(bundle.evaluation.predictors)
    return (
        0 < width <= MAX_PREDICTORS
        and all(len(getattr(evaluation, table)) <= MAX_DISTRICTS for table in TABLES)
        and evaluation.is_sound()
        and len(evaluation.regions) <= MAX_REGIONS
        and len(set(bundle.regions)) == len(bundle.regions) <= MAX_REGIONS
        and set(evaluation.options.settings) <= {setting.name for setting in SETTINGS}
        and set(evaluation.learners) <= set(bundle.models) <= set(evaluation.models)
        and bundle.training.shape[1:] == (width,)
        and 0 < len(bundle.training) <= MAX_DISTRICTS
        and bundle.footprint.shape[1:] == (3,)
        and bool(bundle.regions or len(bundle.footprint))
        and bool(np.isfinite(bundle.training).all())
        and all(_works(model, bundle.training[:3]) for model in bundle.models.values())
    )


def _works(model: FinalModel, x: np.ndarray) -> bool:
    """Bound the work of a prediction, then try one."""
    predictor, width = model.predictor, x.shape[1]
    vectors = [model.applicability.weights]
    if isinstance(predictor, (Regressor, RiskModel)):
        vectors += vars(predictor.inputs).values()
    if isinstance(predictor, Regressor):
        function = predictor.function
        require(function.is_sound() if isinstance(function, Network) else function.is_sound(width))
    if isinstance(predictor, RiskModel):
        surface = predictor.surface
        bumps = surface.curves + surface.surfaces
        require(
            sum(len(b.kernel.knots) for b in bumps) <= _MAX_KNOTS
            and all(b.heights.ndim == 1 for b in bumps)
        )
        vectors += [surface.slopes, surface.low, surface.high]
    require(all(vector.shape == (width,) and np.isfinite(vector).all() for vector in vectors))
    require(model.within_regions.weights.shape == model.in_new_region.weights.shape == (3,))
    predicted = predictor.predict(Rows(x, np.zeros((len(x), 3)), np.full(len(x), -1)))
    limits = [
        i.limits(predicted, np.ones(len(x))) for i in (model.within_regions, model.in_new_region)
    ]
    return predicted.shape == (len(x),) and bool(np.isfinite(limits).all())
