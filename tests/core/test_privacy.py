import numpy as np
import pytest

from tests.support.frames import run, squares, to_frame, to_layer
from tests.support.helpers import output, refused
from tools.headless import sample_parameters


def test_only_harmless_fields_remain_beside_a_hidden_count(sample):
    layer = run("study", **sample_parameters(sample), MODELS=[0], residuals="memory:")["residuals"]
    for step, parameters in (("smoothrates", {}), ("hotspots", {"FIELD": "asr"})):
        layer = run(step, INPUT=layer, **parameters)["OUTPUT"]
    before, after = to_frame(layer), output("suppress", INPUT=layer)
    small = before["cases"] < 16
    harmless = (
        "fid|code|name|region|elev_.*|water_.*|rain_mm|temp_c|pyears|expected|area_km2|pop_dens"
    )
    shown = after[small].dropna(axis=1, how="all").columns
    assert not shown[~shown.str.fullmatch(harmless)].size
    one_sex = ~small & (before[["cases_m", "cases_f"]] < 16).any(axis=1)
    assert one_sex.any()
    assert after[one_sex].filter(regex="_[mf](_|$)").filter(regex="cases|asr").isna().all(axis=None)
    assert after.loc[~small, ["cases", "asr", "rr", "observed"]].equals(
        before.loc[~small, ["cases", "asr", "rr", "observed"]]
    )
    assert after.loc[~small & ~one_sex, "asr_f"].notna().sum() > 0
    assert after[["local_i", "res_lm", "res", "pred"]].isna().all(axis=None)  # sums over the hidden


def suppress(frame, **parameters):
    return output("suppress", INPUT=to_layer(frame, squares(len(frame["cases"]))), **parameters)


def test_a_lone_hidden_count_cannot_be_had_from_totals():
    frame = {"cases": [3, 40, 20, 50], "expected": [9.0, 30, 34, 40], "region": list("aaab")}
    assert list(suppress(frame)["expected"].isna()) == [True, False, False, False]
    assert list(suppress(frame, REGION="region")["cases"].isna()) == [True, False, True, False]


@pytest.mark.parametrize(("target", "hidden"), [("asr", False), ("asr_m", True)])
def test_a_modelled_male_rate_goes_with_the_male_count(target, hidden):
    frame = {
        "cases": [40, 60],
        "cases_m": [5, 30],
        "cases_f": [35, 30],
        "asr": [4.0, 6],
        "asr_m": [1.0, 7],
    }
    result = suppress(frame | {"observed": frame[target], "res": [0.5, 0.5]})
    assert list(np.isnan(result["res"])) == [hidden, False]


def test_a_layer_without_counts_is_refused():
    with refused("'cases'"):
        run("suppress", INPUT=to_layer({"asr": [1.0]}, squares(1)))


def test_joined_copies_go_too_and_no_format_turns_null_into_zero(tmp_path):
    frame = {"cases": [3, 40], "cases_2": [3, 40]}
    assert list(suppress(frame)["cases_2"].isna()) == [True, False]
    with refused(".tab"):
        suppress(frame, OUTPUT=str(tmp_path / "out.tab"))
