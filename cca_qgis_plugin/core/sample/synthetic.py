"""A synthetic study with the design of Sahat et al.: 554 districts, four regions, ten years."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from ..feedback import Feedback
from . import landscape
from .landscape import SIDE, SOUTH, WEST, Waves

FIRST_YEAR, LAST_YEAR = 2012, 2021

_CASES = 6400
_YEARS = np.arange(FIRST_YEAR, LAST_YEAR + 1)


class _Region(NamedTuple):
    districts: int
    place: tuple[float, float]  # as shares of the map's side, from the south-west
    risk: float
    slope: float  # of log risk, a year


_REGIONS = {
    "North": _Region(100, (0.25, 0.75), 1.3, 0.06),
    "Northeast": _Region(199, (0.75, 0.75), 1.7, -0.04),
    "Central": _Region(124, (0.25, 0.25), 0.65, 0.02),
    "South": _Region(131, (0.75, 0.25), 0.3, 0),
}
_SLOPE_PER_METRE_EAST = 0.05 / 50_000  # within a region
_CLUSTER_PLACE, _CLUSTER_DISTRICTS, _CLUSTER_RISK = (0.31, 0.2), 10, 3
_AGES = np.arange(18) * 5
_SITES = {"C22.1": 0.6, "C24.0": 0.25, "C24.8": 0.02, "C24.9": 0.13}


@dataclass(frozen=True)
class SyntheticStudy:
    layers: dict[str, pd.DataFrame]  # each with a `geometry` column
    tables: dict[str, pd.DataFrame]
    elevation: np.ndarray
    slope: np.ndarray  # each district's true change in log risk a year
    in_cluster: np.ndarray


def make_study(seed: int, feedback: Feedback) -> SyntheticStudy:
    rng = np.random.default_rng(seed)
    rivers, lakes = landscape.make_water(rng)
    elevation, river_km = landscape.make_terrain(rivers, rng)
    districts = pd.concat(
        [_region(n, name, rng) for n, name in feedback.each(list(enumerate(_REGIONS)))],
        ignore_index=True,
    )
    centres = shapely.get_coordinates(shapely.centroid(districts["geometry"].to_numpy()))
    cells = landscape.cell_of(centres)
    regions = [_REGIONS[name.split()[1]] for name in districts["region"]]
    slope, in_cluster = _slopes(regions, centres), _cluster(centres)
    log_risk = (
        np.log([region.risk for region in regions])
        - 0.25 * np.log(elevation[cells] / 200)
        - 0.3 * np.log1p(river_km[cells] / 3)
        + 0.22 * Waves(rng, 18_000).at(centres)
        + rng.normal(0, 0.1, len(centres))
    )
    around = districts["region"].isin(districts["region"][in_cluster]).to_numpy()
    log_risk[in_cluster] = np.log(_CLUSTER_RISK * np.exp(log_risk[around]).mean())
    people = _people(len(districts), rng)
    layers = {
        "districts": districts,
        "rivers": pd.DataFrame({"geometry": rivers}),
        "lakes": pd.DataFrame({"geometry": lakes}),
        "stations": _stations(elevation, rng),
    }
    codes = districts["code"].to_numpy()
    risk = np.exp(log_risk + np.outer(_YEARS - _YEARS.mean(), slope))
    tables = {
        "cases": _cases(codes, people, risk, rng),
        "population": _population(codes, people),
    }
    return SyntheticStudy(layers, tables, elevation, slope, in_cluster)


def _metres(place: ArrayLike) -> np.ndarray:
    return np.asarray(place) * SIDE + (WEST, SOUTH)


def _slopes(regions: list[_Region], centres: np.ndarray) -> np.ndarray:
    """Each region has a trend of its own, which is higher in its east than in its west."""
    east = (centres - _metres([region.place for region in regions]))[:, 0]
    return np.array([region.slope for region in regions]) + _SLOPE_PER_METRE_EAST * east


def _cluster(centres: np.ndarray) -> np.ndarray:
    """The district nearest to the cluster's place, and those nearest to that district."""
    middle = centres[np.hypot(*(centres - _metres(_CLUSTER_PLACE)).T).argmin()]
    distance = np.hypot(*(centres - middle).T)
    return distance < np.sort(distance)[_CLUSTER_DISTRICTS]


def _region(number: int, name: str, rng: np.random.Generator) -> pd.DataFrame:
    region = _REGIONS[name]
    polygons = landscape.make_districts(_metres(region.place), region.districts, rng)
    serial = np.arange(len(polygons)) + 1
    return pd.DataFrame(
        {
            "code": [f"0{number + 1}{n:04}" for n in serial],
            "name": [f"Synthetic {name} {n}" for n in serial],
            "region": f"Synthetic {name}",
            "geometry": polygons,
        }
    )


def _stations(elevation: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    places = _metres(rng.random((60, 2))).round()
    height, north = elevation[landscape.cell_of(places)], (places[:, 1] - SOUTH) / SIDE
    rain = (
        1700
        - 600 * north
        + 0.2 * height
        + 130 * Waves(rng, 50_000).at(places)
        + rng.normal(0, 30, 60)
    )
    return pd.DataFrame(
        {
            "name": [f"Synthetic station {n + 1}" for n in range(60)],
            "rain_mm": rain.round(1),
            "temp_c": (28.6 - 0.8 * north - 0.004 * height + rng.normal(0, 0.15, 60)).round(2),
            "geometry": shapely.points(places),
        }
    )


def _people(count: int, rng: np.random.Generator) -> np.ndarray:
    """People by year (first and last), district, sex and age, in a population that is ageing."""
    middle = np.array([60, 66])[:, None, None, None] + rng.normal(0, 2, (count, 1, 1)) + [[0], [3]]
    pyramid = (0.75 + _AGES / 120) / (1 + np.exp((_AGES - middle) / 8))
    size = rng.lognormal(np.log(7000), 0.5, (count, 1, 1))
    return rng.poisson(size * pyramid / pyramid.sum(axis=(2, 3), keepdims=True)) + 1


def _population(codes: np.ndarray, people: np.ndarray) -> pd.DataFrame:
    bands = [*(f"{age}-{age + 4}" for age in _AGES[:-1]), "85+"]
    levels = [(FIRST_YEAR, LAST_YEAR), codes, ("male", "female"), bands]
    index = pd.MultiIndex.from_product(levels, names=["year", "code", "sex", "age"])
    return pd.DataFrame({"population": people.ravel()}, index).reset_index()


def _cases(
    codes: np.ndarray, people: np.ndarray, risk: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    """The cases that count, and a tenth as many of liver cell cancer, which do not.

    `risk` is by year and district.
    """
    by_sex_and_age = np.array([[1.9], [1]]) / (1 + np.exp((60 - _AGES) / 5.5))
    mean = np.linspace(people[0], people[1], len(_YEARS)) * risk[..., None, None] * by_sex_and_age
    counts = rng.poisson(1.1 * _CASES * mean / mean.sum())
    year, district, sex, band = np.unravel_index(
        rng.permutation(np.repeat(np.arange(counts.size), counts.ravel())), counts.shape
    )
    total = len(district)
    new_year = (np.datetime64(str(FIRST_YEAR)) + year).astype("datetime64[D]")
    return pd.DataFrame(
        {
            "case_id": [f"SYNTHETIC-{n + 1:05}" for n in range(total)],
            "address": codes[district],
            "sex": np.array(["male", "female"])[sex],
            "age": _AGES[band] + rng.integers(5, size=total),
            "diagnosed": (new_year + rng.integers(365, size=total)).astype(str),
            "site": rng.choice(
                [*_SITES, "C22.0"], total, p=np.array([*_SITES.values(), 0.1]) / 1.1
            ),
        }
    )
