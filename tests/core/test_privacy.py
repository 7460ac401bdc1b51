"""Ways to work out a hidden count, each of which must fail."""

import numpy as np
import pandas as pd
import pytest

from tests.support.frames import as_layer, run, squares, to_frame, to_layer
from tests.support.helpers import close, drawn_colours, legend, output, refused
from tools.headless import sample_parameters

TABLES = dict.fromkeys(("SUMMARY", "SERIES", "REGION_SERIES"), "memory:")


@pytest.fixture(scope="module")
def rates(sample):
    return run("asr", **sample_parameters(sample), **TABLES)


@pytest.fixture(scope="module")
def smoothed(rates):
    return run("smoothrates", INPUT=rates["OUTPUT"], REGION="region")["OUTPUT"]


def suppress(frame, **parameters):
    return output("suppress", INPUT=to_layer(frame, squares(len(frame["cases"]))), **parameters)


def test_only_harmless_fields_remain_beside_a_hidden_count(smoothed):
    layer = smoothed
    for step, parameters in (("hotspots", {"FIELD": "asr"}), ("priorities", {})):
        layer = run(step, INPUT=layer, **parameters)["OUTPUT"]
    training = {"TARGET": "asr", "PREDICTORS": ["pop_dens"], "MODELS": [0], "RESIDUALS": "memory:"}
    layer = run("train", INPUT=layer, **training)["RESIDUALS"]
    before, after = to_frame(layer), output("suppress", INPUT=layer)
    small = before["cases"] < 16
    assert set(after[small].dropna(axis=1, how="all")) == set(
        "fid code name region pyears expected area_km2 pop_dens pop_scr exp_scr priority "
        "cum_people chosen asr_class withheld".split()
    )
    assert after.loc[~small, "cases"].equals(before.loc[~small, "cases"])
    one_sex = ~small & (before[["cases_m", "cases_f"]] < 16).any(axis=1)
    assert after[one_sex].filter(regex="(cases|asr)_[mf]").isna().all(axis=None)
    assert after.loc[~small & ~one_sex, "asr_f"].notna().any()
    sums_over_others = ["rr_eb", "local_i", "p_value", "res_lm", "res", "pred", "cum_share"]
    assert after[sums_over_others].isna().all(axis=None)
    for name in ("asr", "asr_lo", "asr_se", "sir", "rr", "asr_sm", "observed", "expected"):
        close(after.loc[~small, name], [float(f"{v:.2g}") for v in before.loc[~small, name]])


def test_the_map_keeps_its_variable_its_breaks_and_every_district(smoothed):
    public = run("suppress", INPUT=smoothed)["OUTPUT"]
    assert [c[0] for c in drawn_colours(public)] == [c[0] for c in drawn_colours(smoothed)]
    assert legend(public) == [*legend(smoothed), "Under 16 cases"]
    hatched = [len(colours) > 1 for colours in drawn_colours(public)]
    assert hatched == list(to_frame(smoothed)["cases"] < 16)
    with refused("suppressed already"):
        run("suppress", INPUT=public)


def test_a_raw_rate_gives_no_class_to_a_hidden_district(rates):
    public = output("suppress", INPUT=rates["OUTPUT"])
    assert set(public.loc[public["cases"].isna(), "asr_class"]) == {"Under 16 cases"}


def test_smoothing_one_sex_goes_with_the_counts_by_sex(rates):
    layer = run("smoothrates", INPUT=rates["OUTPUT"], CASES_FIELD="cases_m")["OUTPUT"]
    public = output("suppress", INPUT=layer)
    assert public.loc[public["cases_m"].isna(), ["rr", "rr_lo", "rr_eb"]].isna().all(axis=None)
    assert public["rr"].notna().any()


@pytest.mark.parametrize(
    ("cases", "hidden"),
    [
        ([3, 40, 20, 50], "x.x."),
        ([15, 15, 20, 50], "xxx."),
        ([0, 0, 70, 50], "xx.x"),
        ([3, 9, 20, 50], "xx.."),
    ],
)
def test_a_total_gives_no_hidden_count(cases, hidden):
    assert list(suppress({"cases": cases})["cases"].isna()) == [mark == "x" for mark in hidden]


@pytest.mark.parametrize("seed", range(25))
def test_districts_and_regions_are_safe_together(seed):
    """No hidden count has one value only, given every total that is published."""
    from scipy.optimize import linprog

    random = np.random.default_rng(seed)
    region = np.sort(random.integers(5, size=14))
    frame = pd.DataFrame({"region": [f"r{n}" for n in region]})
    for sex in ("cases_m", "cases_f"):
        frame[sex] = random.poisson(
            random.choice([0.3, 4, 25, 60], 5)[region] * random.gamma(3, 1 / 3, 14)
        )
    frame["cases"] = frame["cases_m"] + frame["cases_f"]
    summary = frame.groupby("region").sum().reset_index()
    summary.loc[len(summary)] = [None, *frame.iloc[:, 1:].sum()]
    shown = pd.concat(
        [suppress(frame), output("suppress", INPUT=to_layer(summary.assign(districts=1)))]
    )
    members = np.vstack([np.eye(14), np.unique(region)[:, None] == region, np.ones(14)])
    sums = {"cases_m": [[1, 0]], "cases_f": [[0, 1]], "cases": [[1, 1]]}
    known = [(np.kron(w, members[shown[n].notna()]), shown[n].dropna()) for n, w in sums.items()]
    equations = {"A_eq": np.vstack([a for a, _ in known]), "b_eq": np.hstack([b for _, b in known])}
    assert (equations["b_eq"] >= 16).all()
    for name, weights in sums.items():
        for cell in np.kron(weights, np.eye(14)[frame[name] < 16]):
            low, high = (linprog(sign * cell, **equations) for sign in (1, -1))
            assert high.status == 3 or -high.fun - low.fun >= 1  # 3: no upper bound


def test_series_are_rounded_so_that_no_total_gives_a_cell(rates, tmp_path):
    for name in ("SERIES", "REGION_SERIES"):
        before, after = to_frame(rates[name]), output("suppress", INPUT=rates[name])
        assert after.loc[before["cases"] < 16, ["cases", "asr"]].isna().all(axis=None)
        close(after["cases"], (before["cases"] / 5).round().where(after["asr"].notna()) * 5)
        assert after[["period", "pyears"]].equals(before[["period", "pyears"]])
    before.to_csv(tmp_path / "series.csv", index=False)
    close(
        output("suppress", INPUT=str(tmp_path / "series.csv"))["cases"].astype(float),
        after["cases"],
    )
    assert output("suppress", INPUT=rates["SUMMARY"])["cases"].equals(
        to_frame(rates["SUMMARY"])["cases"]
    )


@pytest.mark.parametrize(("target", "hidden"), [("asr", False), ("asr_m", True)])
def test_a_modelled_male_rate_goes_with_the_male_count(target, hidden):
    frame = {"cases": [40, 60], "cases_m": [5, 30], "cases_f": [35, 30]}
    frame |= {"asr": [4.0, 6], "asr_m": [1.0, 7]}
    result = suppress(frame | {"observed": frame[target], "res": [0.5, 0.5]})
    assert np.isnan(result["res"][0]) == hidden


def test_joined_and_renamed_fields_go_unless_kept(tmp_path):
    frame = {
        "code": [1, 2, 3, 4],
        "cases": [3, 9, 40, 90],
        "Smoothed rates_cases": [3, 9, 40, 90],
        "Smoothed rates_rr_eb": [0.5, 0.7, 1.1, 1.3],
        "Hot spots_cluster": ["Low-Low"] * 4,
        "y2012": [1, 4, 2, 45],
        "y2013": [2, 5, 38, 45],
        "as_text": ["3", "9 cases", "40", "90"],
        "income": [1.5, 2.5, 3.5, 4.5],
    }
    result = suppress(frame)
    assert list(result[:2].dropna(axis=1, how="all")) == ["code", "withheld"]
    assert result.loc[2, ["y2012", "y2013", "Smoothed rates_rr_eb"]].isna().all()
    assert list(result.loc[3, ["y2012", "income"]]) == [45, 4.5]
    assert list(suppress(frame, KEEP=["income"])["income"]) == frame["income"]
    with refused("'cases'", "KEEP"):
        suppress(frame, KEEP=["cases"])
    with refused(".tab"):  # it would turn NULL into 0
        suppress(frame, OUTPUT=str(tmp_path / "out.tab"))


def test_a_layer_without_counts_is_refused():
    with refused("'cases'"):
        run("suppress", INPUT=to_layer({"asr": [1.0]}, squares(1)))


def test_an_unusual_region_is_carried_to_suppression():
    people = pd.DataFrame({"code": list("abcdef"), "age": "0+", "population": 10_000})
    districts = people[["code"]].assign(zone=list("xxxyyy"))
    counts = people[["code"]].assign(age="0+", cases=[3, 40, 20, 5, 50, 30])
    tables = {"CASES": to_layer(counts), "POPULATION": to_layer(people), "PERSON_YEARS": True}
    rates = run("asr", INPUT=to_layer(districts, squares(6)), REGION="zone", **tables)["OUTPUT"]
    assert list(output("suppress", INPUT=rates)["cases"].isna()) == [True, False, True] * 2


@pytest.mark.parametrize("to_file", [False, True])
def test_a_map_of_priorities_stays_one(smoothed, tmp_path, to_file):
    plan = run(
        "priorities", INPUT=smoothed, OUTPUT=str(tmp_path / "p.gpkg") if to_file else "memory:"
    )
    public, original = run("suppress", INPUT=plan["OUTPUT"])["OUTPUT"], as_layer(plan["OUTPUT"])
    assert [c[0] for c in drawn_colours(public)] == [c[0] for c in drawn_colours(original)]
    assert to_frame(public)["asr_class"].notna().all()


def test_no_period_is_hidden_alone():
    """A total of 37, less a period that is shown as 20, would leave 15."""
    series = {"code": list("aabb"), "period": [2012, 2017] * 2, "years": 5}
    public = output("suppress", INPUT=to_layer(series | {"cases": [15, 22, 31, 44]}))
    close(public["cases"], [np.nan, np.nan, 30, 45])


@pytest.mark.parametrize("seed", range(15))
def test_maps_of_tambons_and_of_amphoes_are_safe_together(seed):
    from scipy.optimize import linprog

    random = np.random.default_rng(seed)
    codes = [f"TH{p}0{a}0{t}" for p in (40, 52) for a in range(1, 5) for t in range(1, 4)]
    level = np.repeat(random.choice([2, 15, 40], 8), 3)
    tambons = pd.DataFrame({"code": codes, "cases": random.poisson(level)})
    amphoes = tambons.groupby(tambons["code"].str[:6])["cases"].sum().reset_index()
    shown = pd.concat([suppress(tambons), suppress(amphoes.sample(frac=1, random_state=seed))])
    areas = [*shown.dropna(subset="cases")["code"], "TH40", "TH52"]
    members = np.array([tambons["code"].str.startswith(area) for area in areas], float)
    for area in pd.concat([tambons, amphoes]).query("cases < 16")["code"]:
        cell = tambons["code"].str.startswith(area).to_numpy(float)
        known = {"A_eq": members, "b_eq": members @ tambons["cases"]}
        low, high = (linprog(sign * cell, **known).fun for sign in (1, -1))
        assert -high - low >= 1


def test_a_scan_gives_no_p_value_and_no_cluster_that_chance_explains():
    cases = np.full(100, 1)
    cases[[0, 1, 10, 11]], cases[77] = 12, 7
    layer = to_layer({"cases": cases, "expected": 1.0}, squares(100))
    scan = run("scan", INPUT=layer, CLUSTERS="memory:")
    assert list(to_frame(scan["CLUSTERS"])["p_value"] <= 0.05) == [True, False]
    public, table = (output("suppress", INPUT=scan[name]) for name in ("OUTPUT", "CLUSTERS"))
    assert list(public["scan_rank"].dropna().index) == [0, 1, 10, 11]
    assert public[["scan_p", "scan_rr"]].isna().all(axis=None)
    assert (public.loc[[0, 1, 10, 11], "map_class"] == "Cluster 1").all()
    assert list(table.dropna(axis=1, how="all").iloc[0].dropna().index) == (
        "rank districts cases expected rr".split()
    )
    assert table.iloc[1].drop("withheld").isna().all()


def test_a_study_of_very_few_cases_gives_neither_their_number_nor_their_places(sample, tmp_path):
    cases = pd.read_csv(sample / "cases.csv", dtype=str).query("site == 'C22.1'")
    cases.sample(11, random_state=1).to_csv(tmp_path / "few.csv", index=False)
    few = run("asr", **sample_parameters(sample) | {"CASES": str(tmp_path / "few.csv")}, **TABLES)
    plan = run("priorities", INPUT=run("smoothrates", INPUT=few["OUTPUT"])["OUTPUT"])["OUTPUT"]
    harmless = "fid code name region districts period years pyears area_km2 pop_dens pop_scr"
    for table in (plan, *map(few.get, TABLES)):
        left = output("suppress", INPUT=table).dropna(axis=1, how="all")
        assert set(left) <= {*harmless.split(), "withheld"}


@pytest.mark.parametrize("seed", range(6))
def test_the_classes_of_a_rare_cancer_do_not_pick_out_its_patients(sample, tmp_path, seed):
    cases = pd.read_csv(sample / "cases.csv", dtype=str).query("site == 'C22.1'")
    cases.sample(45, random_state=seed).to_csv(tmp_path / "few.csv", index=False)
    few = run("asr", **sample_parameters(sample) | {"CASES": str(tmp_path / "few.csv")})["OUTPUT"]
    smoothed = run("smoothrates", INPUT=few, REGION="region")["OUTPUT"]
    public = run("suppress", INPUT=smoothed)["OUTPUT"]
    assert legend(public)[:-1] == legend(smoothed)
    table = to_frame(public).assign(has_case=to_frame(few)["cases"] > 0)
    by_class = table.groupby(["region", "asr_class"])["has_case"].agg(["sum", "mean"])
    assert by_class.query("sum >= 2")["mean"].max() < 0.5


def test_a_countys_total_gives_no_tract():
    codes = [f"3600{county}00010{tract}" for county in (1, 3) for tract in range(3)]
    public = suppress({"code": codes, "cases": [3, 20, 40, 5, 30, 50]})
    assert list(public["cases"].isna()) == [True, True, False] * 2
