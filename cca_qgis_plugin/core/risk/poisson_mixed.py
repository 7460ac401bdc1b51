"""A Poisson mixed model whose variances are learnt from the data.

    cases ~ Poisson(expected × exp(design · coefficients + own effect))

Each block of coefficients has a normal prior with its own variance, as do the districts' own
effects, which carry the overdispersion. The posterior is approximated by a Gaussian (Ormerod and
Wand 2012), and variances follow the Fellner-Schall update (Wood and Fasiolo 2017). A step is taken
only if it raises the lower bound on the evidence. The own effects are eliminated from the normal
equations, so no matrix is larger than districts × columns.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr

FIXED = -1  # the block of a coefficient that is not shrunk

_MOST_ROUNDS = 200
_MOST_HALVINGS = 12
_TOLERANCE = 5e-3  # in log risk; far inside any district's limits
_VAGUE = 100.0
_VARIANCE_RANGE = (1e-6, 25.0)
# A gamma(2) prior on a standard deviation keeps it off zero (Chung et al. 2013). At zero the
# limits would claim that districts have no risk of their own.
_OWN_PRIOR = 1.0
# Every standard deviation's prior decays at this rate (Simpson et al. 2017). A few cases cannot
# tell how much risk varies, and would otherwise let it run away.
_PRIOR_RATE = 1.0


class Fit(NamedTuple):
    coefficients: np.ndarray
    log_risk: np.ndarray  # the posterior mean for each district
    variance: np.ndarray  # and its variance


class _State(NamedTuple):
    """Normal observations that stand in for the counts, and the posterior that they give."""

    weight: np.ndarray
    weighted_response: np.ndarray
    log_variances: np.ndarray  # the own effects' comes last
    fit: Fit
    mean: np.ndarray  # of the cases
    objective: float
    variance_step: np.ndarray


@dataclass(frozen=True)
class _Problem:
    design: np.ndarray
    block: np.ndarray
    cases: np.ndarray
    expected: np.ndarray
    feedback: Feedback

    def state(
        self, weight: np.ndarray, weighted_response: np.ndarray, log_variances: np.ndarray
    ) -> _State:
        self.feedback.check()
        log_variances = np.clip(log_variances, *np.log(_VARIANCE_RANGE))
        variances = np.exp(log_variances)
        own, prior = variances[-1], np.append(_VAGUE, variances)[self.block + 1]
        shrink = 1 / (1 + own * weight)
        coefficients, posterior, leverage, log_determinant = _solve(
            self.design, weight * shrink, weighted_response * shrink, prior
        )
        smooth = self.design @ coefficients
        effects = own * shrink * (weighted_response - weight * smooth)
        fit = Fit(coefficients, smooth + effects, own * shrink + shrink**2 * leverage)
        mean = self.expected * np.exp(np.minimum(fit.log_risk + fit.variance / 2, 100))

        divergence = coefficients @ (coefficients / prior) + effects @ effects / own
        divergence += log_determinant - np.log(shrink).sum() - weight @ fit.variance
        decay = _PRIOR_RATE * np.sqrt(variances)
        log_prior = _OWN_PRIOR * log_variances[-1] / 2 - decay.sum()
        objective = self.cases @ fit.log_risk - mean.sum() - divergence / 2 + log_prior

        squares = np.append(
            np.bincount(self.block + 1, coefficients**2)[1:], effects @ effects + _OWN_PRIOR * own
        )
        own_freedom = (1 - shrink) @ (1 - weight * shrink * leverage)
        freedom = np.append(np.bincount(self.block + 1, 1 - posterior / prior)[1:], own_freedom)
        step = np.log(np.maximum(squares, 1e-12) / (freedom + decay)) - log_variances
        return _State(weight, weighted_response, log_variances, fit, mean, objective, step)

    def moved(self, state: _State, share: float, variance_step: np.ndarray | float) -> _State:
        """After `share` of a Newton step (Khan and Lin 2017) and a step in the log variances."""
        response = state.mean * state.fit.log_risk + self.cases - state.mean
        return self.state(
            state.weight + share * (state.mean - state.weight),
            state.weighted_response + share * (response - state.weighted_response),
            state.log_variances + np.clip(variance_step, -2, 2),
        )

    def careful_step(self, state: _State) -> _State:
        """The coefficients and then the variances, each as far as helps."""
        settled = _halve_until_better(state, lambda share: self.moved(state, share, 0))
        step = np.clip(settled.variance_step, -2, 2)
        return _halve_until_better(settled, lambda share: self.moved(settled, 0, share * step))

    def is_settled(self, state: _State, before: _State) -> bool:
        """Whether the fit has stopped moving, and stopped where the counts put it."""
        change = np.abs(state.fit.log_risk - before.fit.log_risk).max()
        mismatch = np.abs(state.mean - state.weight).sum() / state.weight.sum()
        return max(change, mismatch) < _TOLERANCE


def fit_poisson(
    design: np.ndarray,
    block: np.ndarray,
    cases: np.ndarray,
    expected: np.ndarray,
    feedback: Feedback,
) -> Fit:
    """`block` numbers each column's variance, or is FIXED. Raises unless the fit converges."""
    problem = _Problem(np.asfortranarray(design), block, cases, expected, feedback)
    overall = cases.sum() / expected.sum()
    mean = expected * (cases + 1) / (expected + 1 / overall)
    log_variances = np.full(block.max() + 2, np.log(0.05))
    state = problem.state(mean, mean * np.log(mean / expected) + cases - mean, log_variances)
    stride, last_step = np.ones(len(log_variances)), np.zeros(len(log_variances))
    for _ in range(_MOST_ROUNDS):
        before, step = state, state.variance_step
        # The update creeps where the likelihood is flat, so lengthen steps that keep their sign.
        stride = np.where(step * last_step > 0, np.minimum(stride * 1.5, 10), 1)
        state, last_step = problem.moved(before, 1, step * stride), step
        if not state.objective >= before.objective:
            state, last_step = problem.careful_step(before), np.zeros(len(step))
        if problem.is_settled(state, before):
            return state.fit
    raise InputError(
        tr(
            "The spatial count model did not converge. Check the cases and expected cases for a "
            "wrong value, pool more years, or use fewer predictors."
        )
    )


def _halve_until_better(state: _State, move: Callable[[float], _State]) -> _State:
    trials = (move(0.5**halvings) for halvings in range(_MOST_HALVINGS))
    return next((trial for trial in trials if trial.objective >= state.objective), state)


def _solve(
    design: np.ndarray, weight: np.ndarray, weighted_response: np.ndarray, prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Penalised least squares.

    Returns the coefficients, their variances, each row's fitted variance, and the log of the
    determinant of the posterior precision over the prior's.
    """
    precision = blas.dsyrk(1.0, design * np.sqrt(weight)[:, None], trans=1)
    precision[np.diag_indices(len(prior))] += 1 / prior
    factor, failed = lapack.dpotrf(precision, overwrite_a=True)
    log_determinant = np.inf if failed else np.log(np.diag(factor) ** 2 * prior).sum()
    # covariance = root · rootᵀ. A failed trial keeps finite numbers, and loses on its determinant.
    root = np.zeros_like(factor) if failed else lapack.dtrtri(factor, overwrite_c=True)[0]
    whitened = blas.dtrmm(1.0, root, design, side=1)
    return (
        root @ (whitened.T @ weighted_response),
        np.einsum("ij,ij->i", root, root),
        np.einsum("ij,ij->i", whitened, whitened),
        log_determinant,
    )
