"""Real registries against published rates, epitools, asht and IARC's Rcan."""

import pandas as pd
import pytest

from tests.support.frames import run, squares, to_frame, to_layer
from tests.support.helpers import close, output
from tools.headless import thai_parameters


@pytest.fixture
def rates(tmp_path):
    """Rates, indexed by `area`, from tables of counts with the columns area, sex and age."""

    def go(cases, population, **parameters):
        cases.to_csv(tmp_path / "c.csv", index=False)
        population.to_csv(tmp_path / "p.csv", index=False)
        areas = population["area"].unique()
        defaults = {
            "INPUT": to_layer({"area": areas}, squares(len(areas))),
            "AREA_FIELD": "area",
            "CASES": str(tmp_path / "c.csv"),
            "POPULATION": str(tmp_path / "p.csv"),
            "CASE_COUNT": "cases",
            "POP_COUNT": "person_years",
            "PERSON_YEARS": True,
        }
        defaults |= {f"{t}_{n.upper()}": n for t in ("CASE", "POP") for n in ("area", "sex", "age")}
        return output("asr", **defaults | parameters).set_index("area")

    return go


def by_sex(result, expected, suffix=""):
    keys = expected["sex"].astype(str).str[0].str.lower().replace({"1": "m", "2": "f"})
    return [result.loc[area, f"asr_{key}{suffix}"] for area, key in zip(expected["area"], keys)]


def read(path, *area):
    table = pd.read_csv(path).rename(columns={"age_from": "first"})
    return table.assign(area=table[list(area)].astype(str).agg("/".join, axis=1))


def test_simulated_thai_registry(data):
    result = run("asr", **thai_parameters(), EXCLUDED="memory:", SUMMARY="memory:")
    expected = pd.read_csv(data / "thailand/simulated/expected_rates.csv").drop(columns="code")
    expected = expected.fillna({name: 0 for name in expected if name.endswith("_lo")})
    close(to_frame(result["OUTPUT"])[list(expected)], expected, rtol=0, atol=1e-6)
    assert (result["CASES_READ"], result["CASES_COUNTED"]) == (7729, 6439)
    excluded, summary = to_frame(result["EXCLUDED"]), to_frame(result["SUMMARY"])
    assert list(excluded) == ["row", "reason"]
    assert dict(excluded["reason"].value_counts()) == {
        "other site": 1050,
        "outside the period": 200,
        "outside the districts": 40,
    }
    close(summary.iloc[-1][["asr", "asr_lo", "asr_hi"]], [9.042262, 8.818366, 9.275418])
    close(result["OVERALL_ASR"], 9.042262)
    assert list(summary["districts"]) == [199, 100, 124, 131, 554]
    assert summary["cases"][:4].sum() == 6439


def test_published_scottish_rates(data, rates):
    folder = data / "reference/scotland_registry"
    strata = read(folder / "strata.csv", "board", "site").rename(columns={"first": "age"})
    result, published = rates(strata, strata), read(folder / "published_asr.csv", "board", "site")
    published = published[published["sex"] != "All"]
    assert len(published) == 168
    close(by_sex(result, published), published["world_asr"], 0, 1e-6)
    expected = read(folder / "expected_asr_segi.csv", "board", "site")
    close(by_sex(result, expected, "_lo"), expected["asht_lcl"])
    close(by_sex(result, expected, "_hi"), expected["asht_ucl_fay_feuer"])


@pytest.mark.parametrize(
    ("standard", "column"),
    list(enumerate(["asr_segi", "asr_who", "asr_europe1976", "asr_europe2013"])),
)
def test_ci5_with_unknown_ages_and_a_top_band_of_75(data, rates, standard, column):
    keys = ("registry", "site", "sex")
    strata = read(data / "reference/ci5_xii/strata.csv", *keys)
    strata["age"] = strata["first"].fillna(999).astype(int)
    expected = read(data / "reference/ci5_xii/expected_rcan.csv", *keys).set_index("area")
    result = rates(
        strata, strata[strata["person_years"] > 0], STANDARD=standard, CASE_SEX=None, POP_SEX=None
    ).loc[expected.index]
    close(result["asr"], expected[column])
    close(result["cum_risk"], expected["cumrisk_0_74_pct"])
    if standard == 0:
        close(result["asr_3564"], expected["asr_segi_35_64"])


def test_us_2000_standard(data, rates):
    strata = pd.read_csv(data / "reference/intervals/seer_tutorial.csv")
    strata = strata.assign(area="a", age=strata["age_from"], sex="m")
    # SEER keeps ages 0 and 1-4 apart, and published 400.3.
    close(rates(strata, strata, STANDARD=4)["asr"], [400.3], 0, 0.05)


def test_pennsylvania(data, rates):
    folder = data / "reference/pennsylvania"
    strata = read(folder / "strata.csv", "county")
    result = rates(strata, strata, POP_COUNT="population", SUM_REPEATED=True)
    expected = read(folder / "expected_asr_segi.csv", "county").query("race == 'all'")
    pooled, sexes = (
        expected.query("sex == 'both'").set_index("area"),
        expected.query("sex != 'both'"),
    )
    close(
        result[["asr", "asr_lo", "asr_hi", "crude"]],
        pooled.loc[result.index, ["asht_asr", "asht_lcl", "asht_ucl_fay_feuer", "crude"]],
    )
    close(by_sex(result, sexes), sexes["asht_asr"])
    indirect = pd.read_csv(folder / "expected_sir.csv", index_col="county").loc[result.index]
    close(result["expected"], indirect["expected_age_sex_only"])
    for ours, theirs in (("sir_lo", "exact_lcl"), ("sir_hi", "exact_ucl")):
        close(result[ours] * result["expected"], indirect[theirs] * indirect["expected"])
    assert result[["asr_3564", "cum_risk"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("years", "column"), [(range(1973, 1992), "asht_asr"), (range(1975, 1991, 5), "sparse_asr")]
)
def test_new_mexico(data, rates, years, column):
    folder = data / "reference/new_mexico_lung"
    cases, population, expected = (
        read(folder / f"{n}.csv", "county") for n in ("cases", "population", "expected_asr_segi")
    )
    result = rates(
        cases,
        population[population["year"].isin(years)],
        **dict.fromkeys(("CASE_AGE", "POP_AGE"), "age_group"),
        CASE_DATE="date",
        POP_YEAR="year",
        POP_COUNT="population",
        PERSON_YEARS=False,
        START_YEAR=1973,
        END_YEAR=1991,
    )
    close(by_sex(result, expected), expected[column])
