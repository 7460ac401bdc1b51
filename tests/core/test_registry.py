"""The rules of cca:asr, on a study small enough to work by hand."""

import numpy as np
import pandas as pd
import pytest
import shapely

from tests.support.frames import Log, run, squares, to_frame, to_layer
from tests.support.helpers import close, refused

# Segi's weights are 0.68 under 40 and 0.32 from 40 on.
PEOPLE = pd.DataFrame(
    [
        (code, sex, age, 1000)
        for code in ("400101", "400102")
        for sex in "mf"
        for age in ("0-39", "40+")
    ],
    columns=["code", "sex", "age", "people"],
)


def cases(*rows):
    return pd.DataFrame(rows, columns=["code", "sex", "age"])


ONE = cases(("400101", "m", 50))


def asr(records=ONE, people=PEOPLE, codes=("400101", "400102"), log=None, **parameters):
    defaults = {
        "INPUT": to_layer({"code": list(codes)}, squares(len(codes)), name="tambons"),
        "CASES": to_layer(records, name="registry"),
        "POPULATION": to_layer(people, name="census"),
        "POP_COUNT": "people",
        "START_YEAR": 2012,
        "END_YEAR": 2021,
        **dict.fromkeys(("AREA_FIELD", "CASE_AREA", "POP_AREA"), "code"),
        **{f"{table}_{name.upper()}": name for table in ("CASE", "POP") for name in ("sex", "age")},
    }
    return to_frame(run("asr", log, **defaults | parameters)["OUTPUT"])


def test_one_case_and_none():
    result = asr()
    close(
        result[["asr", "asr_m", "asr_f", "crude", "pyears", "sir"]],
        [[1.6, 3.2, 0, 2.5, 4e4, 2], [0, 0, 0, 0, 4e4, 0]],
    )
    close(result.loc[1, ["asr_lo", "asr_hi"]], [0, 3.4 * -np.log(0.025)])


def test_unknown_age_scales_and_unknown_sex_counts_only_when_pooled():
    result = asr(cases(("400101", "m", 50), ("400101", "m", 999), ("400102", "9", 50)))
    close(result[["cases", "asr", "asr_m", "asr_f"]], [[2, 3.2, 6.4, 0], [1, 1.6, 0, 0]])
    close(result["expected"].sum(), 3)


def test_rates_that_cannot_be_known_are_null_with_a_note():
    people = pd.concat([PEOPLE, PEOPLE[:4].assign(code="400103", people=[5, 0, 5, 0])])
    records = cases(
        ("400101", "m", 50), ("400102", "m", 999), ("400103", "m", 50), ("400104", "f", 9)
    )
    result = asr(records, people, ["400101", "400102", "400103", "400104", None])
    assert list(result["asr"].isna()) == [False, True, True, True, True]
    assert list(result["rate_note"][1:4]) == [
        "no case of known age",
        "cases in an age band with no people",
        "no population",
    ]
    assert list(result["cases"]) == [1, 1, 1, 1, 0]


def test_a_district_with_one_sex_missing_has_no_pooled_rate():
    result = asr(people=PEOPLE.drop([2, 3]))
    close(result.loc[0, ["asr", "asr_m", "pyears"]], [np.nan, 3.2, np.nan])


def test_without_sex_the_rates_by_sex_are_null():
    close(
        asr(ONE.drop(columns="sex"), CASE_SEX=None).loc[0, ["asr", "asr_m", "cases_m"]],
        [1.6, np.nan, np.nan],
    )


def test_sex_coded_0_and_1_needs_its_meaning():
    records = cases(("400101", 1, 50), ("400102", 0, 50))
    with refused("registry", "'sex'", "'0'", "male and female"):
        asr(records)
    close(asr(records, CASE_MALE="0", CASE_FEMALE="1")["cases_m"], [0, 1])


@pytest.mark.parametrize(
    ("districts", "written"),
    [
        (("TH400101", "TH400102"), 400101),
        ((400101, 400102), "th400101"),
        (("400101", "400102"), 400101.0),
        (("400101", "400102"), "40010107"),
        (("400101", "400102"), "40010100"),
        (("40010100", "40010200"), "400101"),
        (("0400101", "0400102"), 400101),
    ],
)
def test_codes_match(districts, written):
    close(asr(cases((written, "m", 50)), codes=districts)["asr"], [1.6, 0])


def test_codes_never_merge_districts():
    people = PEOPLE.replace({"400101": "0101", "400102": "101"})
    close(asr(cases(("101", "m", 50)), people, ("0101", "101"))["cases"], [0, 1])
    with refused("several districts"):
        asr(cases(("00101", "m", 50)), people, ("0101", "101"))
    with refused("No case counts", "1 outside the districts"):
        asr(cases(("LA400101", "m", 50)), codes=("TH400101", "TH400102"))
    with refused("tambons", "400101", "two districts"):
        asr(codes=("400101", "400101"))


def test_villages_add_up_but_not_with_their_tambon():
    villages = pd.concat(
        [PEOPLE.assign(code=PEOPLE["code"] + moo, people=500) for moo in ("01", "02")]
    )
    close(asr(people=villages)["asr"], [1.6, 0])
    with refused("appears twice", "'code'"):
        asr(people=pd.concat([villages, PEOPLE]))


def test_repeated_strata_name_the_column_and_sum_without_totals():
    parts = pd.concat(
        [
            PEOPLE.assign(zone=z, people=n)
            for z, n in (("urban", 400), ("rural", 600), ("Total", 1000))
        ]
    )
    with refused("census", "'zone'", "SUM_REPEATED"):
        asr(people=parts)
    close(asr(people=parts, SUM_REPEATED=True)["asr"], [1.6, 0])


def test_a_point_on_a_shared_border_counts_once():
    border = shapely.bounds(squares(2))[0, 2]
    points = [shapely.Point(border, 15.05), shapely.Point(100.15, 15.05), shapely.Point(5, 5), None]
    log = Log()
    result = asr(
        log=log, CASES=to_layer(pd.concat([ONE] * 4), points, kind="Point"), CASE_AREA=None
    )
    assert list(result["cases"]) == [1, 1]
    assert "4 cases read = 2 counted + 1 no address + 1 outside the districts" in log


def test_case_points_in_metres_among_degrees_are_refused():
    points = [shapely.Point(100.15, 15.05), shapely.Point(623_600, 1_664_200)]
    with refused("cannot belong to its CRS", "Assign projection"):
        asr(CASES=to_layer(pd.concat([ONE] * 2), points, kind="Point"), CASE_AREA=None)


@pytest.mark.parametrize(
    ("ages", "words"),
    [
        (("0-44", "40+"), ["overlaps"]),
        (("0-34", "40+"), ["35-39"]),
        (("0-39", "40-79"), ["80+"]),
        (("0-17", "18+"), ["multiples of 5"]),
        (("0", "10"), ["too young"]),
        (("young", "old"), ["'young'", "not an age"]),
    ],
)
def test_unusable_bands(ages, words):
    with refused("census", "'age'", *words):
        asr(people=PEOPLE.replace(dict(zip(("0-39", "40+"), ages))))


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"END_YEAR": None}, ["END_YEAR", "PERSON_YEARS"]),
        ({"END_YEAR": 2001}, ["not a period"]),
        ({"CASE_AGE": None, "RECOGNISE": False}, ["CASE_AGE"]),
        ({"POP_AGE": None, "RECOGNISE": False}, ["POP_COLUMNS"]),
        ({"CASE_AREA": None, "records": ONE.drop(columns="code")}, ["CASE_AREA"]),
        ({"CASE_SEX": "gender"}, ["registry", "gender"]),
        ({"codes": ("1", "2")}, ["matches a district"]),
    ],
)
def test_refusals(parameters, words):
    with refused(*words):
        asr(**parameters)


@pytest.mark.parametrize(
    "parameters",
    [{"CASE_SEX": "patient"}, {"CASE_AGE": None, "CASE_BIRTH": "born", "CASE_DATE": "seen"}],
)
def test_errors_give_no_patient_away(parameters):
    records = pd.concat([ONE] * 6).assign(
        patient=[f"Somchai {n}" for n in "abcdef"], born="1951-02-31", seen="2015-01-01"
    )
    with refused("row 1") as caught:
        asr(records, RECOGNISE=False, **parameters)
    assert "omchai" not in str(caught.value)
    assert "1951" not in str(caught.value)


@pytest.mark.parametrize("seed", range(8))
def test_accounting_row_order_and_split_bands(seed):
    random = np.random.default_rng(seed)
    pools = {
        "code": ["400101", "400102", "999999", None],
        "sex": ["m", "f", "9"],
        "age": [*range(100), 999],
        "year": [2011, 2012, 2560, 2021, None],
        "site": ["C22.1", "C24.0", "C22.0", "C24", None],
    }
    records = pd.DataFrame(
        {name: random.choice(np.array(pool, object), 300) for name, pool in pools.items()}
    )
    records = records.map(lambda cell: cell if cell is None else str(cell))
    people = PEOPLE.assign(people=random.integers(100, 9999, 8))
    extra = {"CASE_DATE": "year", "CASE_SITE": "site", "ACCEPT": list(range(12))}
    log = Log()
    result = asr(records, people, log=log, **extra).select_dtypes("number")
    counted = (
        records["code"].isin(pools["code"][:2])
        & records["year"].isin(["2012", "2560", "2021"])
        & records["site"].isin(pools["site"][:2])
    )
    assert result["cases"].sum() == counted.sum()
    account = log.textLog().split("300 cases read = ")[1].splitlines()[0]
    assert sum(int(part.split()[0]) for part in account.split(" + ")) == 300

    shuffled = [table.sample(frac=1, random_state=seed) for table in (records, people)]
    close(asr(*shuffled, **extra).select_dtypes("number"), result, 1e-12)

    young, cut = people[people["age"] == "0-39"], random.integers(1, 5)
    five = pd.concat([people.drop(young.index), young.assign(age="0-4"), young.assign(age="5-39")])
    split = pd.concat(
        [
            five[five["age"] != "0-4"],
            young.assign(age=f"<{cut}", people=40),
            young.assign(age=f"{cut}-4", people=young["people"] - 40),
        ]
    )
    close(
        asr(records, split, **extra).select_dtypes("number"),
        asr(records, five, **extra).select_dtypes("number"),
        1e-12,
    )


YEARLY = pd.concat([PEOPLE.assign(year=year) for year in (2012, 2013)])


def test_yearly_person_years_set_the_period():
    records = pd.concat([ONE.assign(year=year) for year in (2012, 2020)])
    shared = {"PERSON_YEARS": True, "POP_YEAR": "year", "CASE_DATE": "year"}
    close(asr(records, YEARLY, **shared, START_YEAR=None, END_YEAR=None)["asr"], [8, 0])
    with refused("2012 to 2013", "do not cover"):
        asr(records, YEARLY, **shared)


def test_what_would_multiply_a_rate_is_refused():
    with refused("females", "population has none"):
        asr(cases(("400101", "f", 50)), PEOPLE.query("sex == 'm'"))
    with refused("'year'", "holds years"):
        asr(people=YEARLY, SUM_REPEATED=True, RECOGNISE=False)
    with refused("its parts"):
        asr(
            people=pd.concat([PEOPLE, PEOPLE.assign(code=PEOPLE["code"] + "01")]), SUM_REPEATED=True
        )
    with refused("15+", "spans several"):
        asr(cases(("400101", "m", "50-54"), ("400101", "m", "15+")))


def test_a_village_is_not_a_total_for_its_name():
    parts = pd.concat(
        [PEOPLE.assign(village=name, people=500) for name in ("รวมใจ", "บ้านใหม่", "รวม")]
    )
    close(asr(people=parts, SUM_REPEATED=True)["asr"], [1.6, 0])


def test_what_is_assumed_for_want_of_a_column_is_said():
    log = Log()
    asr(log=log)
    assert "every site count" in log
    assert "taken to be in the period" in log


MEN = PEOPLE[PEOPLE["sex"] == "m"].drop(columns="sex")


@pytest.mark.parametrize(
    ("parameters", "words", "finding"),
    [
        ({"people": YEARLY.assign(people=[900] * 12 + [0] * 4)}, ["nobody", "400102"], 11),
        ({"people": PEOPLE.assign(year=1990)}, ["1990", "far from 2012–2021"], 9),
        ({"people": pd.concat([PEOPLE, PEOPLE[::2].assign(age="unknown")])}, ["33%"], 11),
        ({"people": MEN, "POP_SEX": None, "SEX": 1}, ["census", "sexes apart"], 8),
        (
            {"records": ONE.drop(columns="sex"), "CASE_SEX": None, "SEX": 1},
            ["registry", "apart"],
            8,
        ),
        ({"records": pd.concat([ONE.assign(site=s) for s in ("Liver", "Lung")])}, ["'site'"], 7),
    ],
)
def test_a_doubt_stops_the_run_until_it_is_accepted(parameters, words, finding):
    with refused(*words, f"finding {finding},", "ACCEPT"):
        asr(**parameters)
    log = Log()
    assert asr(log=log, ACCEPT=[finding], **parameters)["asr"][0] > 0
    assert "Accepted" in log


def test_placeholders_for_a_point_and_a_birth_date_mean_unknown():
    points = shapely.points([(100.05, 15.05)] * 3 + [(-999, -999), (0, 0)])
    records = pd.DataFrame({"born": ["1950-06-01"] * 2 + ["1900-01-01"] * 3, "diagnosed": "2015"})
    log, unset = Log(), dict.fromkeys(("CASE_AREA", "CASE_AGE", "CASE_SEX"))
    result = asr(log=log, CASES=to_layer(records, points, kind="Point"), ACCEPT=[5], **unset)
    assert "5 cases read = 3 counted + 2 no address" in log
    assert "1 are of unknown age" in log
    close(result["asr"], [4.8, 0])


def test_two_columns_that_fit_and_differ_stop_the_run():
    records = pd.concat([ONE.assign(TOP="220", I10="C221"), ONE.assign(TOP="221", I10="C221")])
    with refused("'TOP', 'I10'", "CASE_SITE"):
        asr(records)
    close(asr(records, CASE_SITE="I10")["cases"], [2, 0])
    close(asr(records.assign(TOP="221"))["cases"], [2, 0])


def test_screening_age():
    close(asr()[["pop_scr", "exp_scr"]], [[2000, 0.05]] * 2)
    assert asr(SCREEN_AGE=50)["pop_scr"].isna().all()  # the band 40+ cannot be split


def test_nested_codes_hide_no_gap_and_no_double_count():
    records, amphoe = cases(*[("400101", "m", 50), ("400103", "f", 60)] * 6), {"codes": ["4001"]}
    with refused("census", "lacks parts", "4001"):
        asr(records, **amphoe)
    counts = cases(("400101", "m", 50), ("400102", "f", 50), ("4001", "m", 50), ("4001", "f", 50))
    with refused("for their parts"):
        asr(counts.assign(n=5), CASE_COUNT="n", **amphoe)
    close(asr(counts[:2].assign(n=5), CASE_COUNT="n", **amphoe)["cases"], [10])


def test_a_file_that_exists_is_not_called_missing(tmp_path):
    (tmp_path / "cases.sav").write_bytes(b"$FL2" + bytes(200))
    with refused("cases.sav", "CSV"):
        asr(CASES=str(tmp_path / "cases.sav"))


def test_a_count_is_recognised_however_its_numbers_are_written():
    close(asr(people=PEOPLE.assign(people="1.000e+03"), POP_COUNT=None)["asr"], [1.6, 0])
