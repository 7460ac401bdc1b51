"""Faults of real registries, put into the Thai reference: the right rate, or a stop that helps."""

import numpy as np
import pandas as pd
import pytest

from tests.support.frames import Log, run, to_frame, to_layer
from tests.support.helpers import close, forms_parameters, output, refused
from tests.support.registries import SOUND, alarm
from tools.headless import thai_parameters

ASR = 9.042262


@pytest.fixture(scope="module")
def thai(data):
    paths = thai_parameters()
    tables = (pd.read_csv(paths[name], dtype=str) for name in ("CASES", "POPULATION"))
    return to_frame(paths["INPUT"], geometry=True), *tables


@pytest.fixture
def cases(thai):
    return thai[1].copy()


@pytest.fixture
def asr(thai, tmp_path):
    """Runs with the layers and years alone, so every column is recognised."""

    def go(cases=thai[1], people=None, districts=None, log=None, **parameters):
        given = {name: thai_parameters()[name] for name in ("INPUT", "CASES", "POPULATION")}
        for name, table in (("CASES", cases), ("POPULATION", people)):
            if table is not None:
                given[name] = str(tmp_path / f"{name.lower()}.csv")
                table.to_csv(given[name], index=False)
        if districts is not None:
            given["INPUT"] = to_layer(districts.drop(columns="geometry"), districts["geometry"])
        years = {"START_YEAR": 2012, "END_YEAR": 2021}
        return run("asr", log, SUMMARY="memory:", **given | years | parameters)

    return go


def some(table, share, seed=0):
    return np.random.default_rng(seed).random(len(table)) < share


def test_columns_and_years_are_recognised_and_logged(asr):
    log = Log()
    result = asr(log=log, START_YEAR=None, END_YEAR=None)
    close(result["OVERALL_ASR"], ASR)
    assert (result["CODE_FIELD"], result["REGION_FIELD"]) == ("ADM3_PCODE", "ADM1_EN")
    assert all(f"'{name}' is taken" in log for name in ("site", "diagnosed", "address", "year"))
    assert "2012 to 2021" in log


def test_columns_are_recognised_in_thai_and_by_content(asr, cases):
    cases.columns = ["เลขทะเบียน", "where", "เพศ", "อายุ", "seen", "what"]
    close(asr(cases)["OVERALL_ASR"], ASR)


def test_a_count_column_is_recognised(asr, cases):
    cases["diagnosed"], cases["age"] = cases["diagnosed"].str[:4], cases["age"].astype(int) // 5 * 5
    counts = cases.drop(columns="case_id").value_counts().rename("cases").reset_index()
    close(asr(counts)["OVERALL_ASR"], ASR)


@pytest.mark.parametrize("block", ["52", "4001", "8401"])
def test_a_block_without_cases_is_not_covered(asr, thai, cases, block):
    districts, _, people = thai
    inside = districts["ADM3_PCODE"].str[2:].str.startswith(block)
    cases = cases[~cases["address"].str.startswith(block)]
    result = asr(cases, SERIES="memory:")
    rates = to_frame(result["OUTPUT"])
    assert list(rates["asr"].isna()) == list(inside)
    assert rates.loc[inside, ["cases", "expected", "pyears", "unstable"]].isna().all(axis=None)
    assert rates.loc[inside, ["pop_dens", "pop_scr", "exp_scr", "rate_note"]].notna().all(axis=None)
    assert to_frame(result["SERIES"])["cases"].isna().sum() == 10 * inside.sum()
    close(result["OVERALL_ASR"], asr(cases, people, districts[~inside])["OVERALL_ASR"])
    assert to_frame(asr(cases, ACCEPT=[0, 1])["OUTPUT"]).loc[inside, "asr"].eq(0).all()


def test_a_block_is_found_without_regions_or_nested_codes(asr, thai, cases):
    districts, _, people = thai
    names = {code: f"p{n * 7919 % 1009}x" for n, code in enumerate(districts["ADM3_PCODE"].str[2:])}
    plain = districts[["geometry"]].assign(code=list(names.values()))
    cases = cases[~cases["address"].str.startswith("52")].assign(
        address=lambda t: t["address"].map(names)
    )
    rates = to_frame(
        asr(cases.dropna(), people.assign(code=people["code"].map(names)), plain)["OUTPUT"]
    )
    assert list(rates["asr"].isna()) == list(districts["ADM1_EN"] == "Lampang")


def test_a_region_with_stray_cases_or_a_late_start_is_put_right_by_its_cover(asr, thai, cases):
    districts, in_lampang = thai[0], cases["address"].str.startswith("52")
    with refused("Lampang has", "COVER_FROM"):
        asr(cases[~in_lampang | some(cases, 0.005)])
    late = cases[~in_lampang | (cases["diagnosed"] >= "2017")]
    with refused("Lampang has 0 cases in 2012–2016", "COVER_FROM"):
        asr(late)
    since = districts.assign(since=np.where(districts["ADM1_EN"] == "Lampang", 2560, 2000))
    covered = to_frame(asr(cases, None, since, COVER_FROM="since")["SUMMARY"]).set_index("region")
    recent = to_frame(asr(START_YEAR=2017)["SUMMARY"]).set_index("region")
    close(covered.loc["Lampang", ["asr", "cases"]], recent.loc["Lampang", ["asr", "cases"]])
    since.loc[since["since"] == 2560, "since"] = None
    assert to_frame(asr(late, None, since, COVER_FROM="since")["OUTPUT"])["asr"].isna().sum() == 100


def test_an_incomplete_year_is_left_out_by_other_years(asr, cases):
    cases = cases[cases["diagnosed"] < "2021-04"]
    with refused("last 9 months of 2021", "End the period in 2020", "END_YEAR"):
        asr(cases, START_YEAR=2019)
    whole = asr(END_YEAR=2020)["OVERALL_ASR"]
    close(asr(cases, END_YEAR=2020)["OVERALL_ASR"], whole)
    close(asr(cases, START_YEAR=None, END_YEAR=None)["OVERALL_ASR"], whole)
    with refused("2008–2011", "START_YEAR"):
        asr(START_YEAR=2008)


@pytest.mark.parametrize("since", ["2021", "2000"])
@pytest.mark.parametrize("order", [None, ["address", "age"]])
def test_repeated_rows(asr, cases, since, order):
    twice = pd.concat([cases, cases[cases["diagnosed"] >= since]])
    twice = twice.sort_values(order) if order else twice
    result = asr(twice, EXCLUDED="memory:")
    close(result["OVERALL_ASR"], ASR)
    assert (to_frame(result["EXCLUDED"])["reason"] == "repeated record").sum() == len(twice) - 7729
    with refused("repeat earlier ones"):
        asr(twice.drop(columns="case_id"))
    with refused("repeat earlier ones"):
        asr(twice.assign(case_id=np.arange(len(twice))))


@pytest.mark.parametrize(
    ("column", "share", "change", "words"),
    [
        ("address", 0.4, lambda c: c.str[:4] + "9" + c.str[5:], "unknown district code"),
        ("address", 0.4, lambda c: "9" + c, "unknown district code"),
        ("address", 0.2, lambda c: "", "no address"),
        ("diagnosed", 0.33, lambda c: "", "no date of diagnosis"),
        ("site", 1, lambda c: c.replace("C24.0", "C24"), "lacks its last digit"),
        ("age", 0.1, lambda c: "0", "aged 0"),
        ("age", 0.05, lambda c: "99", "aged 99"),
        ("age", 1, lambda c: (c.astype(int) // 5).clip(0, 17).astype(str), "age groups"),
        ("age", 1, lambda c: ((c.astype(int) // 5).clip(0, 17) + 1).astype(str), "age groups"),
    ],
)
def test_faults_in_the_records_stop_the_run(asr, cases, column, share, change, words):
    rows = some(cases, share)
    cases.loc[rows, column] = change(cases.loc[rows, column])
    with refused("cases.csv", words, "ACCEPT"):
        asr(cases)


def test_districts_recoded_into_another_province_stop_the_run(asr, cases):
    old = cases["address"].astype(int) % 5 < 2
    cases.loc[old, "address"] = "77" + cases["address"].str[2:]
    with refused("match no district", "have no case"):
        asr(cases)


def test_the_remedies_work_and_all_findings_come_at_once(asr, cases):
    cases.loc[some(cases, 0.1), "age"] = "0"
    cases["site"] = cases["site"].replace("C24.0", "C24")
    with refused("UNKNOWN_AGE", "SITES"):
        asr(cases)
    close(asr(cases, UNKNOWN_AGE=0, SITES="C22.1, C24")["OVERALL_ASR"], ASR, 0.03)


def test_faults_in_the_population(asr, thai):
    people = thai[2]
    with refused("2012, 2017, 2021", "censuses", "PERSON_YEARS"):
        asr(PERSON_YEARS=True)
    with refused("in thousands"):
        asr(people=people.assign(population=people["population"].astype(int) / 1000))


def test_cases_of_one_sex_go_over_that_sex(asr, cases):
    female = to_frame(asr()["SUMMARY"])["asr_f"].iloc[-1]
    for result in (asr(cases[cases["sex"] == "2"]), asr(SEX=2)):
        close(result["OVERALL_ASR"], female)
        assert "females, 2012–2021" in result["OUTPUT"].renderer().rootRule().children()[0].label()
        rates = to_frame(result["OUTPUT"])
        assert rates[["asr_m", "cases_m", "rate_note"]].isna().all(axis=None)
    assert asr(cases[cases["sex"] == "2"], SEX=3)["OVERALL_ASR"] < 0.6 * female


@pytest.mark.parametrize(
    "file", ["canreg_deleted.csv", "canreg_short_years.csv", "wonder_subtotals.txt"]
)
def test_exports_need_no_columns_chosen(data, file):
    given = {k: v for k, v in forms_parameters(data).items() if not k.startswith(("CASE", "POP_"))}
    result = output("asr", **given, CASES=str(data / "sources/cases" / file))
    close(result["asr"], pd.read_csv(data / "forms/expected.csv")["asr"], 0, 1e-6)


def test_the_cervix_is_of_women(data):
    result = output("asr", **forms_parameters(data, "../sources/cases/cervix.csv"), SITES="C53")
    close(result["asr"], pd.read_csv(data / "forms/expected.csv")["asr_f"], 0, 1e-6)


@pytest.mark.parametrize("kind", SOUND)
def test_sound_studies_are_not_stopped(data, tmp_path, kind):
    assert [alarm(kind, seed, tmp_path) for seed in range(3)] == [None] * 3


def test_a_stage_or_a_flag_is_no_count(asr, cases):
    staged = cases.assign(N=np.arange(len(cases)) % 3, deaths=some(cases, 0.7) * 1)
    for table in (staged, staged.drop(columns="case_id")):
        close(asr(table)["OVERALL_ASR"], ASR)


def test_a_filter_or_count_under_a_strange_name_stops_the_run(asr, cases):
    bare = cases.drop(columns=["case_id", "diagnosed", "site"])
    strange = {
        "CASE_DATE": cases["diagnosed"].str[:4],
        "CASE_SITE": cases["site"].str.replace(r"\D", "", regex=True),
    }
    for parameter, values in strange.items():
        with refused("'v7'", parameter):
            asr(bare.assign(v7=values), START_YEAR=2016)
    with refused("'v7'", "CASE_COUNT"):
        asr(bare.value_counts().rename("v7").reset_index())


@pytest.mark.parametrize(
    ("column", "code", "words"),
    [
        ("address", "999999", "unknown district code"),
        ("address", "000000", "unknown district code"),
        ("address", "888888", "unknown district code"),
        ("diagnosed", "1900-01-01", "no date"),
        ("diagnosed", "1970-01-01", "no date"),
        ("site", "999", "no site"),
        ("sex", "9", "unknown sex"),
    ],
)
def test_codes_for_unknown_do_not_pass_for_elsewhere(asr, cases, column, code, words):
    cases.loc[some(cases, 0.15), column] = code
    with refused(words):
        asr(cases)


def test_blanks_beside_one_sex_are_not_taken_for_that_sex(asr, cases):
    cases["sex"] = cases["sex"].replace("2", "")
    with refused("unknown sex"):
        asr(cases)
    close(asr(cases, ACCEPT=[5])["OVERALL_ASR"], ASR)


def test_faults_in_one_province_are_found(asr, cases):
    lop_buri = cases["address"].str.startswith("16")
    with refused("repeat earlier ones"):
        asr(pd.concat([cases, cases[lop_buri]]).drop(columns="case_id").sort_values("diagnosed"))
    with refused("Lop Buri has no case in the last 9 months"):
        asr(cases[~lop_buri | (cases["diagnosed"] < "2021-04")], START_YEAR=2019)


def test_a_province_that_joins_late_is_no_trend(asr, thai):
    since = thai[0].assign(since=np.where(thai[0]["ADM1_EN"] == "Khon Kaen", "2016-07-15", "2000"))
    result = asr(districts=since, COVER_FROM="since", REGION_SERIES="memory:")
    total = to_frame(result["SUMMARY"]).iloc[-1]
    assert total["eapc_lo"] < 0 < total["eapc_hi"]
    assert to_frame(result["REGION_SERIES"])["cases"].isna().sum() == 5  # 2016 is only a part


@pytest.mark.parametrize("seed", range(4))
def test_a_thin_first_year_stays_out_of_a_rarer_cancers_period(asr, cases, seed):
    log = Log()
    asr(cases.sample(700, random_state=seed), log=log, START_YEAR=None, END_YEAR=None)
    assert "2012 to 2021" in log


def test_a_province_that_joins_late_leaves_the_others_their_years(asr, thai, cases, tmp_path):
    since = thai[0].assign(since=np.where(thai[0]["ADM1_EN"] == "Khon Kaen", 2016, 2012))
    cases = cases[~cases["address"].str.startswith("40") | (cases["diagnosed"] >= "2016")]
    report = tmp_path / "report.html"
    unset = {"START_YEAR": None, "END_YEAR": None, "REPORT": str(report)}
    found, given = (asr(cases, None, since, COVER_FROM="since", **each) for each in (unset, {}))
    assert found["CASES_COUNTED"] == given["CASES_COUNTED"]
    assert "2016–2021 only, and their rates are for those years: Khon Kaen" in report.read_text()


def test_a_column_of_a_usual_name_is_never_passed_over(asr, cases):
    short = cases.assign(diagnosed=cases["diagnosed"].str[2:4])
    with refused("'diagnosed'", "CASE_DATE"):
        asr(short, START_YEAR=2019)
    chosen = asr(short, START_YEAR=2019, CASE_DATE="diagnosed")
    close(chosen["OVERALL_ASR"], asr(START_YEAR=2019)["OVERALL_ASR"])
    with refused("'site'", "CASE_SITE"):
        asr(cases.assign(site="15" + cases["site"].str[2::2]))  # like ICD-9


def test_copies_that_are_spelt_otherwise_or_scattered(asr, cases):
    respelt = cases.assign(site=cases["site"].str.replace(".", ""))
    scattered = pd.concat([cases, cases[some(cases, 0.15)]]).sort_values("diagnosed")
    for twice in (pd.concat([cases, respelt]), scattered.drop(columns="case_id")):
        with refused("repeat earlier ones"):
            asr(twice)


def test_numbers_that_start_again_each_year_are_no_copies(asr, cases):
    numbers = cases.groupby([cases["diagnosed"].str[:4], cases["address"].str[:2]]).cumcount()
    close(asr(cases.assign(case_id=numbers))["OVERALL_ASR"], ASR)


def test_months_that_are_missing_within_the_period(asr, cases):
    holed = cases[~cases["diagnosed"].between("2020-03", "2020-06-31")]
    with refused("no case from 2020-03 to 2020-06"):
        asr(holed, START_YEAR=2019)
    cases.loc[cases["diagnosed"].str.startswith("2016"), "diagnosed"] = "2016-07-01"
    close(asr(cases)["OVERALL_ASR"], ASR)


def test_a_study_of_one_year_is_judged_by_the_years_around_it(asr, cases):
    one_year, cut = {"START_YEAR": 2021}, cases[cases["diagnosed"] < "2021-04"]
    assert asr(**one_year)["CASES_COUNTED"] == 713
    for table in (cut, cut.assign(diagnosed=cut["diagnosed"].str[:4])):
        with refused("163 cases in 2021", "choose a period without"):
            asr(table, **one_year)


def test_faults_that_are_small_in_all_and_large_in_one_province(asr, thai, cases):
    people, in_surat = thai[2].astype({"population": float}), cases["address"].str[:2] == "84"
    with refused("Surat Thani", "no date of diagnosis"):
        asr(cases.assign(diagnosed=cases["diagnosed"].mask(in_surat & some(cases, 0.3))))
    with refused("Surat Thani has 0 cases among males"):
        asr(cases[~in_surat | (cases["sex"] == "2")])
    for rows in (people["code"].str[:2] == "84", people["year"] == "2021"):
        with refused("in thousands"):
            asr(people=people.assign(population=people["population"] / np.where(rows, 1000, 1)))


def test_canregs_record_status_in_words(asr, cases):
    deleted = cases[some(cases, 0.2)].assign(RECS="Deleted", case_id=lambda t: "x" + t["case_id"])
    close(asr(pd.concat([cases.assign(RECS="Confirmed"), deleted]))["OVERALL_ASR"], ASR)
