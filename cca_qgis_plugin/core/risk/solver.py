"""Fit Poisson counts to a sum of terms, and learn how far each term is shrunk.

    cases ~ Poisson(expected × exp(sum of terms))

The posterior is approximated by the Gaussian that maximises a lower bound on the evidence (Ormerod
and Wand 2012). It is found by Newton steps (Khan and Lin 2017), and the variances by Fellner-Schall
updates (Wood and Fasiolo 2017). A step is taken only if it raises the bound.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from .posterior import Posterior, TermSum
from .terms import OwnTerm, Term

_MOST_ROUNDS = 200
_MOST_HALVINGS = 12
_RISK_TOLERANCE = 5e-3  # in log risk; far inside any district's limits
_OBJECTIVE_TOLERANCE = 0.05  # a likelihood ratio of 1.05
_FIRST_SD = 0.4  # as a share of its prior's scale
_LOG_VARIANCE_RANGE = (-16.0, 4.0)
_LONGEST_STEP = 2.0  # in a log variance


class Fit(NamedTuple):
    coefficients: dict[Term, np.ndarray]
    log_risk: np.ndarray  # the posterior mean, as districts × periods
    covariance: np.ndarray  # between each district's periods

    @property
    def variance(self) -> np.ndarray:
        return self.covariance.diagonal(axis1=1, axis2=2)


class _State(NamedTuple):
    """Normal observations that stand in for the counts, and what follows from them."""

    weight: np.ndarray
    score: np.ndarray
    log_variances: np.ndarray
    posterior: Posterior
    fitted: np.ndarray  # cases
    objective: float


def has_counts(cases: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Where there is a count to learn from. NaN is not one."""
    return np.isfinite(cases) & np.isfinite(expected) & (cases >= 0) & (expected > 0)


def check_any_case(cases: np.ndarray) -> None:
    """Refuse counts that are all zero."""
    if not cases.any():
        raise InputError(
            tr(
                "The spatial count model has no case to learn from. Check the cases field, or "
                "pool more years."
            )
        )


def fit_counts(
    cases: np.ndarray,
    expected: np.ndarray,
    terms: Sequence[Term],
    own_terms: Sequence[OwnTerm],
    places: np.ndarray,
    feedback: Feedback,
) -> Fit:
    """The posterior of the log relative risk, for counts given as districts × periods.

    A cell without counts adds nothing and is predicted. `places` only orders the work. Raises
    InputError where there is no case, and rather than return a fit that has not converged.
    """
    counted = has_counts(cases, expected)
    cases, expected = np.where(counted, cases, 0.0), np.where(counted, expected, 0.0)
    check_any_case(cases)
    # With the terms centred on the overall ratio, no prior can pull the total away from the cases.
    ratio = cases.sum() / expected.sum()
    model = TermSum(terms, own_terms, places, feedback)
    try:
        found = _Ascent(model, cases, expected * ratio).run(feedback)
    except np.linalg.LinAlgError:
        found = None
    if found is None:
        raise InputError(
            tr(
                "The spatial count model did not converge. Check the cases and expected cases for "
                "a wrong value, pool more years, or use fewer predictors."
            )
        )
    return Fit(model.by_term(found.coefficients), np.log(ratio) + found.mean, found.covariance)


class _Ascent:
    def __init__(self, model: TermSum, cases: np.ndarray, expected: np.ndarray) -> None:
        self._model = model
        self._cases = cases
        self._expected = expected
        self._scales = np.array([spread.scale for spread in model.spreads])
        self._lifts = np.array([spread.lift for spread in model.spreads])

    def run(self, feedback: Feedback) -> Posterior | None:
        """The posterior at the top of the objective, or None if that is not reached."""
        state = self._start()
        stride, last_step = np.ones(len(self._scales)), np.zeros(len(self._scales))
        for done in range(_MOST_ROUNDS):
            feedback.progress(1 - 0.85**done)
            before, step = state, self._variance_step(state)
            # The update creeps where the evidence is flat, so lengthen steps that keep their sign.
            stride = np.where(step * last_step > 0, np.minimum(stride * 2, 30), 1)
            state, last_step = self._moved(before, 1, step * stride), step
            if not state.objective >= before.objective:
                state, last_step = self._careful_step(before), np.zeros(len(step))
            if _has_settled(state, before):
                return state.posterior
        return None

    def _start(self) -> _State:
        risk = (self._cases + 1) / (self._expected + 1)
        fitted = self._expected * risk
        # A prior's mode is lift × scale, and a variance that counts cannot tell creeps to it.
        log_variances = 2 * np.log(np.maximum(_FIRST_SD, self._lifts / 2) * self._scales)
        return self._state(fitted, fitted * np.log(risk) + self._cases - fitted, log_variances)

    def _state(self, weight: np.ndarray, score: np.ndarray, log_variances: np.ndarray) -> _State:
        log_variances = np.clip(log_variances, *_LOG_VARIANCE_RANGE)
        posterior = self._model.posterior(weight, score, np.exp(log_variances))
        # A wild trial must lose on its objective, not overflow.
        fitted = self._expected * np.exp(np.minimum(posterior.mean + posterior.variance / 2, 100))
        log_prior = self._lifts * log_variances / 2 - np.exp(log_variances / 2) / self._scales
        log_likelihood = (self._cases * posterior.mean - fitted).sum()
        objective = log_likelihood - posterior.divergence + log_prior.sum()
        return _State(weight, score, log_variances, posterior, fitted, objective)

    def _variance_step(self, state: _State) -> np.ndarray:
        """The log of the ratio of what pulls each variance up to what pulls it down."""
        up = state.posterior.squares + self._lifts
        down = state.posterior.freedom + np.exp(state.log_variances / 2) / self._scales
        return np.log(np.maximum(up, 1e-12) / np.maximum(down, 1e-12))

    def _moved(self, state: _State, share: float, variance_step: np.ndarray | float) -> _State:
        """After `share` of a Newton step, and a step in the log variances."""
        score = state.fitted * state.posterior.mean + self._cases - state.fitted
        return self._state(
            state.weight + share * (state.fitted - state.weight),
            state.score + share * (score - state.score),
            state.log_variances + np.clip(variance_step, -_LONGEST_STEP, _LONGEST_STEP),
        )

    def _careful_step(self, state: _State) -> _State:
        """The Newton step and then the variances' step, each as far as it helps."""
        nearer = _halve_until_better(state, lambda share: self._moved(state, share, 0))
        step = np.clip(self._variance_step(nearer), -_LONGEST_STEP, _LONGEST_STEP)
        return _halve_until_better(nearer, lambda share: self._moved(nearer, 0, share * step))


def _halve_until_better(state: _State, move: Callable[[float], _State]) -> _State:
    trials = (move(0.5**halvings) for halvings in range(_MOST_HALVINGS))
    return next((trial for trial in trials if trial.objective >= state.objective), state)


def _has_settled(state: _State, before: _State) -> bool:
    """Whether the fit has stopped moving, and has stopped where the counts put it."""
    change = np.abs(state.posterior.mean - before.posterior.mean).max()
    mismatch = np.abs(state.fitted - state.weight).sum() / state.weight.sum()
    gain = state.objective - before.objective
    return max(change, mismatch) < _RISK_TOLERANCE and gain < _OBJECTIVE_TOLERANCE
