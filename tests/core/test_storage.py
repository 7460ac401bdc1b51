import contextlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cca_incidence.cca_qgis_plugin.core.errors import InputError
from cca_incidence.cca_qgis_plugin.core.evaluation.verdict import findings
from cca_incidence.cca_qgis_plugin.core.storage import model_file
from tests.support.frames import Log, run, squares, to_frame, to_layer
from tests.support.helpers import close, drawn_colours, output, refused

STORED = Path(__file__).parents[1] / "data"


def predict(frame, path, **parameters):
    return output(
        "predict", INPUT=to_layer(frame, squares(len(frame))), MODEL_FILE=str(path), **parameters
    )


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(files, path):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def test_a_file_predicts_as_the_libraries_did(train, small_study, tmp_path):
    frame = small_study.assign(asr=small_study["asr"].where(small_study.index % 6 > 0))
    live = to_frame(train(frame, MODEL_FILE=str(tmp_path / "m.ccamodel"))["PREDICTIONS"])[::6]
    for number, key in enumerate(["lm", "rf", "nn", "xgb", "risk"]):
        close(
            predict(frame, tmp_path / "m.ccamodel", MODEL=number)["pred"][::6],
            live[f"pred_{key}"],
            1e-5,
        )


@pytest.mark.parametrize("version", [int(p.stem[7:]) for p in STORED.glob("format-*.ccamodel")])
def test_every_released_format_opens_and_predicts_the_same(version):
    """The files were trained on the synthetic sample, and must never be regenerated."""
    path, expected = (
        STORED / f"format-{version}.ccamodel",
        pd.read_csv(STORED / f"format-{version}.csv"),
    )
    assert len(findings(model_file.load(path).evaluation)) >= 4
    layer = to_layer(
        expected.filter(regex="^(?!pred|geometry)"), expected["geometry"], "EPSG:32647"
    )
    for number in range(5):
        result = output("predict", INPUT=layer, MODEL_FILE=str(path), MODEL=number)
        close(result[["pred", "pred_hi"]], expected[[f"pred_{number}", f"pred_hi_{number}"]])


def test_the_present_format_has_a_test_file():
    assert (STORED / f"format-{model_file.VERSION}.ccamodel").exists()


def test_format_1_opens_whole_keeps_its_best_model_everywhere_and_says_what_it_holds():
    path, expected = STORED / "format-1.ccamodel", pd.read_csv(STORED / "format-1.csv")
    evaluation, log = model_file.load(path).evaluation, Log()
    assert evaluation.districts["name"][0] == "Synthetic North 1"
    assert list(evaluation.predictions) == ["train", "test", "kfold", "spatial", "region"]
    layer = to_layer(expected.drop(columns="geometry"), expected["geometry"], "EPSG:32647")
    close(output("predict", log, INPUT=layer, MODEL_FILE=str(path))["pred"], expected["pred_4"])
    assert "Train the model again before you share it" in log


def test_a_stored_model_predicts_new_districts_about_as_well_as_it_scored(train, tmp_path):
    random, path = np.random.default_rng(8), tmp_path / "m.ccamodel"
    frame = pd.DataFrame(random.normal(size=(2400, 2)), columns=["a", "b"]).assign(expected=15.0)
    frame["asr"] = frame["cases"] = random.poisson(15 * np.exp(0.4 * frame["a"]))
    result = train(frame[:400], REGION=None, MODEL_FILE=str(path), METRICS="memory:")
    scores = to_frame(result["METRICS"]).query("scheme == 'kfold'")["rmse"].to_numpy()
    for number in range(5):
        rows = predict(frame[400:], path, MODEL=number)
        assert ((rows["pred"] - rows["asr"]) ** 2).mean() ** 0.5 < 1.1 * scores[number]
        assert rows["asr"].between(rows["pred_lo"], rows["pred_hi"]).mean() > 0.92


def test_a_member_with_a_default_may_be_absent(trained, small_study, tmp_path):
    files = members(trained["MODEL_FILE"])
    manifest = json.loads(files["model.json"])
    del manifest["content"]["evaluation"]["options"]["folds"]
    path = repack(files | {"model.json": json.dumps(manifest)}, tmp_path / "m.ccamodel")
    assert model_file.load(path).evaluation.options.folds == 5
    assert b"Regressor" not in files["model.json"]


def test_applicability_and_intervals(trained, small_study):
    rows = small_study.loc[[5] * 5].assign(expected=[2, 200, 20, 20, 20])
    rows["a"] = [*rows["a"][:3], 40, np.nan]
    layer = run(
        "predict", INPUT=to_layer(rows, squares(5)), MODEL_FILE=trained["MODEL_FILE"], MODEL=0
    )["OUTPUT"]
    result = to_frame(layer)
    close(result["applicable"], [1, 1, 1, 0, np.nan])
    reach = result["pred_hi"] - result["pred"]
    assert reach[0] > 1.5 * reach[2] > 1.5 * reach[1]
    assert [len(colours) for colours in drawn_colours(layer)] == [1, 1, 1, 2, 1]


def test_a_new_region_gets_the_errors_of_regions_left_out(train, small_study, tmp_path):
    frame = small_study.assign(
        asr=np.repeat([5, 40, 20], 40) + small_study["a"], b=np.arange(120) // 40
    )
    train(frame, MODELS=[1], MODEL_FILE=str(tmp_path / "m.ccamodel"))
    known, new = (
        predict(frame.assign(region=name), tmp_path / "m.ccamodel") for name in ("NORTH", "Laos")
    )
    assert ((new["pred_hi"] - new["pred"]) > 3 * (known["pred_hi"] - known["pred"])).all()


def test_without_regions_a_far_place_gets_the_errors_of_spatial_blocks(
    train, small_study, tmp_path
):
    path = str(tmp_path / "m.ccamodel")
    row, column = np.divmod(np.arange(120.0), 10)
    frame = small_study.assign(
        a=row, b=column, asr=20 + 9 * np.sin(row / 1.3) + 9 * np.sin(column / 1.3)
    )
    train(frame, MODELS=[1], REGION=None, MODEL_FILE=path)
    near, far = (
        output("predict", INPUT=to_layer(frame, squares(120, side=side)), MODEL_FILE=path)[-30:]
        for side in (0.1, 1)
    )
    close(far["pred"], near["pred"])
    assert (far["pred_hi"] - far["pred"]).mean() > 1.5 * (near["pred_hi"] - near["pred"]).mean()


def test_missing_predictors_and_models_are_named(train, small_study, tmp_path):
    train(MODELS=[0], MODEL_FILE=str(tmp_path / "m.ccamodel"))
    with refused("no field 'b'"):
        predict(small_study.drop(columns="b"), tmp_path / "m.ccamodel")
    with refused("does not hold", "Linear regression"):
        predict(small_study, tmp_path / "m.ccamodel", MODEL=1)


def test_a_newer_format_is_refused_by_name(small_study, tmp_path):
    newer = {"model.json": json.dumps({"format": "ccamodel", "version": 7})}
    with refused("new.ccamodel", "version 7", "Update"):
        predict(small_study, repack(newer, tmp_path / "new.ccamodel"))


@pytest.mark.parametrize("fault", ["cycle", "pickle", "huge header", "shared array", "cut short"])
def test_unsound_files_are_refused(trained, small_study, tmp_path, fault):
    files = members(trained["MODEL_FILE"])
    manifest = json.loads(files["model.json"])
    trees = manifest["content"]["models"]["rf"]["predictor"]["function"]
    children = np.load(io.BytesIO(files[trees["children"]]))
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    )
    faults = {
        "cycle": npy(children * 0),
        "pickle": npy(np.array([print], object)),
        "huge header": header.getvalue(),
    }
    files[trees["children"]] = faults.get(fault, files[trees["children"]])
    if fault == "shared array":
        manifest["content"]["models"]["xgb"]["predictor"]["function"] = trees
    path = repack(files | {"model.json": json.dumps(manifest)}, tmp_path / "bad.ccamodel")
    if fault == "cut short":
        path.write_bytes(path.read_bytes()[:-300])
    with refused("bad.ccamodel", "damaged"):
        predict(small_study, path)


def test_a_file_that_unpacks_past_the_limit_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.ccamodel", "w") as archive:
        archive.writestr("model.json", "{}")
        archive.getinfo("model.json").file_size = 3 * 10**9
    with pytest.raises(InputError, match="limit"):
        model_file.load(tmp_path / "big.ccamodel")


def slots(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node[:2]):
        yield node, key
        if isinstance(child, (dict, list)):
            yield from slots(child)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_any_change_gives_our_error_or_a_usable_file(trained, tmp_path):
    random, original, refusals = np.random.default_rng(1), members(trained["MODEL_FILE"]), 0
    values = [None, -1, 1e308, "", "arrays/0.npy", [], {}, [[1]], True]
    arrays = [np.zeros(0), np.zeros((2, 2)), np.full(2, np.nan), np.array([-5, 10**9])]
    for _ in range(150):
        files, manifest = dict(original), json.loads(original["model.json"])
        places = list(slots(manifest))
        node, key = places[random.integers(len(places))]
        if str(node[key]) in files:
            files[node[key]] = npy(arrays[random.integers(len(arrays))])
        else:
            node[key] = values[random.integers(len(values))]
        refusals += 1
        with contextlib.suppress(InputError):
            bundle = model_file.load(
                repack(files | {"model.json": json.dumps(manifest)}, tmp_path / "m")
            )
            assert findings(bundle.evaluation)
            refusals -= 1
    assert refusals > 100
