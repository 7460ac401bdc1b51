"""A learner takes one file and one entry of the catalogue."""

import shutil

from tests.support.frames import squares, to_frame, to_layer
from tests.support.helpers import save
from tests.support.profiles import Profile
from tools.package import write_zip

RIDGE = """
import numpy as np

from ..rows import Fitted
from .predictors import Network
from .regression import ScaledRows


def fit(sets, options, feedback):
    for training in sets:
        data = ScaledRows(training, options)
        slopes = np.linalg.solve(data.x.T @ data.x + np.eye(data.x.shape[1]), data.x.T @ data.y)
        line = Network([slopes[:, None]], [np.zeros(1)])
        yield Fitted(data.regressor(line, line(data.x)))
"""


def test_a_new_learner_trains_predicts_and_is_suppressed(small_study, tmp_path):
    profile = Profile(tmp_path / "profile")
    shutil.unpack_archive(write_zip(tmp_path), profile.plugins)
    learners = profile.plugins / "cca_incidence/cca_qgis_plugin/core/learners"
    (learners / "ridge.py").write_text(RIDGE)
    catalogue, last = (learners / "catalogue.py").read_text("utf-8"), "    BASELINE: Model("
    entry = '    "ridge": Model(phrase("Ridge"), "ridge"),\n'
    (learners / "catalogue.py").write_text(catalogue.replace(last, entry + last), "utf-8")
    profile.enable()
    districts = save(to_layer(small_study, squares(120)), tmp_path / "d.gpkg")
    files = {name: tmp_path / f"{name}.gpkg" for name in ("PREDICTIONS", "RESIDUALS")}
    model = {"INPUT": districts, "MODEL_FILE": tmp_path / "m.ccamodel"}
    report = tmp_path / "r.html"
    profile.run("train", **model, **files, TARGET="asr", PREDICTORS="a", MODELS=5, REPORT=report)
    assert "Ridge" in report.read_text("utf-8")
    assert "with: Ridge" in profile.run("predict", **model, OUTPUT=tmp_path / "p.gpkg")

    profile.run("suppress", INPUT=files["RESIDUALS"], OUTPUT=tmp_path / "public.gpkg")
    assert to_frame(files["RESIDUALS"])["res_ridge"].notna().all()
    assert to_frame(tmp_path / "public.gpkg")[["res_ridge", "res", "pred"]].isna().all(axis=None)
