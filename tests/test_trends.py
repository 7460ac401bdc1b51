"""cca:trends as an analyst meets it."""

import numpy as np
import pandas as pd
import pytest
from qgis.core import (
    QgsDateTimeRange,
    QgsFeatureRequest,
    QgsVectorLayer,
    QgsVectorLayerTemporalContext,
)
from qgis.PyQt.QtCore import QDateTime

from tests.support.frames import Log, run, squares, to_frame, to_layer
from tests.support.helpers import close, drawn_colours, legend, refused

CODES = [f"{number:03}" for number in range(60)]
CHANGE = np.repeat([-0.05, 0, 0.05], 20)  # in log risk a year, from south to north


def series(periods=range(2010, 2020), years=1, size=20_000, change=CHANGE):
    """Counts without noise, of `size` expected cases a year."""
    table = pd.DataFrame({"code": CODES, "change": change}).merge(
        pd.DataFrame({"period": periods, "years": years}), how="cross"
    )
    risk = np.exp(table.pop("change") * (table["period"] + table["years"] / 2 - 2015))
    expected = size * table["years"] * 1.0
    return table.assign(cases=(expected * risk).round(), expected=expected, asr=8 * risk)


def trends(table, log=None, **parameters):
    districts = to_layer({"code": CODES}, squares(60))
    given = {"AREA_FIELD": "code", "SERIES": to_layer(table), "SMOOTHED": "memory:"}
    return run("trends", log, INPUT=districts, **given | parameters)


def test_the_change_and_the_risks_are_those_put_in():
    table, result = series(), trends(series())
    districts, smoothed = to_frame(result["OUTPUT"]), to_frame(result["SMOOTHED"], geometry=True)
    close(districts["apc"], 100 * np.expm1(CHANGE), atol=0.3)
    close(districts["p_rising"], 0.5 + 10 * CHANGE, atol=0.2)
    close(districts["rr_last"], np.exp(4.5 * CHANGE), 0.02)
    assert smoothed["code"].equals(table["code"])
    close(smoothed[["period", "asr_sm"]], table[["period", "asr"]], 0.02)
    assert smoothed["geometry"][599].centroid.distance(squares(60)[59]) == 0
    assert not smoothed["forecast"].any() and result["FORECAST_CHECK"] == ""


def test_the_change_is_per_calendar_year_and_a_forecast_follows_a_short_last_period():
    result = trends(series([2005, 2010, 2015, 2020], [5, 5, 5, 2]), FORECAST=2)
    close(to_frame(result["OUTPUT"])["apc"], 100 * np.expm1(CHANGE), atol=0.1)
    north = to_frame(result["SMOOTHED"]).tail(3)
    close(north[["period", "years", "forecast"]], [[2020, 2, 0], [2022, 5, 1], [2027, 5, 1]])
    close(north["rr"], np.exp(0.05 * np.array([6, 9.5, 14.5])), 0.02)
    assert (north["rr_hi"] / north["rr_lo"]).is_monotonic_increasing


def test_asking_for_a_forecast_changes_no_estimate():
    plain, further = (to_frame(trends(series(size=5), FORECAST=n)["OUTPUT"]) for n in (0, 3))
    close(plain.drop(columns="code"), further.drop(columns="code"), 1e-4, 1e-4)


def test_the_check_says_which_won():
    table, log = series(), Log()
    check = trends(table, log, FORECAST=1)["FORECAST_CHECK"]
    assert check.startswith("The forecast beat") and "2019" in check and "forecast beat" in log
    table.loc[table["period"] == 2019, "cases"] = table.query("period == 2018")["cases"].to_numpy()
    assert trends(table, FORECAST=1)["FORECAST_CHECK"].startswith("'No change' beat")
    table.loc[table["period"] < 2019, "cases"] = 0
    assert "could not be checked" in trends(table, FORECAST=1)["FORECAST_CHECK"]


def test_gaps_are_filled_and_a_district_that_is_never_covered_is_null():
    table = series([2010, 2011, 2012, 2015, 2016, 2019])
    late = (table["code"] == "055") & (table["period"] < 2016)
    table.loc[late | (table["code"] == "000"), ["cases", "expected", "asr"]] = np.nan
    result = trends(table)
    districts, smoothed = to_frame(result["OUTPUT"]), to_frame(result["SMOOTHED"])
    assert districts.iloc[0, 1:].isna().all() and smoothed["rr"][:6].isna().all()
    close(districts["apc"][1:], 100 * np.expm1(CHANGE[1:]), atol=0.5)
    close(smoothed["rr"][late], np.exp(0.05 * (table["period"][late] - 2014.5)), 0.04)


def test_periods_after_the_last_counts_are_marked_as_forecasts():
    table = series()
    table.loc[table["period"] == 2019, ["cases", "expected"]] = np.nan
    result = trends(table)
    close(to_frame(result["SMOOTHED"])["forecast"], table["period"] == 2019)
    close(to_frame(result["OUTPUT"])["rr_last"], np.exp(3.5 * CHANGE), 0.02)


@pytest.mark.parametrize("total", [1, 8, 100, 1_000_000])
def test_any_number_of_cases_keeps_its_total_and_shows_no_false_trend(total):
    cases = np.random.default_rng(total).multinomial(total, np.full(600, 1 / 600))
    result = trends(series().assign(cases=cases, expected=total / 600), FORECAST=1)
    smoothed = to_frame(result["SMOOTHED"]).query("forecast == 0")
    close(smoothed["rr"].mean(), 1, 0.05)
    assert to_frame(result["OUTPUT"])["p_rising"].between(0.025, 0.975).all()


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (series([2010, 2015], 5), ("at least 3 periods", "SERIES")),
        (series([2010, 2011, 2012], 5), ("from 2010", "count twice")),
        (series(range(1940, 2021)), ("81 periods", "limit is 80")),
        (series().assign(cases=0), ("no case",)),
    ],
)
def test_a_series_that_cannot_show_a_trend_is_refused(table, words):
    with refused(*words):
        trends(table)


def test_the_map_is_red_where_rising_blue_where_falling_and_pale_in_doubt():
    layer = trends(series())["OUTPUT"]
    colours = drawn_colours(layer)
    assert all(len(each) == 1 for each in colours)
    assert colours[0] == ["#2166ac"] and colours[59] == ["#b2182b"]
    assert colours[30] in (["#f8ebe4"], ["#e4edf3"])
    assert legend(layer)[0] == "Rising by over 4%"


def test_a_saved_series_plays_one_period_at_a_time(tmp_path):
    table, path = series([2005, 2010, 2015, 2020], [5, 5, 5, 2]), str(tmp_path / "periods.gpkg")
    layer = QgsVectorLayer(trends(table, FORECAST=1, SMOOTHED=path)["SMOOTHED"])
    layer.loadDefaultStyle()  # QgsVectorLayer() itself resets the stored temporal settings
    context = QgsVectorLayerTemporalContext()
    context.setLayer(layer)
    assert layer.temporalProperties().isActive()
    for year, period in ((2005, 2005), (2009, 2005), (2010, 2010), (2021, 2020), (2022, 2022)):
        start, end = (QDateTime(each, 1, 1, 0, 0) for each in (year, year + 1))
        frame = QgsDateTimeRange(start, end, True, False)
        shown = layer.temporalProperties().createFilterString(context, frame)
        features = layer.getFeatures(QgsFeatureRequest().setFilterExpression(shown))
        assert [feature["period"] for feature in features] == [period] * 60
