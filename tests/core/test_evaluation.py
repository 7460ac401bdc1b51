import sys

import numpy as np
import pandas as pd
import pytest

from cca_incidence.cca_qgis_plugin.core.feedback import Feedback
from cca_incidence.cca_qgis_plugin.core.learners.catalogue import Options
from cca_incidence.cca_qgis_plugin.core.learners.fitting import fit
from cca_incidence.cca_qgis_plugin.core.rows import TrainingRows
from tests.support.frames import Log, run, squares, to_frame, to_layer
from tests.support.helpers import close, drawn_colours, legend, refused

KEYS = ["lm", "rf", "nn", "xgb", "risk"]
PREDICTED = [f"pred_{key}" for key in KEYS]


def overall(metrics, scheme):
    table = to_frame(metrics)
    return table[table["region"].isna() & (table["scheme"] == scheme)].set_index("model")


def test_scores_are_those_of_the_layers(trained):
    from sklearn import metrics

    rows, residuals = to_frame(trained["PREDICTIONS"]), to_frame(trained["RESIDUALS"])
    scores = overall(trained["METRICS"], "kfold")
    for key in KEYS:
        pair = rows["observed"], rows[f"pred_{key}"]
        expected = [
            metrics.r2_score(*pair),
            metrics.mean_squared_error(*pair) ** 0.5,
            metrics.mean_absolute_error(*pair),
        ]
        close(scores.loc[key, ["r2", "rmse", "mae"]], expected)
        close(residuals[f"res_{key}"], pair[0] - pair[1])
    assert trained["BEST_MODEL"] == scores.loc[KEYS, "rmse"].idxmin()
    close(rows["pred"], rows[f"pred_{trained['BEST_MODEL']}"])
    close([trained["RMSE"], trained["R2"]], scores.loc[trained["BEST_MODEL"], ["rmse", "r2"]])
    assert (scores.loc[KEYS, "r2"] > 0.5).all()
    assert (rows[[*PREDICTED, "pred_lo"]] >= 0).all(axis=None)
    assert len(to_frame(trained["METRICS"])) == 6 * 5 * 4  # models, schemes, regions and all


def test_bootstrap_limits_agree_with_scipy(trained):
    from scipy.stats import bootstrap

    def r2(y, p, axis):
        return 1 - ((y - p) ** 2).mean(axis) / y.var(axis)

    rows = to_frame(trained["PREDICTIONS"])
    limits = bootstrap(
        (rows["observed"], rows["pred_rf"]), r2, paired=True, method="percentile", random_state=1
    )
    close(
        overall(trained["METRICS"], "kfold").loc["rf", ["r2_lo", "r2_hi"]],
        limits.confidence_interval,
        atol=0.02,
    )


def test_the_baseline_is_the_regions_training_mean(trained):
    rows = to_frame(trained["PREDICTIONS"])
    means = [
        rows.loc[(rows["fold"] != r.fold) & (rows["region"] == r.region), "asr"].mean()
        for r in rows.itertuples()
    ]
    close(rows["pred_base"], means)


def test_the_real_predictor_ranks_first(trained):
    importance = to_frame(trained["IMPORTANCE"])
    assert list(importance.query("rank == 1")["predictor"]) == ["a"] * 5
    assert importance.query("predictor == 'b'")["importance"].abs().max() < 0.5


def test_the_split_of_the_study(train):
    sizes = {"a": 199, "b": 131, "c": 124, "d": 100}
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(554, 3)), columns=["asr", "a", "b"]).assign(
        region=np.repeat(list(sizes), list(sizes.values()))
    )
    rows = to_frame(train(frame, MODELS=[0], CASES_FIELD=None, EXPECTED_FIELD=None)["PREDICTIONS"])
    assert dict(rows["split"].value_counts()) == {"train": 388, "test": 166}
    close(
        rows.query("split == 'test'").groupby("region").size(),
        0.3 * np.array(list(sizes.values())),
        atol=1,
    )


def test_noise_cannot_be_predicted(train):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(
        {
            "a": random.normal(size=554),
            "b": random.normal(size=554),
            "cases": random.poisson(10, 554),
        }
    )
    frame = frame.assign(asr=frame["cases"], expected=10.0, region=np.arange(554) // 140)
    log = Log()
    assert (overall(train(frame, log, METRICS="memory:")["METRICS"], "kfold")["r2"] < 0.03).all()
    assert "and it beats the baseline" not in log
    assert "does not carry over" in log


def test_predictors_that_only_mark_the_region_are_found_out(train, small_study):
    random, level = np.random.default_rng(3), np.repeat([5, 25, 12], 40)
    frame = small_study.assign(
        a=np.repeat([0, 1, 2], 40) + random.normal(0, 0.1, 120),
        asr=level + random.normal(0, 2, 120),
    )
    log = Log()
    assert train(frame, log, MODELS=[1])["R2"] > 0.7
    assert "does not beat the baseline" in log
    assert "does not carry over to a new region" in log


def test_a_folds_targets_do_not_reach_its_predictions(train, trained, small_study):
    before = to_frame(trained["PREDICTIONS"])
    mine = before["fold"] == 2
    changed = small_study.copy()
    changed.loc[mine, ["asr", "cases"]] = changed.loc[mine, ["asr", "cases"]] * 30 + 7
    after = to_frame(train(changed)["PREDICTIONS"])
    fields = [*PREDICTED, "pred_base", "fold"]
    close(after.loc[mine, fields], before.loc[mine, fields], 1e-12)
    assert (after.loc[~mine, PREDICTED] != before.loc[~mine, PREDICTED]).any().all()


def test_the_seed_decides(train, trained):
    first = to_frame(trained["PREDICTIONS"])
    pd.testing.assert_frame_equal(to_frame(train()["PREDICTIONS"]), first, check_exact=True)
    assert (to_frame(train(SEED=2, MODELS=[0])["PREDICTIONS"])["fold"] != first["fold"]).any()


def test_missing_values_cost_only_their_district(train, small_study):
    frame = small_study.copy()
    frame.loc[0, "asr"], frame.loc[1, "a"], frame.loc[2, "region"], frame.loc[3, "expected"] = (
        np.nan,
        np.nan,
        None,
        0,
    )
    log = Log()
    rows = to_frame(train(log=log, INPUT=to_layer(frame, [*squares(119), None]))["PREDICTIONS"])
    assert list(np.flatnonzero(rows[[*PREDICTED, "pred_lo"]].isna().any(axis=1))) == [1]
    assert list(np.flatnonzero(rows["split"].isna())) == [0, 1]
    assert "without 'a'" in log


def test_undoing_the_log_keeps_the_mean(train):
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"a": random.normal(size=1500), "b": random.normal(size=1500)})
    frame["asr"] = np.exp(0.4 * frame["a"] + random.normal(0, 0.9, 1500))
    rows = to_frame(train(frame, REGION=None, CASES_FIELD=None, EXPECTED_FIELD=None)["PREDICTIONS"])
    close(rows[PREDICTED[:4]].mean(), [frame["asr"].mean()] * 4, 0.08)  # uncorrected: 0.75 of it


@pytest.mark.parametrize("failure", ["absent", "broken"])
def test_a_missing_library_costs_only_its_model(train, monkeypatch, tmp_path, failure):
    monkeypatch.setitem(sys.modules, "torch", None)
    if failure == "broken":
        monkeypatch.delitem(sys.modules, "torch")
        (tmp_path / "torch.py").write_text("raise OSError('DLL load failed')")
        monkeypatch.syspath_prepend(tmp_path)
    log = Log()
    fields = (
        train(log=log, MODELS=[0, 2], REPORT=str(tmp_path / "r.html"))["PREDICTIONS"]
        .fields()
        .names()
    )
    assert "pred_lm" in fields
    assert "pred_nn" not in fields
    for text in (log.textLog(), (tmp_path / "r.html").read_text("utf-8")):
        assert "torch is needed" in text
        assert "cca:environment" in text


def test_refusals(train, small_study):
    with refused("too few"):
        train(small_study[:12])
    with refused("'asr'", "constant"):
        train(small_study.assign(asr=3.0))
    with refused("no field 'rain'"):
        train(PREDICTORS=["rain"])
    with refused("'name'", "not a number"):
        train(PREDICTORS=["name"])
    with refused("both the target"):
        train(PREDICTORS=["asr"])
    with refused("CASES_FIELD"):
        train(MODELS=[4], CASES_FIELD=None)


def test_styles(trained):
    assert legend(trained["PREDICTIONS"])[:-1] == legend(trained["OBSERVED"])  # but for the hatch
    residuals = to_frame(trained["RESIDUALS"])["res"]
    colours, labels = drawn_colours(trained["RESIDUALS"]), legend(trained["RESIDUALS"])
    assert all(len(drawn) == 1 for drawn in colours)
    assert [colours[i] for i in (residuals.idxmax(), residuals.abs().idxmin())] == [
        ["#b2182b"],
        ["#f7f7f7"],
    ]
    assert "more than predicted" in labels[6]
    assert labels[0].replace("less", "more") == labels[6]


def test_us_counties_agree_with_r(data, tmp_path):
    folder = data / "reference/us_counties"
    predictors = ["deprivation", "pop_structure", "unemployment", "divorce", "median_age"]
    counties, model = str(folder / "counties.gpkg"), str(tmp_path / "m.ccamodel")
    result = run(
        "train",
        INPUT=counties,
        TARGET="asr_male",
        PREDICTORS=predictors,
        MODELS=[0, 1],
        TRANSFORM=1,
        METRICS="memory:",
        MODEL_FILE=model,
    )
    close(overall(result["METRICS"], "kfold").loc["rf", "r2"], 0.33, atol=0.03)
    assert overall(result["METRICS"], "spatial").loc["rf", "r2"] < 0.3
    rows = to_frame(run("predict", INPUT=counties, MODEL_FILE=model, MODEL=0)["OUTPUT"])
    estimates = pd.read_csv(folder / "expected_ols.csv", index_col="term")["estimate"]
    close(rows["pred"], estimates["(Intercept)"] + rows[predictors] @ estimates[predictors], 1e-9)
    # The forest as it is fitted and scored: the file's stand-in does not know the rates.
    rows = rows.dropna(subset=["asr_male", *predictors])
    x, y = rows[predictors].to_numpy(), rows["asr_male"].to_numpy()
    everything = TrainingRows(x, np.zeros((len(y), 3)), np.full(len(y), -1), y, y, y)
    (forest,) = fit("rf", [everything], Options(log_skewed=False), Feedback())
    close(((forest.predictor.predict(everything) - y) ** 2).mean() ** 0.5, 15.994, 0.02)


def test_a_predictor_made_from_the_cases_is_called_out(train):
    log = Log()
    train(log=log, PREDICTORS=["a", "asr_se"], MODELS=[0])
    assert "These scores are too good" in log


def test_training_again_leaves_no_stale_predictions(train, trained):
    fields = train(INPUT=trained["PREDICTIONS"], MODELS=[0])["PREDICTIONS"].fields().names()
    assert "pred_lm" in fields
    assert "pred_rf" not in fields


def test_a_target_with_negative_values(train, small_study):
    log = Log()
    rows = to_frame(train(small_study.assign(asr=small_study["asr"] - 12), log)["PREDICTIONS"])
    assert (rows["pred"] < 0).any()
    assert 0.9 < rows["observed"].between(rows["pred_lo"], rows["pred_hi"]).mean() < 1
    assert "Spatial count model was left out" in log
