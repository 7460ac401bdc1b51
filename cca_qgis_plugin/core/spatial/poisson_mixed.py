"""A Poisson mixed model whose variances are learnt from the data.

    cases ~ Poisson(expected × exp(design · coefficients + own effect))

Each block of coefficients has a normal prior with its own variance, as do the districts' own
effects, which carry the overdispersion. The posterior is approximated by a Gaussian (Ormerod and
Wand 2012), and variances follow the Fellner-Schall update (Wood and Fasiolo 2017). The own
effects are eliminated from the normal equations, so no matrix is larger than districts × columns.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from ..feedback import Feedback

FIXED = -1  # the block of a coefficient that is not shrunk

_MOST_ROUNDS = 100
_TOLERANCE = 5e-3  # in log risk; far inside any district's limits
_VAGUE = 100.0
_VARIANCE_RANGE = (1e-6, 25.0)
# A gamma(2) prior on a standard deviation keeps it off zero (Chung et al. 2013). At zero the
# limits would claim that districts have no risk of their own.
_OWN_PRIOR = 1.0


class Fit(NamedTuple):
    coefficients: np.ndarray
    log_risk: np.ndarray  # the posterior mean for each district
    variance: np.ndarray  # and its variance


def fit_poisson(
    design: np.ndarray,
    block: np.ndarray,
    cases: np.ndarray,
    expected: np.ndarray,
    feedback: Feedback,
) -> Fit:
    """`block` numbers each column's variance, or is FIXED."""
    design = np.asfortranarray(design)
    sizes = np.bincount(block + 1)[1:]
    log_variances = np.full(len(sizes) + 1, np.log(0.05))  # the own effects' comes last
    overall = cases.sum() / expected.sum()
    log_risk = np.log((cases + 1) / (expected + 1 / overall))
    variance = np.zeros(len(cases))
    stride, last_step = np.ones(len(log_variances)), np.zeros(len(log_variances))
    for _ in range(_MOST_ROUNDS):
        feedback.check()
        own = np.exp(log_variances[-1])
        prior = np.where(
            block == FIXED, _VAGUE, np.exp(log_variances[:-1])[block] if len(sizes) else 0
        )
        mean = expected * np.exp(log_risk + variance / 2)
        response = log_risk + np.minimum(cases / mean - 1, 3)  # the cap damps a wild Newton step
        shrink = 1 / (1 + own * mean)
        coefficients, posterior, leverage = _solve(design, mean * shrink, response, prior)

        smooth = design @ coefficients
        effects = (1 - shrink) * (response - smooth)
        change = np.abs(smooth + effects - log_risk).max()
        log_risk, variance = smooth + effects, own * shrink + shrink**2 * leverage

        squares = np.append(
            np.bincount(block + 1, coefficients**2)[1:], effects @ effects + _OWN_PRIOR * own
        )
        own_freedom = (1 - shrink) @ (1 - mean * shrink * leverage)
        freedom = np.append(np.bincount(block + 1, 1 - posterior / prior)[1:], own_freedom)
        step = np.log(np.maximum(squares, 1e-12) / np.maximum(freedom, 1e-12)) - log_variances
        # The update creeps where the likelihood is flat, so lengthen steps that keep their sign.
        stride = np.where(step * last_step > 0, np.minimum(stride * 1.5, 10), 1)
        log_variances = np.clip(
            log_variances + np.clip(step * stride, -2, 2), *np.log(_VARIANCE_RANGE)
        )
        last_step = step
        if change < _TOLERANCE:
            break
    return Fit(coefficients, log_risk, variance)


def _solve(
    design: np.ndarray, weight: np.ndarray, response: np.ndarray, prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Penalised least squares: coefficients, their variances, and each row's fitted variance."""
    precision = blas.dsyrk(1.0, design * np.sqrt(weight)[:, None], trans=1)
    precision[np.diag_indices(len(prior))] += 1 / prior
    factor, _ = lapack.dpotrf(precision, overwrite_a=True)
    root, _ = lapack.dtrtri(factor, overwrite_c=True)  # covariance = root · rootᵀ
    whitened = blas.dtrmm(1.0, root, design, side=1)
    coefficients = root @ (whitened.T @ (weight * response))
    return (
        coefficients,
        np.einsum("ij,ij->i", root, root),
        np.einsum("ij,ij->i", whitened, whitened),
    )
