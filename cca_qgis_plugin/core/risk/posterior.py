"""The posterior of a sum of terms, given normal observations and the terms' variances."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..feedback import Feedback
from .dissection import Dissection
from .terms import OwnTerm, Term

_VAGUE = 100.0  # the prior variance of a coefficient that is not shrunk


class Posterior(NamedTuple):
    coefficients: np.ndarray
    mean: np.ndarray  # of the sum, as districts × periods
    covariance: np.ndarray  # between each district's periods
    divergence: float  # Kullback-Leibler, from the prior
    squares: np.ndarray  # for each spread: the sum of its effects' squares, over its variance
    freedom: np.ndarray  # and their effective number

    @property
    def variance(self) -> np.ndarray:
        return self.covariance.diagonal(axis1=1, axis2=2)


class TermSum:
    """Terms laid out as one design. Own terms stay out of it: they are eliminated by district."""

    def __init__(
        self,
        terms: Sequence[Term],
        own_terms: Sequence[OwnTerm],
        places: np.ndarray,
        feedback: Feedback,
    ) -> None:
        spreads = [term.spread for term in terms] + [term.spread for term in own_terms]
        self.spreads = [spread for spread in dict.fromkeys(spreads) if spread]
        holds = np.array([[held is spread for held in spreads] for spread in self.spreads], float)
        widths = [term.design.shape[1] for term in terms]
        self._columns_of = dict(zip(terms, np.split(np.arange(sum(widths)), np.cumsum(widths))))
        self._width = sum(widths)

        design = sparse.csr_array(sparse.hstack([sparse.csr_array(term.design) for term in terms]))
        periods = len(own_terms[0].covariance)
        profiles = np.vstack([t.profile * np.ones((t.design.shape[1], periods)) for t in terms])
        self._used = np.flatnonzero(np.bincount(design.indices))
        self._dissection = Dissection(design[:, self._used], profiles[self._used], places, feedback)
        self._holds_column = np.repeat(holds[:, : len(terms)], widths, axis=1)[:, self._used]
        own_covariances = np.array([term.covariance for term in own_terms])
        self._own_covariances = np.tensordot(holds[:, len(terms) :], own_covariances, 1)

    def by_term(self, coefficients: np.ndarray) -> dict[Term, np.ndarray]:
        """Each term's share of a posterior's coefficients."""
        every = np.zeros(self._width)
        every[self._used] = coefficients
        return {term: every[columns] for term, columns in self._columns_of.items()}

    def posterior(self, weight: np.ndarray, score: np.ndarray, variances: np.ndarray) -> Posterior:
        """For a log likelihood of `score × sum - weight × sum² / 2` in each district and period.

        `variances` has one for each of `spreads`.
        """
        own = np.tensordot(variances, self._own_covariances, 1)
        prior = np.where(self._holds_column.any(axis=0), variances @ self._holds_column, _VAGUE)
        # The own terms blur each district's observations before the shared terms see them.
        blur = np.eye(len(own)) + weight[:, :, None] * own
        shrink = np.linalg.inv(blur)
        blurred_weight, blurred_score = shrink * weight[:, None, :], _apply(shrink, score)
        shared = self._dissection.solve(blurred_weight, blurred_score, prior)

        residual = blurred_score - _apply(blurred_weight, shared.mean)
        mean = shared.mean + residual @ own
        covariance = own @ shrink + shrink.swapaxes(1, 2) @ shared.covariance @ shrink

        own_squares = residual.T @ residual
        explained = blurred_weight @ shared.covariance @ blurred_weight
        own_freedom = (blurred_weight - explained).sum(axis=0)
        squares = shared.coefficients**2 / prior
        divergence = squares.sum() + (own * own_squares).sum()
        divergence += shared.log_determinant + np.log(prior).sum()
        divergence += np.linalg.slogdet(blur)[1].sum() - np.einsum("it,itt->", weight, covariance)
        return Posterior(
            shared.coefficients,
            mean,
            covariance,
            divergence / 2,
            self._by_spread(squares, own_squares, variances),
            self._by_spread(1 - shared.variances / prior, own_freedom, variances),
        )

    def _by_spread(self, shared: np.ndarray, own: np.ndarray, variances: np.ndarray) -> np.ndarray:
        return self._holds_column @ shared + variances * np.tensordot(self._own_covariances, own)


def _apply(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ijk,ik->ij", matrices, vectors)
