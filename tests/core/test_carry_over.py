"""Predictions for a region without a registry, and the verdict that they carry."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import bootstrap

from cca_incidence.cca_qgis_plugin.core.evaluation.schemes import make_splits
from cca_incidence.cca_qgis_plugin.core.learners.catalogue import Options
from cca_incidence.cca_qgis_plugin.core.rows import Rows
from tests.support.frames import Log, run, squares, to_frame, to_layer
from tests.support.helpers import close, drawn_colours, legend

NO_COUNTS = {"CASES_FIELD": None, "EXPECTED_FIELD": None, "TRANSFORM": 1}


def regions(levels, slope, count=40, seed=1):
    """`b` tells each region's level; `a` tells the differences within it, if `slope` is not 0."""
    random, level = np.random.default_rng(seed), np.repeat(levels, count)
    a = random.normal(size=len(level))
    return pd.DataFrame(
        {
            "region": np.repeat([f"R{n}" for n in range(len(levels))], count),
            "a": a,
            "b": level + random.normal(0, 0.5, len(level)),
            "asr": 20 + level + slope * a + random.normal(0, 1, len(level)),
        }
    )


@pytest.fixture
def applied(train, tmp_path):
    """Trains on a frame, and predicts it again with its second half in a new region."""

    def go(frame, models, **choice):
        log, path = Log(), str(tmp_path / "m.ccamodel")
        trained = train(frame, log, MODELS=models, MODEL_FILE=path, **NO_COUNTS)
        moved = frame.assign(region=frame["region"].where(frame.index % 2 == 0, "Laos"))
        layer = to_layer(moved, squares(len(moved)))
        return log, trained, run("predict", INPUT=layer, MODEL_FILE=path, **choice)

    return go


def test_a_pooled_score_from_the_regions_levels_is_not_carrying_over(applied):
    log, _, result = applied(regions([0, 5, 10, 15], slope=0), [0])
    assert "On regions left out, its R² is 0.9" in log
    assert "Linear regression does not carry over" in log
    assert "above 0: 0 of 4. It fails in: R" in log
    rows = to_frame(result["OUTPUT"])
    assert (rows["applicable"] == 1).all()
    assert list(rows["reliable"]) == [1, 0] * 80
    assert [len(colours) for colours in drawn_colours(result["OUTPUT"])] == [1, 2] * 80
    assert "80 of 160" in result["VERDICT"]
    assert "Do not use it to map places without a registry" in result["VERDICT"]


def test_a_model_that_holds_within_regions_is_reliable_in_a_new_one(applied):
    _, _, result = applied(regions([0, 5, 10, 15], slope=3), [0])
    assert (to_frame(result["OUTPUT"])["reliable"] == 1).all()
    assert "may carry over" in result["VERDICT"]


def test_a_new_region_is_predicted_by_the_model_that_carries_over(applied):
    frame = regions([0, 10, 20, 30], slope=3, count=100)
    frame["asr"] += 3 * np.sign(frame["a"]) * (frame["a"].abs() < 0.8)
    frame["b"] = frame["b"].round(-1)
    log, trained, default = applied(frame, [0, 1])
    assert trained["BEST_MODEL"] == "rf"
    assert "Linear regression does clearly better in new regions" in log
    line, forest = (applied(frame, [0, 1], MODEL=number)[2] for number in (0, 1))
    rows = to_frame(default["OUTPUT"])
    close(rows["pred"][::2], to_frame(forest["OUTPUT"])["pred"][::2])
    close(rows["pred"][1::2], to_frame(line["OUTPUT"])["pred"][1::2])
    assert (rows["reliable"] == 1).all()
    assert not to_frame(forest["OUTPUT"])["reliable"][1::2].any()
    assert "Linear regression does clearly better" in forest["VERDICT"]


def test_training_treats_a_province_without_a_registry_as_predicting_does(train, tmp_path):
    frame, path, log = regions([0, 5, 10, 15, 7], slope=0), str(tmp_path / "m.ccamodel"), Log()
    frame.loc[(frame["region"] == "R4") | (frame.index == 0), "asr"] = np.nan
    layer = train(frame, log, MODELS=[0, 1], MODEL_FILE=path, **NO_COUNTS)["PREDICTIONS"]
    again = run("predict", INPUT=to_layer(frame[160:], squares(40)), MODEL_FILE=path)["OUTPUT"]
    rows, shared = to_frame(layer), ["pred", "pred_lo", "pred_hi", "reliable"]
    assert list(rows["reliable"]) == [1] * 160 + [0] * 40
    close(rows[shared][160:], to_frame(again)[shared])
    assert [len(colours) for colours in drawn_colours(layer)] == [1] * 160 + [2] * 40
    assert legend(again) == legend(layer)  # though its own values span one class
    assert "is hatched: District 161, District 162, District 163 and 37 more" in log


def test_many_regions_are_left_out_whole_in_as_many_groups_as_folds():
    random = np.random.default_rng(1)
    region = random.integers(77, size=2000)
    rows = Rows(np.zeros((2000, 1)), random.normal(size=(2000, 3)), region)
    splits = [split for split in make_splits(rows, Options()) if split.scheme == "region"]
    assert len(splits) == 5
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(2000))
    assert not any(set(region[split.train]) & set(region[split.test]) for split in splits)


def test_with_many_regions_the_limits_resample_regions(train):
    frame = regions(np.random.default_rng(2).normal(0, 2, 20), slope=1, count=12)
    result = train(frame, MODELS=[0], PREDICTORS=["a"], FOLDS=20, METRICS="memory:", **NO_COUNTS)
    scores = to_frame(result["METRICS"]).query("model == 'lm' and scheme == 'region'")
    squares_by_region = scores.dropna(subset="region")["rmse"].to_numpy() ** 2
    limits = bootstrap((squares_by_region,), np.mean, method="percentile", random_state=1)
    overall = scores[scores["region"].isna()].iloc[0]
    close(overall[["rmse_lo", "rmse_hi"]], np.sqrt(limits.confidence_interval), 0.04)
