"""The terms by which risk changes over time (after Bernardinelli et al. 1995; Knorr-Held 2000)."""

from __future__ import annotations

import numpy as np

from .space import MapTerms, own_level
from .terms import OwnTerm, Spread, Term

_DISTRICTS_PER_KNOT = 7
_KNOTS_ON_ANY_MAP = 30


class Timeline:
    """Mid-years of periods, of which some have counts and the rest are gaps or forecasts.

    Time is centred and scaled on the periods with counts, so adding others changes no estimate.
    A trend's standard deviation is thus that of the change in log risk over their whole span.
    """

    def __init__(self, years: np.ndarray, known: np.ndarray) -> None:
        self._known = known
        self._time = (years - years[known].mean()) / np.ptp(years[known])

    def shared_terms(self, level: MapTerms) -> list[Term]:
        """A trend that varies over the map as its `level` may, and the course that all share."""
        everywhere = level.intercept.design
        terms = [
            Term(everywhere, Spread(0.5, lift=1), self._time),
            Term(level.slopes.design, Spread(0.07), self._time),
            Term(level.regions.design, Spread(0.07, lift=1), self._time),
        ]
        # Counts can seldom tell a trend at the finest scales from the districts' own.
        most_knots = max(len(everywhere) / _DISTRICTS_PER_KNOT, _KNOTS_ON_ANY_MAP)
        broad = [each.term for each in level.surfaces if len(each.kernel.knots) <= most_knots]
        over_map = Spread(0.1, lift=1)
        terms += [Term(term.design, over_map, self._time) for term in broad]
        for profiles in map(_profiles, (self._walk(), self._noise())):
            design = np.ones((len(everywhere), len(profiles)))
            terms.append(Term(design, Spread(0.1, lift=1), profiles))
        return terms

    def own_terms(self) -> list[OwnTerm]:
        """Each district's own level, trend, drift and noise."""
        return [
            own_level(len(self._time)),
            OwnTerm(np.outer(self._time, self._time), Spread(0.08, lift=2)),
            OwnTerm(self._walk(), Spread(0.07, lift=0.3)),
            OwnTerm(self._noise(), Spread(0.035)),
        ]

    def _noise(self) -> np.ndarray:
        return np.eye(len(self._time))

    def _walk(self) -> np.ndarray:
        """The covariance of a random walk, about its mean over the periods with counts."""
        centring = np.eye(len(self._time)) - self._known / self._known.sum()
        return centring @ (-np.abs(self._time[:, None] - self._time) / 2) @ centring.T


def _profiles(covariance: np.ndarray) -> np.ndarray:
    """Rows whose sum, with independent standard normal weights, has this covariance."""
    values, vectors = np.linalg.eigh(covariance)
    keep = values > 1e-9
    return (vectors[:, keep] * np.sqrt(values[keep])).T
