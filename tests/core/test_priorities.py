import numpy as np

from benchmarks import plans
from tests.support.frames import run, squares, to_frame, to_layer
from tests.support.helpers import close, legend, refused

PLACES = {
    "rr": [1.0, 2.0, None, 0.5, 1.0],
    "pop_scr": [1000, 500, 700, 2000, 1000],
    "exp_scr": [1.0, 0.5, 0.7, 2.0, 1.5],
    "asr_sm": [10.0, 20, None, 5, 10],
}


def plan(**parameters):
    return run("priorities", INPUT=to_layer(PLACES, squares(5)), **parameters)


def test_a_plan_worked_by_hand():
    result = plan(COUNT=2)
    table = to_frame(result["OUTPUT"])
    close(table["priority"], [3, 1, np.nan, 4, 2])
    close(table["per_1000"], [1, 2, np.nan, 0.5, 1.5])
    close(table["cum_people"], [2500, 500, np.nan, 4500, 1500])
    close(table["chosen"], [0, 1, np.nan, 0, 1])
    close([result["PEOPLE"], result["SHARE"]], [1500, 2.5 / 4.5])
    assert legend(result["OUTPUT"]) == ["1", "2", "Later", "No data"]


def test_a_budget_is_never_passed():
    assert [plan(BUDGET=people)["PEOPLE"] for people in (2499, 2500, 10**6)] == [1500, 2500, 4500]
    with refused("500 people", "BUDGET"):
        plan(BUDGET=499)


def test_a_rate_is_not_taken_for_a_risk():
    with refused("'asr_sm'", "not a relative risk", "RISK_FIELD"):
        plan(RISK_FIELD="asr_sm")


def test_the_plan_nears_the_best_possible_and_beats_the_raw_rates(data):
    ours, raw = np.transpose([plans.yields(seed) for seed in range(8)])
    assert ours.mean() >= 0.95
    assert ours.min() >= 0.93  # a single registry can fall short of the mean: see publishing.md
    assert (ours > raw).all()
