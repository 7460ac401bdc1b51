"""The part of a fitted count model that predicts other districts, and is stored in model files."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import divide
from ..feedback import Feedback
from ..rows import TrainingRows
from .kernels import Kernel
from .solver import fit_counts
from .space import MapTerms, Smooth, map_terms, own_level
from .terms import Term, indicators

_MOST_STORED_KNOTS = 2_000
_SHARE_OF_ONE_ALONE = 0.9  # of the sum of squares of a column
_ROUNDING_STEP = 0.1  # in standard errors
_USUAL_OWN_VARIANCE = 0.2**2  # limits what one large district can tell about others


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
    # Regions of one district are pooled as if they had none.
    size = np.bincount(rows.region + 1)[rows.region + 1]
    rows = replace(rows, region=np.where(size > 1, rows.region, -1))
    terms = map_terms(rows, _MOST_STORED_KNOTS)
    alone = _stands_alone(rows, terms)
    found = _coefficients(rows, terms, np.where(alone, np.nan, rows.cases), feedback)
    learnt_from = rows.x if alone.all() else rows.x[~alone]

    def stored(smooths: list[Smooth]) -> list[KernelSum]:
        return [KernelSum(each.kernel, each.whitening @ found[each.term]) for each in smooths]

    shape = RiskSurface(
        intercept=0.0,
        slopes=found[terms.slopes],
        curves=stored(terms.curves),
        surfaces=stored(terms.surfaces),
        regions=found[terms.regions],
        low=learnt_from.min(axis=0),
        high=learnt_from.max(axis=0),
    )
    # exp() of a mean log is a median; matching the training cases makes it a mean.
    total = rows.expected @ np.exp(shape.log_risk(rows.x, rows.places, rows.region))
    return replace(shape, intercept=float(np.log(rows.cases.sum() / total)))


def _stands_alone(rows: TrainingRows, terms: MapTerms) -> np.ndarray:
    """The districts that have a knot, a region or a predictor to themselves, as an island may.

    Its coefficient would be the district's own effect, so their counts are left out of the fit.
    """
    designs = [rows.x, indicators(rows.region + 1)]
    designs += [each.kernel.at(rows.places) for each in terms.surfaces]
    alone = np.zeros(len(rows), bool)
    for design in designs:
        squares = design**2
        shares = squares * divide(1, squares.sum(axis=0), 0)
        alone |= (shares > _SHARE_OF_ONE_ALONE).sum(axis=1) > 0
    return alone


def _coefficients(
    rows: TrainingRows, terms: MapTerms, cases: np.ndarray, feedback: Feedback
) -> dict[Term, np.ndarray]:
    """Each term's, rounded. All are zero where `cases` has none."""
    if not np.nansum(cases):
        return {term: np.zeros(term.design.shape[1]) for term in terms.all()}
    counts = cases[:, None], rows.expected[:, None]
    fit = fit_counts(*counts, terms.all(), [own_level()], rows.places, feedback.silent())
    usual_cases = rows.expected * rows.cases.sum() / rows.expected.sum()
    return {term: _rounded(term, exact, usual_cases) for term, exact in fit.coefficients.items()}


def _rounded(term: Term, coefficients: np.ndarray, usual_cases: np.ndarray) -> np.ndarray:
    """Coefficients that are no more exact than the counts make them.

    Each is a weighted sum of its districts' residuals, so exact ones could be solved for the
    counts, above all those of a rare cancer.
    """
    information = (1 / (1 / usual_cases + _USUAL_OWN_VARIANCE)) @ term.design**2
    step = divide(_ROUNDING_STEP, np.sqrt(information), 1)
    return step * np.round(coefficients / step)
