"""The terms of a map of risk: predictors, regions, and smooth patterns at several scales."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..rows import Rows
from ..scaling import Scaler
from .kernels import Kernel, curve_kernel, has_place, map_kernels
from .terms import OwnTerm, Spread, Term, indicators

_MOST_KNOTS = 20_000
# With fewer, curves would have nearly as many coefficients as there are districts.
_DISTRICTS_PER_CURVE = 16
_NEGLIGIBLE_IN_CURVE = 1e-6
_NEGLIGIBLE_IN_MAP = 5e-3


class Smooth(NamedTuple):
    """A term, with what carries it to other districts."""

    term: Term
    kernel: Kernel
    whitening: np.ndarray | sparse.csr_array  # from the term's coefficients to the knots' heights


@dataclass(frozen=True)
class MapTerms:
    """The terms that districts share."""

    intercept: Term
    slopes: Term
    regions: Term
    curves: list[Smooth]  # one for each predictor, or none
    surfaces: list[Smooth]  # from fine to broad

    def all(self) -> list[Term]:
        smooth = [each.term for each in self.curves + self.surfaces]
        return [self.intercept, self.slopes, self.regions, *smooth]


def map_terms(rows: Rows, most_knots: int = _MOST_KNOTS) -> MapTerms:
    """The terms of one period, for standardised predictors without gaps."""
    curved = list(rows.x.T) if len(rows) >= _DISTRICTS_PER_CURVE * rows.x.shape[1] else []
    curves = [
        _smooth(curve_kernel(values), values[:, None], _NEGLIGIBLE_IN_CURVE, Spread(0.15))
        for values in curved
    ]
    spare_knots = most_knots - sum(len(curve.kernel.knots) for curve in curves)
    return MapTerms(
        intercept=Term(np.ones((len(rows), 1)), None),
        slopes=Term(rows.x, Spread(0.1)),
        regions=Term(indicators(rows.region), Spread(1.0)),
        curves=curves,
        # Without a lift, scales that the counts cannot tell apart would drop out by chance.
        surfaces=[
            _smooth(kernel, rows.places, _NEGLIGIBLE_IN_MAP, Spread(0.3, lift=0.25))
            for kernel in map_kernels(rows.places, spare_knots)
        ],
    )


def _smooth(kernel: Kernel, points: np.ndarray, negligible: float, spread: Spread) -> Smooth:
    whitening = kernel.whitening(negligible)
    return Smooth(Term(kernel.at(points) @ whitening, spread), kernel, whitening)


def own_level(periods: int = 1) -> OwnTerm:
    """Each district's own lasting effect, which carries the overdispersion."""
    return OwnTerm(np.ones((periods, periods)), Spread(0.2, lift=1.5))


def unexplained(rows: Rows) -> Term:
    """A second own effect for districts without a predictor or a place, to widen their limits."""
    lacking = ~np.isfinite(rows.x).all(axis=1) | ~has_place(rows.places)
    return Term(indicators(np.where(lacking, np.cumsum(lacking) - 1, -1)), Spread(0.3, lift=1))


def standardised(rows: Rows) -> Rows:
    """Rows ready for `map_terms`. A gap takes the median of its predictor."""
    known = np.isfinite(rows.x)
    medians = [np.median(x[has]) if has.any() else 0 for x, has in zip(rows.x.T, known.T)]
    filled = np.where(known, rows.x, medians)
    return replace(rows, x=Scaler.fit(filled, log_skewed=True).apply(filled))
