"""Trends against the peers' scores on real series, and against known truth."""

import pytest

from benchmarks import count_accuracy, count_studies, simulations

# The least and most coverage of `apc`. The goal is 0.93 to 0.97; docs/accuracy.md has the misses.
COVERAGE = {
    "regions and field": (0.93, 0.99),
    "curved effects": (0.93, 0.997),
    "hot spots": (0.93, 0.97),
    "fine field": (0.93, 0.97),
    "no pattern": (0.93, 0.97),
    "rough field": (0.93, 0.97),
}


@pytest.fixture(scope="module")
def scores(data):
    every = {name: count_studies.series(name) for name in count_studies.SERIES}
    return {name: (count_accuracy.on_real_series(s), s.peers) for name, s in every.items()}


@pytest.mark.parametrize("name", count_studies.SERIES)
def test_real_series_are_smoothed_as_well_as_by_the_peers(scores, name):
    ours, peers = scores[name]
    assert ours["half"] <= 1.005 * peers["half"].min()
    if "sparse" in peers:
        assert ours["sparse"] <= 1.03 * peers["sparse", "bam_bym_slopes"]


def test_forecasts_beat_every_peer_over_the_real_series(scores):
    theirs = sum(peers["forecast"] for _, peers in scores.values())
    assert sum(ours["forecast"] for ours, _ in scores.values()) < theirs.min()


@pytest.fixture(scope="module")
def thai(data):
    return simulations.thai_study()


@pytest.mark.parametrize("shape", simulations.SHAPES)
def test_the_limits_cover_each_shape_of_trend(thai, shape):
    figures = count_accuracy.on_trends(thai, shape, range(4))
    least, most = COVERAGE[shape]
    assert least <= figures["apc covered"] <= most
    assert 0.93 <= figures["rr covered"] <= 0.97
