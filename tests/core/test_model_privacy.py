"""Ways to get a district's rate from a model file, with its public predictors and place.

Each is first shown to work on what is not protected: the fitted model, or a format 1 file.
"""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely

from cca_incidence.cca_qgis_plugin.core.evaluation.verdict import findings
from cca_incidence.cca_qgis_plugin.core.feedback import Feedback
from cca_incidence.cca_qgis_plugin.core.learners.catalogue import Options
from cca_incidence.cca_qgis_plugin.core.learners.fitting import fit
from cca_incidence.cca_qgis_plugin.core.rows import TrainingRows, places_of
from cca_incidence.cca_qgis_plugin.core.storage import model_file
from tests.support.frames import squares, to_frame

COUNT = 91  # odd, so that the median is a district's own rate


@pytest.fixture(scope="module")
def study():
    """Small counts, and a region of one district."""
    random = np.random.default_rng(7)
    a, b = random.normal(size=(2, COUNT))
    expected = random.uniform(3, 9, COUNT)
    cases = 1 + random.poisson(expected * np.exp(0.7 * a + 0.4 * np.sin(np.arange(COUNT) / 9)))
    return pd.DataFrame(
        {
            "name": [f"Secret {n}" for n in range(COUNT)],
            "region": ["alone", *np.repeat(["north", "south"], 45)],
            "a": a,
            "b": b,
            "cases": cases,
            "expected": expected,
            "asr": 10 * cases / expected,
        }
    )


@pytest.fixture(scope="module")
def rows(study):
    places = places_of(shapely.get_coordinates(shapely.centroid(squares(COUNT))))
    region = pd.factorize(study["region"], sort=True)[0]
    counts = study[["asr", "cases", "expected"]].to_numpy().T
    return TrainingRows(study[["a", "b"]].to_numpy(), places, region, *counts)


@pytest.fixture(scope="module")
def made(train, study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    files = {"MODEL_FILE": str(folder / "m.ccamodel"), "REPORT": str(folder / "r.html")}
    return train(study, RF_TREES=200, **files)


@pytest.fixture(scope="module")
def shared(made):
    return model_file.load(Path(made["MODEL_FILE"]))


def unprotected(key, rows):
    options = Options()
    options.settings["RF_TREES"] = 200
    return next(fit(key, [rows], options, Feedback())).predictor


def contents(path):
    """The text of a file, and every number in it."""
    with zipfile.ZipFile(path) as archive:
        text = archive.read("model.json").decode()
        arrays = [np.load(io.BytesIO(archive.read(n))).ravel() for n in archive.namelist()[1:]]
    written = np.array(re.findall(r"-?\d+\.\d+", text), float)
    return text, np.concatenate([written, *arrays])


def found(wanted, numbers):
    """How many of `wanted` are among `numbers`, to ten digits."""
    return sum(np.isclose(numbers, value, 1e-10, 0).any() for value in wanted)


def test_no_name_rate_or_held_out_prediction_is_in_the_file(made, study):
    old = Path(__file__).parents[1] / "data/format-1.ccamodel"
    rates = model_file.load(old).evaluation.observed
    assert found(rates, contents(old)[1]) == len(rates)

    text, numbers = contents(made["MODEL_FILE"])
    held_out = to_frame(made["PREDICTIONS"]).filter(regex="^pred_(lm|rf|nn|xgb|risk)")
    assert "Secret" not in text
    assert not found(study["asr"], numbers)  # the baseline of "alone" would be one
    assert not found(held_out.to_numpy().ravel(), numbers)


def test_the_scale_of_a_line_gives_neither_the_middle_nor_the_highest_rate(shared, rows):
    def recovered(line):
        lowest = line.target.apply(rows.y.min(keepdims=True)[:, None])[0]
        return [4 * line.target.unit[0], *line.target.invert((line.highest + lowest) / 2, 1)]

    assert found(recovered(unprotected("lm", rows)), rows.y) == 2
    assert not found(recovered(shared.models["lm"].predictor), rows.y)


def leaves_reached(model, rows):
    """For each district and tree, the number of the leaf."""
    trees, z = model.function, model.inputs.apply(rows.x).astype(np.float32)
    node = np.tile(trees.roots, (len(z), 1))
    while (inner := trees.feature[node] >= 0).any():
        right = np.take_along_axis(z, trees.feature[node].astype(int), 1) > trees.value[node]
        node = np.where(inner, trees.children[node, right.astype(int)], node)
    return node


def test_leaves_of_one_district_give_no_rate(shared, rows):
    def recovered(model):
        leaves = model.function.value[leaves_reached(model, rows)] * len(model.function.roots)
        rates = model.target.invert(leaves, 1)
        return np.isclose(rates, rows.y[:, None], 1e-9).any(axis=1).mean()

    assert recovered(unprotected("rf", rows)) > 0.5
    assert recovered(shared.models["rf"].predictor) == 0


@pytest.mark.parametrize("key", ["rf", "xgb"])
def test_solving_the_leaves_gives_no_rate(made, shared, rows, key):
    """Each leaf is about the mean of its districts, which makes thousands of equations."""
    published = to_frame(made["PREDICTIONS"])[f"pred_{key}"].to_numpy()

    def beyond_published(values):
        return values - np.polynomial.Polynomial.fit(published, values, 1)(published)

    def learnt(model):
        node = leaves_reached(model, rows)
        seen = model.function.value[node]
        if key == "xgb":  # a leaf is a twentieth of what the trees before it left over
            seen = 20 * seen + seen.cumsum(axis=1) - seen
        members = node[:, :, None] == np.unique(node)
        sums = (members * seen[:, :, None]).sum(axis=(0, 1))
        solved = np.linalg.lstsq(members.any(axis=1).T, sums, rcond=None)[0]
        rates = model.target.invert(solved * (1 if key == "xgb" else seen.shape[1]), 1)
        return np.corrcoef(beyond_published(rates), beyond_published(rows.y))[0, 1]

    assert learnt(unprotected(key, rows)) > 0.8  # XGBoost leaves a fifth of the rows unfitted
    assert abs(learnt(shared.models[key].predictor)) < 0.3


def test_the_heights_of_the_spatial_surface_give_no_residual(made, shared, rows):
    """With a knot on each district, a height is in proportion to cases less fitted cases."""
    predicted = to_frame(made["PREDICTIONS"])["pred_risk"]
    residual = rows.cases - rows.expected * predicted / 10

    def learnt(model):
        finest = max(model.surface.surfaces, key=lambda surface: len(surface.heights))
        nearest = finest.kernel.at(rows.places).argmax(axis=1)
        return np.corrcoef(finest.heights[nearest], residual)[0, 1]

    assert learnt(unprotected("risk", rows)) > 0.4  # even though the fit rounds its heights
    assert learnt(shared.models["risk"].predictor) < 0.2


def test_a_line_that_passes_through_one_district_is_not_kept(train, study, tmp_path):
    frame = study.assign(b=(study.index == 5) * 1.0)
    frame.loc[5, "asr"] = 99.0
    path = tmp_path / "m.ccamodel"
    train(frame, MODELS=[0], TRANSFORM=1, MODEL_FILE=str(path))
    x = frame[["a", "b"]].to_numpy()
    design = np.c_[np.ones(COUNT), x]
    assert design[5] @ np.linalg.lstsq(design, frame["asr"], rcond=None)[0] == pytest.approx(99)
    line = model_file.load(path).models["lm"].predictor
    assert line.predict(TrainingRows(x, *[np.zeros(COUNT)] * 5))[5] < 50


def test_rows_keep_no_order_and_no_predictor_made_from_cases(train, study, tmp_path):
    path = tmp_path / "m.ccamodel"
    frame = study.sort_values("asr").assign(sir=lambda rows: rows["asr"] / 10)
    train(frame, MODELS=[0], PREDICTORS=["b", "sir"], REGION=None, MODEL_FILE=str(path))
    bundle = model_file.load(path)
    np.testing.assert_array_equal(bundle.training, np.c_[np.sort(study["b"]), np.zeros(COUNT)])
    assert (np.diff(bundle.footprint[:, 2]) >= 0).all()


def test_no_figure_is_of_a_few_districts(shared):
    e = shared.evaluation
    alone = e.metrics[e.metrics["region"] == "alone"]
    assert len(alone)
    assert alone[["rmse", "mae"]].isna().all(axis=None)
    assert e.groups["n"].min() >= 10
    # Nor does the lone district's error follow from the whole, less the other regions.
    others = np.array([e.scores("kfold", name).rmse for name in ("north", "south")])
    assert all(float(f"{value:.2g}") == value for value in others.ravel())
    assert "baseline" not in shared.models


def test_a_lone_district_is_no_test_of_a_new_region(train, study, tmp_path):
    path = tmp_path / "m.ccamodel"
    train(study.replace("south", "north"), MODELS=[0], MODEL_FILE=str(path))
    e = model_file.load(path).evaluation
    assert e.scores("region")["n"].max() == 1
    assert e.scores("region")["rmse"].isna().all()
    assert e.gains("region", "lm").filter(["gain", "low", "high"]).isna().all(axis=None)
    assert "is untested" in " ".join(map(str, findings(e)))


def test_the_report_has_no_dot_for_a_single_district(made, study):
    """Beside published predictions, a dot would give that district's rate."""
    page = Path(made["REPORT"]).read_text("utf-8")
    clouds = [re.findall(r"M([\d.]+) [\d.]+h0", path) for path in re.findall(' d="(.*?)"', page)]
    assert 0 < max(map(len, clouds)) < 10
    assert "Each dot is a group" in page
    assert "Secret" not in page
