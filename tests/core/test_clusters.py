"""Neighbours, Moran's I and empirical Bayes against spdep."""

import itertools

import numpy as np
import pandas as pd
import pytest

from benchmarks import simulations
from cca_incidence.cca_qgis_plugin.core.evaluation.metrics import noise_ceiling
from tests.support.frames import run, squares, to_frame, to_layer
from tests.support.helpers import close, output, refused

SETS = {
    "pennsylvania": ("counties", "county", "sir", "EPSG:4326"),
    "scotland_lip": ("districts", "district", "sir", "EPSG:27700"),
    "us_counties": ("counties", "fips", "asr_male", "EPSG:4326"),
    "new_york_leukaemia": ("tracts", "AREAKEY", "Z", "EPSG:32618"),
}


def with_spdep(data, name):
    file, key, _, _ = SETS[name]
    areas = to_frame(data / f"reference/{name}/{file}.gpkg", geometry=True)
    expected = pd.read_csv(data / f"reference/{name}/expected_spdep.csv", index_col="id")
    ids = areas[key] if name == "pennsylvania" else areas[key].astype(int)
    return areas, expected.reindex(ids).reset_index()


@pytest.mark.parametrize("name", SETS)
def test_moran_agrees_with_spdep(data, name):
    areas, expected = with_spdep(data, name)
    _, _, field, crs = SETS[name]
    result = run("hotspots", INPUT=to_layer(expected[[field]], areas["geometry"], crs), FIELD=field)
    whole = pd.read_csv(data / "reference/expected_global_moran.csv", index_col="dataset").loc[name]
    close([result["MORAN_I"], result["P_VALUE"]], whole[["moran_i", "p_greater"]], atol=1e-15)
    local = to_frame(result["OUTPUT"])["local_i"]
    assert (local.isna() & expected[field].notna()).sum() == whole["islands"]
    close(local.fillna(0), expected["local_i"].fillna(0))


@pytest.mark.parametrize(
    ("name", "label"), [("scotland_lip", "Scottish lip cancer"), ("pennsylvania", "Pennsylvania")]
)
def test_real_counts(data, name, label):
    areas, crs = simulations.real_counts()[label]
    result = output(
        "smoothrates", INPUT=to_layer(areas[["cases", "expected"]], areas["geometry"], crs)
    )
    close(result["rr_eb"], with_spdep(data, name)[1]["eb_global"])
    assert "asr_sm" not in result
    deviance = simulations.split_half_deviance(areas, crs, 30)
    assert deviance["rr"] <= deviance["rr_eb"]


def test_permutation_p_agrees_with_enumeration():
    values = np.array([9, 8, 1, 7, 6.5, 2, 3, 1.5, 0])
    result = output("hotspots", INPUT=to_layer({"v": values}, squares(9, 3)), FIELD="v")
    for district, neighbours in ((0, [1, 3, 4]), (7, [3, 4, 5, 6, 8])):
        sums = np.array(
            [sum(c) for c in itertools.combinations(np.delete(values, district), len(neighbours))]
        )
        seen = values[neighbours].sum()
        close(
            result["p_value"][district],
            min(2 * min((sums >= seen).mean(), (sums <= seen).mean()), 1),
            atol=0.012,
        )


def test_a_planted_cluster_is_found_and_shuffles_seldom_give_one():
    random, shapes = np.random.default_rng(1), squares(144, 12)
    values = random.lognormal(0, 0.4, 144)
    values.reshape(12, 12)[:4, :4] += 4

    def clusters(field):
        return output("hotspots", INPUT=to_layer({"v": field}, shapes), FIELD="v")["cluster"]

    assert clusters(values)[13] == "High-High"
    false_alarms = sum(
        (clusters(random.permutation(values)) != "Not significant").any() for _ in range(100)
    )
    assert false_alarms <= 9


@pytest.mark.parametrize("values", [[1.0] * 9, [np.nan] * 9])
def test_a_field_without_spread_is_refused(values):
    with refused("'v'", "constant"):
        run("hotspots", INPUT=to_layer({"v": values}, squares(9, 3)), FIELD="v")


def test_the_noise_ceiling_is_the_r2_of_the_truth():
    random = np.random.default_rng(1)
    truth, exposure = random.lognormal(2, 0.5, 20_000), random.uniform(0.3, 3, 20_000)
    cases = random.poisson(truth * exposure)
    rate = cases / exposure
    close(
        noise_ceiling(rate, np.sqrt(cases) / exposure),
        1 - ((rate - truth) ** 2).mean() / rate.var(),
        0.02,
    )
