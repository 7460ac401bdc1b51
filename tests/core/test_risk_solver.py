"""The count model's linear algebra against dense formulas, and its fit against known parameters."""

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import block_diag

from cca_incidence.cca_qgis_plugin.core.feedback import Feedback
from cca_incidence.cca_qgis_plugin.core.risk import dissection
from cca_incidence.cca_qgis_plugin.core.risk.kernels import Kernel, map_kernels
from cca_incidence.cca_qgis_plugin.core.risk.posterior import TermSum
from cca_incidence.cca_qgis_plugin.core.risk.solver import fit_counts
from cca_incidence.cca_qgis_plugin.core.risk.terms import OwnTerm, Spread, Term, indicators
from tests.support.helpers import close


def scattered(count, random, km=100):
    return np.column_stack([np.full(count, 6371), random.uniform(0, km, (count, 2))])


@pytest.mark.parametrize("seed", range(6))
def test_the_posterior_is_that_of_a_dense_gaussian_process(seed, monkeypatch):
    monkeypatch.setattr(dissection, "_PATCH_DISTRICTS", 10)
    monkeypatch.setattr(dissection, "_LONGEST_RUN", 7)
    random, count, periods = np.random.default_rng(seed), 90, 1 + seed % 3
    places = scattered(count, random)
    places[:20, 1] += 1000  # a far province
    places[20] = 0  # a district without a polygon
    field = Kernel(places[::3], 25.0, local=True).at(places)
    designs = (
        field,
        field,
        indicators(random.integers(-1, 4, count)),
        random.normal(size=(count, 2)),
    )
    terms = [Term(design, Spread(1), random.normal(size=periods)) for design in designs]
    own = OwnTerm(np.eye(periods) + 1, Spread(1))
    variances = random.uniform(0.05, 1, 5)
    weight = random.uniform(0, 9, (count, periods)) * (random.random((count, periods)) > 0.2)
    score = random.normal(size=weight.shape) * weight
    found = TermSum(terms, [own], places, Feedback()).posterior(weight, score, variances)

    prior = variances[-1] * block_diag(*[own.covariance] * count)
    for term, variance in zip(terms, variances):
        columns = np.kron(sparse.csr_array(term.design).toarray(), term.profile[:, None])
        prior += variance * columns @ columns.T
    precision = np.linalg.inv(prior)
    covariance = np.linalg.inv(precision + np.diag(weight.ravel()))
    mean = covariance @ score.ravel()
    close(found.mean.ravel(), mean)
    blocks = covariance.reshape(count, periods, count, periods)
    close(found.covariance, np.einsum("isit->ist", blocks))
    ratio = precision @ covariance
    divergence = ratio.trace() + mean @ precision @ mean - len(mean) - np.linalg.slogdet(ratio)[1]
    close(found.divergence, divergence / 2)


def test_known_parameters_are_recovered():
    random = np.random.default_rng(1)
    x, expected = random.normal(size=(4000, 1)), random.uniform(2, 20, (4000, 1))
    cases = random.poisson(expected * np.exp(-0.2 + 0.5 * x + random.normal(0, 0.3, x.shape)))
    slope, own = Term(x, None), OwnTerm(np.ones((1, 1)), Spread(1))
    terms = [Term(np.ones_like(x), None), slope]
    fit = fit_counts(cases, expected, terms, [own], scattered(4000, random), Feedback())
    close(fit.coefficients[slope], [0.5], atol=0.02)
    close(np.mean(fit.log_risk - 0.5 * x), -0.2, atol=0.02)
    close(np.mean((fit.log_risk + 0.2 - 0.5 * x) ** 2 + fit.variance), 0.09, 0.1)


@pytest.mark.parametrize("count", [1, 5, 6, 40, 700, 3000])
def test_kernels_keep_to_their_knots_and_ignore_order_and_repeats(count):
    random = np.random.default_rng(count)
    places = scattered(count, random)
    kernels = map_kernels(places, 500)
    assert sum(len(kernel.knots) for kernel in kernels) <= 500
    assert bool(kernels) == (count > 5)
    others = map_kernels(random.permutation(np.vstack([places, places, np.zeros(3)])), 500)
    assert [k.knots.tolist() for k in kernels] == [k.knots.tolist() for k in others]
