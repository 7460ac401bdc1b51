"""The part of a fitted count model that predicts other districts, and is stored in model files."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ..arrays import divide
from ..feedback import Feedback
from ..rows import TrainingRows
from .kernels import Kernel
from .solver import fit_counts
from .space import Smooth, map_terms, own_level
from .terms import Term

_MOST_STORED_KNOTS = 2_000
# Steps of rounding, in standard errors: of any coefficient, and of one that one district decides.
_LEAST_STEP = 0.15
_STEP_FOR_ONE_DISTRICT = 4.0


@dataclass(frozen=True)
class KernelSum:
    kernel: Kernel
    heights: np.ndarray

    def at(self, points: np.ndarray) -> np.ndarray:
        return self.kernel.at(points) @ self.heights


@dataclass(frozen=True)
class RiskSurface:
    """The part of the log relative risk that carries over to a district without case counts."""

    intercept: float
    slopes: np.ndarray
    curves: list[KernelSum]  # one for each predictor, or none
    surfaces: list[KernelSum]
    regions: np.ndarray  # by region number
    low: np.ndarray  # effects stay level outside the range of the training data
    high: np.ndarray

    def log_risk(self, x: np.ndarray, places: np.ndarray, region: np.ndarray) -> np.ndarray:
        """For standardised predictors, earth-centred km, and region numbers or -1."""
        x = np.clip(x, self.low, self.high)
        # The variants of a row repeat its place, and the surfaces are the costly part.
        moved = np.diff(places, axis=0, prepend=np.nan).any(axis=1)
        distinct, index = places[moved], np.cumsum(moved) - 1
        spatial = sum((surface.at(distinct) for surface in self.surfaces), np.zeros(len(distinct)))
        curves = sum(curve.at(x[:, [j]]) for j, curve in enumerate(self.curves))
        of_region = np.append(self.regions, 0)[np.minimum(region, len(self.regions))]  # 0 if unseen
        return self.intercept + x @ self.slopes + curves + spatial[index] + of_region


def fit_surface(rows: TrainingRows, feedback: Feedback) -> RiskSurface:
    """The count model without the districts' own effects, scaled to give the training cases.

    Every row has counts (`has_counts`), and standardised predictors without gaps.
    """
    terms = map_terms(rows, _MOST_STORED_KNOTS)
    counts = rows.cases[:, None], rows.expected[:, None]
    fit = fit_counts(*counts, terms.all(), [own_level()], rows.places, feedback.silent())
    usual_cases = rows.expected * rows.cases.sum() / rows.expected.sum()
    found = {term: _rounded(term, exact, usual_cases) for term, exact in fit.coefficients.items()}

    def stored(smooths: list[Smooth]) -> list[KernelSum]:
        return [KernelSum(each.kernel, each.whitening @ found[each.term]) for each in smooths]

    shape = RiskSurface(
        intercept=0.0,
        slopes=found[terms.slopes],
        curves=stored(terms.curves),
        surfaces=stored(terms.surfaces),
        regions=found[terms.regions],
        low=rows.x.min(axis=0),
        high=rows.x.max(axis=0),
    )
    # exp() of a mean log is a median; matching the training cases makes it a mean.
    total = rows.expected @ np.exp(shape.log_risk(rows.x, rows.places, rows.region))
    return replace(shape, intercept=float(np.log(rows.cases.sum() / total)))


def _rounded(term: Term, coefficients: np.ndarray, usual_cases: np.ndarray) -> np.ndarray:
    """Coefficients that are no more exact than the counts make them.

    Each is a weighted sum of its districts' residuals, so exact ones could be solved for the
    counts: of a rare cancer, of an island, or of a region with one district.
    """
    if not len(coefficients):
        return coefficients
    information = sparse.csr_array(sparse.csr_array(term.design).power(2) * usual_cases[:, None])
    total = information.sum(axis=0)
    largest_share = divide(information.max(axis=0).toarray().ravel(), total, 0)
    step = divide(_LEAST_STEP + _STEP_FOR_ONE_DISTRICT * largest_share**3, np.sqrt(total), 1)
    return step * np.round(coefficients / step)
