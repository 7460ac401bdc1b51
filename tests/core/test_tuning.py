from pathlib import Path

import numpy as np
import pandas as pd

from cca_incidence.cca_qgis_plugin.core.evaluation import tuning
from cca_incidence.cca_qgis_plugin.core.evaluation.schemes import make_splits
from cca_incidence.cca_qgis_plugin.core.evaluation.validation import validate
from cca_incidence.cca_qgis_plugin.core.feedback import Feedback
from cca_incidence.cca_qgis_plugin.core.learners.catalogue import Options
from cca_incidence.cca_qgis_plugin.core.rows import TrainingRows
from cca_incidence.cca_qgis_plugin.core.storage import model_file
from tests.support.frames import Log, to_frame


def test_the_settings_given_are_tried_first_and_none_twice():
    options = Options(tune=100)
    options.settings["RF_NODE_SIZE"] = 7
    tried = tuning.candidates("rf", options)
    assert tried[0] == {"RF_VARIABLES": 2, "RF_NODE_SIZE": 7}
    assert len({tuple(each.values()) for each in tried}) == len(tried) == 25
    assert len(tuning.candidates("xgb", Options(tune=6))) == 6
    assert tuning.candidates("lm", options) == [{}]


def test_tuning_never_sees_a_fits_test_rows():
    """Whatever a split's test rows hold, its fit picks the same settings and predicts the same."""
    random, options = np.random.default_rng(1), Options(tune=5, folds=2)
    options.settings["RF_TREES"] = 5
    x, places = random.normal(size=(90, 3)), random.normal(size=(90, 3))
    y = x[:, 0] + random.normal(size=90)

    def rows(y):
        return TrainingRows(x, places, np.arange(90) // 45, y, y, y)

    def validated(y):
        return validate("rf", rows(y), splits, options, Feedback())

    splits = make_splits(rows(y), options)
    before, choices = validated(y), set()
    for scheme, _, test in splits:
        changed = y.copy()
        changed[test] = 30 * np.sign(np.sin(5 * x[test, 1]))
        after = validated(changed)
        choices.add(tuple(after.final.chosen.values()))
        np.testing.assert_array_equal(
            after.predictions[scheme][test], before.predictions[scheme][test]
        )
    assert len(choices) > 1  # so a search that did see those rows would have been swayed


def test_the_choice_helps_and_reaches_the_log_the_report_and_the_file(train, tmp_path):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.normal(size=(300, 3)), columns=["a", "b", "asr"])
    frame["asr"] += 0.4 * frame["a"]
    plain = {"MODELS": [1], "RF_TREES": 15, "REGION": None, "FOLDS": 3}
    plain |= {"CASES_FIELD": None, "EXPECTED_FIELD": None}
    log, path, report = Log(), tmp_path / "m.ccamodel", tmp_path / "r.html"
    tuned = train(frame, log, **plain, TUNE=8, MODEL_FILE=str(path), REPORT=str(report))
    untuned = train(frame, **plain)
    assert tuned["R2"] > untuned["R2"] + 0.05
    size = model_file.load(Path(path)).evaluation.tuned["rf"]["RF_NODE_SIZE"]
    assert size >= 20  # the noise calls for large leaves
    assert f"node size {size:g}" in log
    assert f"node size {size:g}" in report.read_text("utf-8")
    assert to_frame(train(frame, **plain, TUNE=1)["PREDICTIONS"]).equals(
        to_frame(untuned["PREDICTIONS"])
    )
