import numpy as np
import pandas as pd
import pytest
import shapely
from pykrige.ok import OrdinaryKriging

from cca_incidence.cca_qgis_plugin.core.covariates import interpolation
from cca_incidence.cca_qgis_plugin.core.geometry.ground import MEAN_RADIUS_KM
from tests.support.frames import Log, squares, to_layer
from tests.support.helpers import close, output, refused

FIELDS = {"X_FIELD": "lon", "Y_FIELD": "lat", "RAIN_FIELD": "rain", "TEMP_FIELD": "temp"}
UNSET = dict.fromkeys(FIELDS)
COMMAS = {"sep": ";", "decimal": ","}
SERIES = {"STATION_FIELD": "station", "DATE_FIELD": "date"}
STATIONS = pd.DataFrame(
    {
        "lon": [99.95, 100.31, 100.1],
        "lat": [15.05, 15.02, 15.4],
        "rain": [1245.5, 936, 1500],
        "temp": [27.5, 26.1, 25],
    }
)


@pytest.fixture
def climate(tmp_path):
    def go(table, log=None, csv=(), **parameters):
        table.to_csv(tmp_path / "s.csv", index=False, **dict(csv))
        parameters = {
            "INPUT": to_layer({}, squares(3)),
            "STATIONS": str(tmp_path / "s.csv"),
            **FIELDS,
            **parameters,
        }
        return output("stationclimate", log, **parameters).filter(["rain_mm", "temp_c"])

    return go


def on_sphere(lonlat):
    lon, lat = np.radians(lonlat).T
    return MEAN_RADIUS_KM * np.column_stack(
        [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
    )


def test_kriging_agrees_with_pykrige(data):
    table = pd.read_csv(data / "thailand/stations_normals_1991_2020.csv")
    lonlat, rain = table[["lon", "lat"]].to_numpy(), table["prcp_annual_mm"].to_numpy()
    targets = np.random.default_rng(1).uniform((98, 7), (105, 20), (50, 2))
    settings = {"psill": 3e5, "range": np.degrees(400 / MEAN_RADIUS_KM), "nugget": 2e4}

    def theirs(rows, points):
        peer = OrdinaryKriging(
            *lonlat[rows].T, rain[rows], "exponential", settings, coordinates_type="geographic"
        )
        return peer.execute("points", *points.T)[0]

    ours = interpolation.Kriging(on_sphere(lonlat), rain, interpolation.Variogram(2e4, 3e5, 400))
    close(ours.at(on_sphere(targets)), theirs(slice(None), targets))
    close(ours.left_out_errors()[:1], rain[0] - theirs(slice(1, None), lonlat[:1]))


def test_the_variogram_of_a_simulated_field_is_recovered():
    random = np.random.default_rng(3)
    places = on_sphere(random.uniform((98, 10), (106, 18), (900, 2)))
    km = np.linalg.norm(places[:, None] - places, axis=2)
    values = random.multivariate_normal(
        np.zeros(900), 4 * np.exp(-3 * km / 150) + np.eye(900), method="cholesky"
    )
    lags = np.array([20, 60, 150])
    close(interpolation.fit_variogram(places, values)(lags), 5 - 4 * np.exp(-3 * lags / 150), 0.25)


def test_kriging_follows_a_trend_and_logs_every_method(climate):
    lon, lat = np.random.default_rng(1).uniform((99.5, 14.5), (101, 15.5), (60, 2)).T
    log = Log()
    result = climate(
        pd.DataFrame({"lon": lon, "lat": lat, "rain": 1000 * (lon - 99), "temp": 25}), log, METHOD=2
    )
    close(result, [[1050, 25], [1150, 25], [1250, 25]], 0.005)
    assert all(word in log for word in ("leave-one-out", "inverse distance", "nearest", "kriging"))


def test_nearest_station(climate):
    close(climate(STATIONS, METHOD=1).iloc[[0, 2]], STATIONS[["rain", "temp"]][:2])


def test_a_point_layer_in_another_crs_equals_the_table(climate):
    x, y = np.radians(STATIONS["lon"]), np.arcsinh(np.tan(np.radians(STATIONS["lat"])))
    points = to_layer(STATIONS, shapely.points(6378137 * x, 6378137 * y), "EPSG:3857", "Point")
    close(climate(STATIONS, STATIONS=points, X_FIELD=None, Y_FIELD=None), climate(STATIONS))


@pytest.mark.parametrize(
    "absent", ["-", -999, -9999, "", "NA", 0, 9999.9, 32767, 65535, 1e20, -3.4e38]
)
def test_a_missing_value_drops_the_station_for_that_variable_alone(climate, absent):
    result = climate(STATIONS.assign(rain=[1245.5, 936, absent]))
    close(result["rain_mm"], climate(STATIONS[:2])["rain_mm"])
    close(result["temp_c"], climate(STATIONS)["temp_c"])


def test_forms_of_the_same_stations(climate):
    clean = climate(STATIONS)
    close(climate(STATIONS, csv={"sep": ";", "decimal": ",", "encoding": "utf-16"}), clean)
    close(climate(STATIONS.assign(lon=[99.95, 100.311, 100.101]), csv=COMMAS, **UNSET), clean, 0.01)
    close(climate(STATIONS, X_FIELD="lat", Y_FIELD="lon"), clean)
    close(climate(pd.concat([STATIONS, STATIONS[:1]])), clean)
    close(climate(STATIONS.assign(rain=["1,245.5", "936", "๑,๕๐๐"])), clean)


MONTHLY_RAIN = np.array([5, 15, 40, 80, 160, 150, 160, 200, 250, 140, 35, 10])


def series(frequency):
    dates = pd.date_range("2012-01-01", "2015-12-31", freq=frequency)
    days = np.where(dates.month == 2, 28.25, dates.days_in_month) if frequency == "D" else 1
    rain = MONTHLY_RAIN[dates.month - 1] / days
    return pd.DataFrame(
        {
            "station": "A",
            "lon": 100,
            "lat": 15,
            "date": dates,
            "rain": rain,
            "temp": 20 + dates.month,
        }
    )


@pytest.mark.parametrize("frequency", ["D", "MS"])
@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
def test_gaps_do_not_bias_a_series(climate, frequency, spelling):
    table = series(frequency)
    table = table[~(table["date"].dt.month.isin([8, 9]) & (table["date"].dt.year < 2015))]
    close(climate(table, csv={"date_format": spelling}, **SERIES), [[1245, 26.5]] * 3)


def test_a_trace_is_no_rain(climate):
    table = series("MS").astype({"rain": object})
    table.loc[table["date"].dt.month == 1, "rain"] = "T"
    close(climate(table, **SERIES)["rain_mm"], [1240] * 3)


def test_a_station_without_a_calendar_month_is_left_out(climate):
    other = series("MS").assign(station="Ban B", lon=100.2, rain=1)
    log = Log()
    result = climate(pd.concat([series("MS"), other[other["date"].dt.month != 9]]), log, **SERIES)
    close(result["rain_mm"], [1245] * 3)
    assert "lack a calendar month" in log
    assert "Ban B" in log


@pytest.mark.parametrize(
    ("table", "parameters", "words"),
    [
        (series("MS").rename(columns={"date": "when"}), {}, ["like a series", "DATE_FIELD"]),
        (series("MS").assign(time=series("MS")["date"][::-1].array), {}, ["'date', 'time'"]),
        (STATIONS.assign(prcp=900), {"RAIN_FIELD": None, "TEMP_FIELD": None}, ["'rain', 'prcp'"]),
        (STATIONS.drop(columns="temp"), {"TEMP_FIELD": None, "NEED_BOTH": True}, ["TEMP_FIELD"]),
        (STATIONS.assign(rain=[104, 78, 125]), {}, ["104 mm", "whole year"]),
        (STATIONS.assign(rain=[49, 37, 1500]), {}, ["2 stations", "37 mm", "about 1500"]),
        (STATIONS.assign(lon=-999, lat=-999), {}, ["Add their coordinates"]),
        (pd.concat([series("MS"), series("MS").assign(rain=1)]), SERIES, ["two values", "rain"]),
        (pd.concat([series("MS"), series("D")[5:6]]), SERIES, ["not a daily series"]),
        (series("W"), SERIES, ["not a daily series"]),
        (series("D").query("date.dt.day < 9"), SERIES, ["no dry day"]),
        (series("D").assign(rain=999.9), SERIES, ["999 mm"]),
        (STATIONS.assign(lon=[100, 100.1, 900]), {}, ["row 3", "total"]),
        (STATIONS.assign(temp=300), {}, ["'temp'", "300"]),
        (STATIONS.assign(lon=500_000, lat=1_700_000), {}, ["nowhere near"]),
        (STATIONS, {"METHOD": 2}, ["variogram"]),
        (STATIONS, {"RAIN_FIELD": "precipitation"}, ["s.csv", "precipitation", "Choose one of"]),
        (STATIONS.rename(columns={"lon": "e"}), {"X_FIELD": None, "Y_FIELD": None}, ["X_FIELD"]),
    ],
)
def test_refusals(climate, table, parameters, words):
    with refused(*words):
        climate(table, **parameters)


@pytest.mark.parametrize(
    "names",
    [
        ["LONGITUDE", "LATITUDE", "PRCP", "TAVG"],
        ["ลองจิจูด", "ละติจูด", "ปริมาณฝนรายปี (มม.)", "อุณหภูมิเฉลี่ย (°C)"],
        ["X", "Y", "Annual rainfall (mm)", "mean_temp"],
    ],
)
def test_columns_are_recognised_and_logged(climate, names):
    log, table = Log(), STATIONS.set_axis(names, axis=1).assign(tmax=35, prcp_jan=3, date="1951-01")
    close(climate(table, log, **UNSET), climate(STATIONS))
    assert all(f"column '{name}' is taken as" in log for name in names)


def test_one_chosen_variable_is_the_only_one_unless_both_are_needed(climate):
    assert list(climate(STATIONS, TEMP_FIELD=None)) == ["rain_mm"]
    close(climate(STATIONS, TEMP_FIELD=None, NEED_BOTH=True), climate(STATIONS))


@pytest.mark.parametrize(
    ("frequency", "parts"),
    [
        ("MS", {"date": "%Y-%m"}),
        ("MS", {"ปี": "%Y", "เดือน": "%m"}),
        ("MS", {"month": "%b"}),
        ("D", {"YEAR": "%Y", "MO": "%m", "DY": "%d"}),
    ],
)
def test_a_series_is_recognised_without_a_station_or_a_date(climate, frequency, parts):
    table = series(frequency)
    dates = {name: table["date"].dt.strftime(spelling) for name, spelling in parts.items()}
    table = table.drop(columns=["station", "date"]).assign(**dates)
    close(climate(table, **UNSET), [[1245, 26.5]] * 3)


def test_a_few_months_are_not_a_year(climate):
    with refused("every calendar month"):
        climate(STATIONS.assign(month=8, rain=400))


def test_annual_rows_of_several_years_are_averaged(climate):
    years = [STATIONS.assign(year=2012 + n, rain=STATIONS["rain"] + n - 2) for n in range(5)]
    close(climate(pd.concat(years)), climate(STATIONS))


@pytest.mark.parametrize(
    ("column", "convert", "remedy"),
    [
        ("rain", lambda mm: mm * 10, {"RAIN_UNIT": 1}),
        ("rain", lambda mm: mm / 25.4, {"RAIN_UNIT": 2}),
        ("temp", lambda c: c * 10, {"TEMP_UNIT": 1}),
        ("temp", lambda c: c * 1.8 + 32, {"TEMP_UNIT": 2}),
        ("temp", lambda c: c + 273.15, {"TEMP_UNIT": 3}),
    ],
)
def test_another_unit_stops_the_run_until_it_is_chosen(climate, column, convert, remedy):
    table = STATIONS.assign(**{column: convert(STATIONS[column])})
    with refused(f"'{column}'", "tenths", *remedy):
        climate(table)
    close(climate(table, **remedy), climate(STATIONS))


def test_a_desert_can_be_allowed(climate):
    with refused("ALLOW_UNUSUAL"):
        climate(STATIONS.assign(rain=[0, 12, 30]))
    close(climate(STATIONS.assign(rain=[0, 12, 30]), ALLOW_UNUSUAL=True, METHOD=1).iloc[0, 0], 0)


def test_zeros_are_missing_even_where_they_are_the_most(climate):
    close(climate(STATIONS.assign(rain=[0, 936, 0], temp=[0, 0, 25])), [[936, 25]] * 3)


@pytest.mark.parametrize("code", [888.8, 999.9, 8888, -99.9])
def test_codes_in_daily_rain_are_gaps(climate, code):
    table = series("D")
    table.loc[::50, "rain"] = code
    close(climate(table)["rain_mm"], [1245] * 3)


@pytest.mark.parametrize("frequency", ["D", "MS"])
def test_a_year_of_zeros_is_a_gap(climate, frequency):
    table = series(frequency)
    table.loc[table["date"].dt.year == 2013, ["rain", "temp"]] = 0
    close(climate(table), [[1245, 26.5]] * 3)


def test_a_station_with_a_few_days_of_a_month_is_left_out(climate):
    other = series("D").assign(station="Ban B", lon=100.2, rain=9)
    other = other[(other["date"].dt.month != 9) | (other["date"].dt.day == 1)]
    close(climate(pd.concat([series("D"), other]))["rain_mm"], [1245] * 3)


def test_a_code_that_could_just_be_rain_stops_the_run(climate):
    with refused("8888", "ALLOW_UNUSUAL"):
        climate(STATIONS.assign(rain=[4700, 8888, 1500]))
    days = pd.date_range("2019-01-01", "2020-12-31")
    rain = np.random.default_rng(1).gamma(0.25, 14, len(days)).round(1)
    rain[100] = 99.9
    series = pd.DataFrame({"station": "a", "lon": 100, "lat": 15, "date": days, "temp": 27})
    close(climate(series.assign(rain=rain), **SERIES)["rain_mm"], rain.sum() / 2, 0.01)
    rain[::60] = 99.99
    with refused("code for a missing day"):
        climate(series.assign(rain=rain), **SERIES)
