"""What the count model stores: enough to predict, and too little to give a count away."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.count_accuracy import QUIET, bare, with_counts
from benchmarks.count_studies import matern_field, places_of
from cca_incidence.cca_qgis_plugin.core.risk.surface import RiskSurface, fit_surface
from cca_incidence.cca_qgis_plugin.core.storage.codec import decode, encode
from tests.support.frames import squares
from tests.support.helpers import close


def log_risk(surface, rows):
    return surface.log_risk(rows.x, rows.places, rows.region)


def test_a_large_map_is_stored_with_its_field_within_the_limit_of_knots():
    random, places = np.random.default_rng(1), places_of(squares(3000, 50))
    truth = 0.4 * matern_field(places, 30, 1.5, random)
    rows = with_counts(bare(places), random.poisson(11 * np.exp(truth)), np.full(3000, 11.0))
    seen = random.random(3000) < 0.8
    surface = fit_surface(rows.take(seen), QUIET)
    assert any(part.kernel.local for part in surface.surfaces)
    assert sum(len(part.heights) for part in surface.surfaces) <= 2000
    assert np.std((log_risk(surface, rows) - truth)[~seen]) < 0.15

    arrays = []
    content = encode(surface, lambda array: arrays.append(array) or len(arrays) - 1)
    close(log_risk(decode(content, RiskSurface, arrays.__getitem__), rows), log_risk(surface, rows))


@pytest.mark.parametrize("alone_in", ["its region", "a predictor", "the sea"])
def test_a_district_on_its_own_does_not_get_its_count_back(alone_in):
    random, places = np.random.default_rng(1), places_of(squares(100))
    truth, rows = np.exp(0.4 * matern_field(places, 15, 1.5, random)), bare(places)
    if alone_in == "the sea":
        places[:3] = places_of(squares(3, side=3)) + 300
    elif alone_in == "a predictor":
        rows = replace(rows, x=np.append(10, np.full(99, -0.1))[:, None])
    else:
        rows = replace(rows, region=np.append(0, 1 + np.arange(99) // 33))
        truth *= np.array([1, 0.5, 1, 2])[rows.region]
    cases, predicted = random.poisson(20 * truth), []
    for count in (4, 100):
        cases[0] = count
        surface = fit_surface(with_counts(rows, cases, np.full(100, 20.0)), QUIET)
        predicted.append(np.exp(log_risk(surface, rows)[0]) / cases.sum())
    close(*predicted, 0.03)  # it counts only in the total


@pytest.mark.parametrize("seed", range(4))
def test_the_few_cases_of_a_rare_cancer_leave_no_trace_on_the_map(seed):
    cases = np.random.default_rng(seed).multinomial(5, np.full(100, 0.01))
    rows = with_counts(bare(places_of(squares(100))), cases, np.full(100, 0.05))
    assert not any(part.heights.any() for part in fit_surface(rows, QUIET).surfaces)
