"""Rates by period and annual change, against R, and the same files at coarser levels."""

import numpy as np
import pandas as pd
import pytest
import shapely

from tests.support.frames import run, squares, to_frame, to_layer
from tests.support.helpers import close, forms_parameters, refused
from tools.headless import thai_parameters

TABLES = dict.fromkeys(("SUMMARY", "SERIES", "REGION_SERIES"), "memory:")


@pytest.mark.parametrize(("number", "sex"), [(0, "Both"), (1, "Male"), (2, "Female")])
def test_new_mexico_by_year_and_its_annual_change(data, number, sex):
    folder = data / "reference/new_mexico_lung"
    counties = pd.read_csv(folder / "population.csv")["county"].unique()
    result = run(
        "asr",
        INPUT=to_layer({"county": counties}, squares(len(counties))),
        REGION="county",
        CASES=str(folder / "cases.csv"),
        POPULATION=str(folder / "population.csv"),
        START_YEAR=1973,
        END_YEAR=1991,
        SEX=number,
        **TABLES,
    )
    expected = pd.read_csv(folder / "expected_asr_by_year.csv").query("sex == @sex")
    by_region = to_frame(result["REGION_SERIES"]).fillna({"region": "ALL"})
    for table, key in ((by_region, "region"), (to_frame(result["SERIES"]), "code")):
        both = table.merge(expected, left_on=[key, "period"], right_on=["county", "year"])
        assert len(both) == len(table)
        close(both[["asr_x", "cases_x", "pyears"]], both[["asr_y", "cases_y", "py"]], 1e-9)
    r = pd.read_csv(folder / "expected_eapc.csv").query("sex == @sex").set_index("county")
    ours = to_frame(result["SUMMARY"]).fillna({"region": "ALL"}).set_index("region").loc[r.index]
    known = ours["eapc"].notna()
    assert (r.loc[~known, "zero_years"] >= 18).all()
    close(ours.loc[known, "eapc"], r.loc[known, "glm_eapc"], 0, 1e-5)
    slope, low = (np.log1p(r[name] / 100) for name in ("glm_eapc", "glm_lo"))
    widened = slope - (slope - low) * np.sqrt(r["glm_dispersion"].clip(lower=1))
    close(ours.loc[known, "eapc_lo"], 100 * np.expm1(widened[known]), 2e-3, 1e-3)


def test_periods_and_regions_add_up(data):
    result = run("asr", **thai_parameters(), **TABLES, REGIONS="memory:", PERIOD_YEARS=4)
    districts, series = to_frame(result["OUTPUT"], True), to_frame(result["SERIES"])
    assert series[["period", "years"]][:3].to_numpy().tolist() == [[2012, 4], [2016, 4], [2020, 2]]
    sums = ["cases", "pyears", "expected"]
    close(series.groupby("code", sort=False)[sums].sum(), districts[sums])
    regions, summary = to_frame(result["REGIONS"], True), to_frame(result["SUMMARY"])
    assert regions.drop(columns="geometry").equals(
        summary[:-1].astype({"region": regions["region"].dtype})
    )
    close(shapely.area(regions["geometry"]).sum(), shapely.area(districts["geometry"]).sum(), 1e-3)
    close(summary["mf_ratio"], summary["asr_m"] / summary["asr_f"])
    crude_error = np.sqrt(1 / summary["cases_m"] + 1 / summary["cases_f"])
    close(np.log(summary["mf_hi"] / summary["mf_ratio"]), 1.96 * crude_error, 0.06)


def test_the_same_files_give_a_map_by_amphoe_or_province(data):
    thai = thai_parameters()
    tambons = to_frame(thai["INPUT"], geometry=True)
    for level in ("ADM2_PCODE", "ADM1_PCODE"):
        shapes = tambons.groupby(level)["geometry"].agg(shapely.union_all)
        coarse = {
            "INPUT": to_layer({"code": shapes.index}, shapes),
            "AREA_FIELD": "code",
            "REGION": None,
        }
        by_region = to_frame(run("asr", **thai | {"REGION": level}, SUMMARY="memory:")["SUMMARY"])
        close(to_frame(run("asr", **thai | coarse)["OUTPUT"])["asr"], by_region["asr"][:-1])


def test_a_series_needs_dates(data):
    with refused("dates", "CASE_DATE"):
        run("asr", **forms_parameters(data) | {"CASE_DATE": None}, RECOGNISE=False, **TABLES)
