"""The scan against a plain one that tries every window, and against its own promise of 5%."""

import time

import numpy as np
import pytest
import shapely
from scipy.special import xlogy
from scipy.stats import binom

from cca_incidence.cca_qgis_plugin.core.clusters import replicates
from cca_incidence.cca_qgis_plugin.core.clusters.likelihood import least_cases
from cca_incidence.cca_qgis_plugin.core.clusters.scan import Places, Settings, scan
from cca_incidence.cca_qgis_plugin.core.clusters.scan_counts import Counts, stratify
from cca_incidence.cca_qgis_plugin.core.clusters.windows import make_circles, on_sphere
from cca_incidence.cca_qgis_plugin.core.errors import Cancelled, InputError
from cca_incidence.cca_qgis_plugin.core.feedback import Feedback
from cca_incidence.cca_qgis_plugin.core.sample.synthetic import make_study


def plain_ratio(cases, expected, total):
    with np.errstate(all="ignore"):
        rest = total - cases
        ratio = xlogy(cases, cases / expected) + xlogy(rest, rest / (total - expected))
    return np.where((cases > expected) & (cases >= 2), ratio, 0)


def every_window(lonlat, expected, cap):
    """Each as a mask of districts and periods, with distances by the haversine formula."""
    lon, lat = np.radians(lonlat).T
    across = np.cos(lat) * np.cos(lat[:, None]) * np.sin((lon - lon[:, None]) / 2) ** 2
    distance = np.sqrt(np.sin((lat - lat[:, None]) / 2) ** 2 + across).round(12)
    circles = [row <= radius for row in distance for radius in np.unique(row)]
    time = np.arange(expected.shape[1])
    runs = [(time >= a) & (time <= b) for a in time for b in time[a:]]
    return np.array(
        [
            np.outer(circle, run)
            for circle in circles
            if expected[circle].sum() <= cap * expected.sum()
            for run in runs
            if run.sum() <= max(len(time) / 2, 1)
        ]
    )


def random_map(seed, size=30):
    """From a few cases to a billion, with regions, periods, gaps and shared places."""
    rng = np.random.default_rng(seed)
    lonlat = rng.uniform((99, 55), (103, 60), (size, 2))
    lonlat[:3] = lonlat[3]
    expected = rng.lognormal(size=(size, (1, 5, 2)[seed % 3])) * (0.2, 3, 2000, 3e6)[seed % 4]
    expected[rng.random(expected.shape) < 0.1] = 0
    cases = rng.poisson(expected * rng.lognormal(0, 0.4, (size, 1))).astype(float)
    return lonlat, cases, expected, rng.integers(1 + seed % 2 * 2, size=size)


def scan_of(lonlat, cases, expected, region=None, feedback=None, **settings):
    names = np.arange(len(lonlat)).astype(str)
    places = Places(lonlat, names, np.zeros(len(lonlat)) if region is None else region)
    counts = Counts("layer", cases, expected, 2000 + np.arange(cases.shape[1]))
    return scan(counts, places, Settings(**settings), feedback or Feedback())


@pytest.mark.parametrize("seed", range(12))
def test_every_replicate_has_the_highest_ratio_of_a_plain_scan(seed, monkeypatch):
    monkeypatch.setattr(replicates, "_WINDOWS_BETWEEN_FLOORS", 100)
    lonlat, cases, expected, region = random_map(seed)
    strata = stratify(cases, expected, region)
    share = strata.expected.sum(axis=1) / strata.total
    circles = make_circles(on_sphere(lonlat), share, 0.4, Feedback())
    ours = replicates.highest_ratios(strata, circles, 40, seed, Feedback())
    excess = replicates.draw_excess(strata, 40, np.random.default_rng(seed), Feedback())
    drawn = excess.transpose(1, 0, 2) + strata.expected.round()[..., None]
    for each in np.unique(region):
        assert (cases[region == each].sum(axis=0) == drawn[region == each].sum(axis=0).T).all()
    windows = every_window(lonlat, strata.expected, 0.4)
    inside, due = np.tensordot(windows, drawn), np.tensordot(windows, strata.expected)
    theirs = plain_ratio(inside, due[:, None], strata.total).max(axis=0)
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_clusters_are_those_of_a_plain_scan(seed):
    lonlat, cases, expected, region = random_map(seed)
    districts, clusters = scan_of(lonlat, cases, expected, region, max_share=0.3, replicates=99)
    due = stratify(cases, expected, region).expected
    windows = every_window(lonlat, due, 0.3)
    ratio = plain_ratio(np.tensordot(windows, cases), np.tensordot(windows, due), cases.sum())
    assert len(clusters)
    for cluster in clusters.itertuples():
        if cluster.rank == 1 or cluster.p_value <= 0.05:
            assert cluster.llr == pytest.approx(ratio.max())
        assert np.isclose(ratio, cluster.llr).any()
        members = (districts["scan_rank"] == cluster.rank).fillna(False).to_numpy(bool)
        periods = slice(cluster.first - 2000, cluster.last - 1999)
        assert cases[members, periods].sum() == cluster.cases
        assert due[members, periods].sum() == pytest.approx(cluster.expected)
        ratio[windows[:, members].any(axis=(1, 2))] = 0


def test_no_count_under_the_least_reaches_the_floor():
    rng = np.random.default_rng(1)
    for total in (2, 7, 500, 10**6, 10**9):
        expected = total * 0.5 * 10 ** rng.uniform(-11, 0, 2000)
        for floor in (0.01, 1, 8, 40):
            under = np.ceil(least_cases(floor, expected, total)) - 1
            assert plain_ratio(under, expected, total).max() < floor + 1e-6


def test_the_order_of_rows_on_a_grid_does_not_matter():
    rng = np.random.default_rng(2)
    lonlat = np.column_stack(np.divmod(np.arange(100), 10)) / 10 + (100, 15)
    expected = rng.uniform(5, 20, (100, 1))
    cases = rng.poisson(expected * np.where(np.isin(range(100), (44, 45, 54)), 3, 1)[:, None])
    ranks = [
        scan_of(lonlat[order], cases[order], expected[order])[0].set_axis(order).sort_index()
        for order in (np.arange(100), rng.permutation(100))
    ]
    first, second = (each.index[each["scan_rank"].fillna(0) == 1].tolist() for each in ranks)
    assert first == second
    assert {44, 45, 54} <= set(first)


@pytest.mark.parametrize(("regions", "periods"), [(1, 1), (4, 1), (4, 4)])
def test_one_map_in_twenty_without_a_pattern_has_a_cluster(regions, periods):
    """Regions and periods differ in risk, which the scan must not take for a cluster."""
    rng, runs = np.random.default_rng(3), 300
    lonlat, expected = rng.uniform(0, 1, (24, 2)), rng.uniform(2, 20, (24, periods))
    region = (lonlat[:, 0] * regions).astype(int)
    mean = expected * rng.lognormal(size=(regions, periods))[region]
    found = sum(
        scan_of(lonlat, rng.poisson(mean), expected, region, max_share=0.4, replicates=19, seed=n)[
            0
        ]["scan_p"].min()
        <= 0.05
        for n in range(runs)
    )
    low, high = binom.interval(0.99, runs, 0.05)
    assert low <= found <= high


def test_the_cluster_of_the_sample_is_the_likeliest():
    study = make_study(1, Feedback())
    districts, cases, people = study.layers["districts"], *study.tables.values()
    counted = cases.loc[cases["site"] != "C22.0", "address"].value_counts()
    old = people[people["age"].str.match(r"[5-8]\d")].groupby("code")["population"].sum()
    counts = (each.reindex(districts["code"], fill_value=0) for each in (counted, old))
    lonlat = shapely.get_coordinates(shapely.centroid(districts["geometry"].to_numpy())) / 1e7
    found, _ = scan_of(lonlat, *(c.to_numpy()[:, None] for c in counts), districts["region"].array)
    first = (found["scan_rank"].fillna(0) == 1).to_numpy(bool)
    assert (first & study.in_cluster).sum() >= 8
    assert (first & ~study.in_cluster).sum() <= 2


@pytest.mark.parametrize(("size", "periods"), [(40_000, 1), (8000, 200)])
def test_a_scan_past_the_limits_is_refused_at_once(size, periods):
    ones, start = np.ones((size, periods)), time.process_time()
    with pytest.raises(InputError, match="would try more than"):
        scan_of(np.zeros((size, 2)), ones, ones)
    assert time.process_time() - start < 1


def test_cancel_is_heard_throughout():
    rng, asked = np.random.default_rng(4), [time.process_time()]

    def is_cancelled():
        asked.append(time.process_time())
        return asked[-1] - asked[0] > 2

    counts = rng.poisson(10, (3000, 10)).astype(float)
    with pytest.raises(Cancelled):
        scan_of(rng.random((3000, 2)), counts, counts, None, Feedback(is_cancelled=is_cancelled))
    assert np.diff(asked).max() < 0.5
