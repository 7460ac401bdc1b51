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
        return output("stationclimate", log, **parameters)[["rain_mm", "temp_c"]]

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


@pytest.mark.parametrize("absent", ["-", -999, -9999, "", "NA"])
def test_a_missing_value_drops_the_station_for_that_variable_alone(climate, absent):
    result = climate(STATIONS.assign(rain=[1245.5, 936, absent]))
    close(result["rain_mm"], climate(STATIONS[:2])["rain_mm"])
    close(result["temp_c"], climate(STATIONS)["temp_c"])


def test_forms_of_the_same_stations(climate):
    clean = climate(STATIONS)
    close(climate(STATIONS, csv={"sep": ";", "decimal": ",", "encoding": "utf-16"}), clean)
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
        (series("MS"), {}, ["like a series"]),
        (series("MS"), {"DATE_FIELD": "date"}, ["STATION_FIELD"]),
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
        (STATIONS, {"X_FIELD": None, "Y_FIELD": None}, ["X_FIELD"]),
    ],
)
def test_refusals(climate, table, parameters, words):
    with refused(*words):
        climate(table, **parameters)
