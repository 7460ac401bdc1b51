"""Real Thai geography against exactextract, GEOS and pyproj."""

import numpy as np
import pandas as pd
import processing
import pytest

from tests.support.helpers import close, output
from tools.headless import thai_parameters


@pytest.fixture(scope="module", params=["EPSG:4326", "EPSG:3857", "EPSG:32647"])
def thai(request, data):
    parameters = thai_parameters()
    moved = {"INPUT": parameters["INPUT"], "TARGET_CRS": request.param, "OUTPUT": "memory:"}
    return parameters | {"INPUT": processing.run("native:reprojectlayer", moved)["OUTPUT"]}


@pytest.fixture(scope="module")
def expected(data):
    return pd.read_csv(data / "thailand/expected_covariates.csv")


def test_elevation(thai, expected):
    result = output("elevation", **thai, MIN_COVER=0)
    assert list(result["ADM3_PCODE"]) == list(expected["ADM3_PCODE"])
    fields = ["elev_mean", "elev_sd", "elev_min", "elev_max", "elev_cover"]
    close(result[fields], expected[fields], rtol=0, atol=1e-4)


def test_sparse_districts_are_null_by_default(thai, expected):
    assert list(output("elevation", **thai)["elev_mean"].isna()) == list(
        expected["elev_cover"] < 0.5
    )


def test_water(thai, expected):
    result = output("waterdistance", **thai)
    close(result["water_km"], expected["water_km"], 0.02, 0.025)
    close(result["water_ctr"], expected["water_ctr"], 0.005, 0.025)


def test_a_geopackage_stands_for_all_its_water_layers(data, expected):
    result = output(
        "waterdistance", INPUT=thai_parameters()["INPUT"], WATER=str(data / "thailand/water.gpkg")
    )
    close(result["water_km"], expected["water_km"], 0.02, 0.025)


def test_climate(thai, expected):
    close(
        output("stationclimate", **thai)[["rain_mm", "temp_c"]],
        expected[["rain_mm", "temp_c"]],
        0.005,
    )


def test_area_and_density(thai, expected):
    result = output("asr", **thai)
    close(result["area_km2"], expected["area_km2"], 5e-4)
    close(result["pop_dens"], result["pyears"] / 10 / expected["area_km2"], 5e-4)
    assert np.isfinite(result["pop_dens"]).all()
