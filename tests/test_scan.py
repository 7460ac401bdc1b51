"""cca:scan as an analyst runs it, and against the published answers of SaTScan and smerc."""

import numpy as np
import pandas as pd
import pytest
import shapely
from qgis.core import Qgis, QgsVectorLayer

from tests.support.frames import Log, run, squares, to_frame, to_layer
from tests.support.helpers import close, drawn_colours, legend, refused

RAISED = [34, 43, 44, 45, 54]
UNCOLOURED, NO_DATA = "#f5f5f5", "#bdbdbd"


def scan(layer, log=None, **parameters):
    result = run("scan", log, INPUT=layer, CLUSTERS="memory:", **parameters)
    return result["OUTPUT"], to_frame(result["CLUSTERS"])


def same_clusters(layer, published, cap):
    output, clusters = scan(layer, MAX_SHARE=cap)
    districts, ours = to_frame(output), clusters[: len(published)]
    for row in published.itertuples():
        assert set(districts["id"][districts["scan_rank"] == row.rank]) == set(row.members.split())
    close(ours["llr"], published["llr"], 0, 1e-6)
    close(ours["cases"], published["cases"])
    close(ours["p_value"], published["p"], 0, 0.06)  # each side has its own replicates
    return ours


def test_new_york_has_the_great_circle_clusters_of_satscan(data):
    counts = pd.read_csv(data / "scan/new_york_leukaemia/counts.csv", dtype={"id": str})
    published = pd.read_csv(data / "scan/new_york_leukaemia/published_satscan.csv")
    layer = to_layer(counts, shapely.points(counts[["lon", "lat"]].to_numpy()), kind="Point")
    same_clusters(layer, published.query("distance == 'great_circle'"), 0.5)
    with refused("'layer'", "36007000100", "not whole numbers", "CASES_FIELD"):
        scan(layer, CASES_FIELD="cases_fractional")


@pytest.mark.parametrize("cap", [0.1, 0.5])
def test_the_north_east_has_the_clusters_of_smerc(data, cap):
    counts = pd.read_csv(data / "scan/northeast_breast/counts.csv")
    published = pd.read_csv(data / "scan/northeast_breast/expected_scan.csv")
    published = published[(published["tool"] == "smerc") & (published["cap"] == cap)]
    # Its plane is unknown, and at the equator Mercator's is as good as flat.
    layer = to_layer(counts, shapely.points(counts[["x", "y"]].to_numpy()), "EPSG:3857", "Point")
    close(same_clusters(layer, published, cap)["rr"], published["rr"])


@pytest.fixture
def counts():
    rng = np.random.default_rng(1)
    expected = rng.uniform(10, 30, 100)
    cases = rng.poisson(expected * np.where(np.isin(range(100), RAISED), 3, 1))
    names = [f"ตำบล {n}" for n in range(100)]
    return pd.DataFrame({"name": names, "cases": cases.astype(float), "expected": expected})


def test_only_significant_clusters_are_coloured_and_gaps_are_left_out(counts):
    counts.loc[0, "cases"] = counts.loc[1, "expected"] = np.nan
    shapes, log = squares(100), Log()
    shapes[2] = None
    output, clusters = scan(to_layer(counts, shapes), log)
    districts, colours = to_frame(output), np.ravel(drawn_colours(output))
    assert districts.loc[:2, "scan_rank":].isna().all(axis=None)
    assert ": ตำบล 0, ตำบล 1, ตำบล 2." in log
    assert (colours[:3] == NO_DATA).all()
    assert (clusters["p_value"] > 0.05).any()
    assert ((colours[3:] != UNCOLOURED) == (districts["scan_p"][3:] <= 0.05)).all()
    assert (districts["scan_rank"][RAISED] == 1).all()
    coloured = [f"Cluster {rank:g}" for rank in clusters.query("p_value <= 0.05")["rank"]]
    assert legend(output) == [*coloured, "In no significant cluster", "No data"]
    assert clusters[["first", "last"]].isna().all(axis=None)
    pd.testing.assert_frame_equal(clusters, scan(to_layer(counts[3:], shapes[3:]))[1])


def test_points_give_the_same_clusters_and_are_drawn_as_markers(counts, tmp_path):
    shapes = shapely.transform(squares(100), lambda xy: xy + np.sin(xy[:, ::-1] * 7) / 50)
    points = to_layer(counts, shapely.centroid(shapes), kind="Point")
    path, clusters = scan(points, OUTPUT=str(tmp_path / "points.gpkg"))
    close(clusters["llr"][0], scan(to_layer(counts, shapes))[1]["llr"][0])
    layer = QgsVectorLayer(path)
    rules = layer.renderer().rootRule().descendants()
    assert {rule.symbol().type() for rule in rules if rule.symbol()} == {Qgis.SymbolType.Marker}
    assert drawn_colours(layer)[44] == ["#a50f15"]


def test_a_region_of_high_risk_is_not_a_cluster(counts):
    counts["region"] = np.where(counts.index < 20, "south", "north")
    counts["cases"] = (counts["expected"] * np.where(counts.index < 20, 3, 1)).round()
    layer = to_layer(counts, squares(100))
    assert scan(layer)[1]["p_value"][0] == 0.001
    output, clusters = scan(layer, REGION="region")
    assert clusters.empty
    assert (to_frame(output)["scan_p"] == 1).all()


def test_a_series_gives_the_years_of_a_cluster_whatever_the_trend(counts, tmp_path):
    rng, years = np.random.default_rng(2), np.arange(2010, 2018)
    series = pd.MultiIndex.from_product([range(100), years], names=["code", "period"]).to_frame()
    raised = series["code"].isin(RAISED) & series["period"].between(2013, 2015)
    mean = 10 * 1.3 ** (series["period"] - 2010) * np.where(raised, 3, 1)
    series = series.assign(cases=rng.poisson(mean).astype(float), expected=10)
    series.loc[(series["code"] < 30) & (series["period"] < 2014), "cases"] = np.nan
    series[series["code"] != 99].to_csv(tmp_path / "series.csv", index=False)
    layer, log = to_layer({"code": np.arange(100)}, squares(100)), Log()
    output, clusters = scan(layer, log, AREA_FIELD="code", SERIES=str(tmp_path / "series.csv"))
    assert clusters.loc[0, ["first", "last"]].tolist() == [2013, 2015]
    assert (clusters["p_value"] <= 0.05).sum() == 1
    assert (to_frame(output)["scan_rank"][RAISED] == 1).all()
    assert to_frame(output)["scan_p"].isna().tolist() == [False] * 99 + [True]
    assert legend(output)[0] == "Cluster 1, periods 2013 to 2015"
    assert "and 27 more" in log
    with refused("AREA_FIELD"):
        scan(layer, SERIES=str(tmp_path / "series.csv"))


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("cases", 2.5, ["ตำบล 7", "whole numbers", "CASES_FIELD"]),
        ("cases", -1, ["ตำบล 7", "whole numbers"]),
        ("cases", 3e9, ["the limit is 2,000,000,000"]),
        ("expected", 0, ["ตำบล 7", "0 where there are cases", "EXPECTED_FIELD"]),
        ("expected", -2, ["ตำบล 7", "negative"]),
    ],
)
def test_what_is_not_a_count_is_refused(counts, field, value, words):
    counts.loc[7, field] = value
    with refused("'layer'", *words):
        scan(to_layer(counts, squares(100)))


def test_too_little_to_scan_is_refused(counts):
    with refused("under two cases"):
        scan(to_layer(counts.assign(cases=0), squares(100)))
    with refused("no cluster can hold", "MAX_SHARE"):
        scan(to_layer(counts[:3], squares(3)))


def test_a_cluster_with_every_case_has_no_relative_risk(counts):
    counts["cases"] = np.where(counts.index == 5, 9, 0)
    (cluster,) = scan(to_layer(counts, squares(100)))[1].itertuples()
    assert (cluster.districts, cluster.cases, cluster.p_value) == (1, 9, 0.001)
    assert np.isnan(cluster.rr)
