"""From one case to a million, the count model keeps the total and its limits hold the truth."""

import numpy as np
import pandas as pd
import pytest

from cca_incidence.cca_qgis_plugin.core.risk import solver
from tests.support.frames import Log, run, squares, to_frame, to_layer
from tests.support.helpers import close, output, refused

DISTRICTS = 100
MODEL = {"PREDICTORS": ["a", "b"], "REGION": "region"}


def study(total, seed, spread=0.3):
    """Exactly `total` cases. Log risk varies by `spread`, with `a` and by district."""
    random = np.random.default_rng([total, seed])
    a, own = random.normal(size=(2, DISTRICTS))
    expected = random.lognormal(0, 0.7, DISTRICTS)
    expected *= total / expected.sum()
    truth = np.exp(spread * (0.6 * a + 0.8 * own))
    truth /= np.average(truth, weights=expected)
    cases = random.multinomial(total, truth * expected / total)
    columns = {"a": a, "b": random.lognormal(size=DISTRICTS), "region": np.arange(DISTRICTS) // 34}
    counts = {"cases": cases, "expected": expected, "asr": 10 * cases / expected}
    return pd.DataFrame({**columns, **counts, "truth": truth})


def smoothed(districts, log=None):
    return output("smoothrates", log, INPUT=to_layer(districts, squares(DISTRICTS)), **MODEL)


@pytest.mark.parametrize("spread", [0, 0.3])
@pytest.mark.parametrize("total", [1, 2, 8, 30, 200, 10_000, 1_000_000])
def test_the_total_is_kept_and_the_limits_cover_the_truth(total, spread):
    results = [smoothed(study(total, seed, spread)) for seed in range(4)]
    for result in results:
        close(result["rr"] @ result["expected"], total, 0.05)
        assert result["rr"].between(result["rr_lo"], result["rr_hi"]).all()
    every = pd.concat(results)
    assert every["truth"].between(every["rr_lo"], every["rr_hi"]).mean() >= 0.9
    assert 0.6 < every["rr"].median() < 1.2


@pytest.mark.parametrize("factor", [1e-6, 1e6])
def test_the_total_is_kept_whatever_the_scale_of_the_expected_cases(factor):
    districts = study(1, 0)
    result = smoothed(districts.assign(expected=districts["expected"] * factor))
    close(result["rr"] @ result["expected"], 1, 0.05)


@pytest.mark.parametrize("total", [8, 30, 200, 1_000_000])
def test_the_learner_stays_near_the_truth(total):
    districts = study(total, 0)
    counts = {"CASES_FIELD": "cases", "EXPECTED_FIELD": "expected"}
    layer = to_layer(districts, squares(DISTRICTS))
    trained = run("train", INPUT=layer, TARGET="asr", MODELS=[4], **MODEL, **counts)
    risk = to_frame(trained["PREDICTIONS"])["pred_risk"] / 10
    close(risk @ districts["expected"], total, 0.25)
    assert np.log(risk / districts["truth"]).std() < 0.6


def test_a_fit_that_has_not_converged_is_refused(monkeypatch):
    monkeypatch.setattr(solver, "_MOST_ROUNDS", 1)
    with refused("did not converge", "pool more years"):
        smoothed(study(200, 0))


def test_a_district_that_lacks_a_predictor_is_smoothed():
    districts, log = study(2000, 0), Log()
    gaps = districts.assign(a=districts["a"].mask(districts.index < 5), b=np.nan)
    result = smoothed(gaps, log)
    assert result[["rr", "rr_lo", "rr_hi", "asr_sm"]].notna().all(axis=None)
    close(result["rr"], smoothed(districts)["rr"], 0.25)
    assert "lack a predictor" in log
