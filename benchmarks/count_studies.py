"""Inputs whose true risk is known, real series, and an exact Gaussian process to compare with."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from scipy.spatial.distance import cdist

from tests.support.frames import to_frame
from tools.headless import reference_data

from . import simulations

SERIES = ("ohio_lung", "england_lung", "glasgow_respiratory", "new_mexico_brain")


class RealSeries(NamedTuple):
    places: np.ndarray
    years: np.ndarray
    counts: dict  # each column of the counts and their splits, as areas × periods
    peers: pd.Series  # deviance by task and model


def places_of(polygons):
    """Earth-centred km of polygons in degrees, on a sphere."""
    lon, lat = np.radians(shapely.get_coordinates(shapely.centroid(np.asarray(polygons))).T)
    across = np.cos(lat)
    return 6371 * np.column_stack([across * np.cos(lon), across * np.sin(lon), np.sin(lat)])


def country():
    """The places of Thailand's 7,425 tambons."""
    archive = reference_data() / "thailand/tha_admbnda_adm3_rtsd_20220121.zip"
    return places_of(to_frame(f"/vsizip/{archive}", geometry=True)["geometry"])


def series(name):
    """One of the real SERIES, with the peers' scores."""
    import processing

    folder = reference_data() / "time" / name
    in_degrees = {"INPUT": str(folder / "areas.gpkg"), "TARGET_CRS": "EPSG:4326"}
    layer = processing.run("native:reprojectlayer", {**in_degrees, "OUTPUT": "memory:"})["OUTPUT"]
    areas = to_frame(layer, geometry=True)
    cases = pd.read_csv(folder / "counts.csv").drop(columns="expected")
    table = pd.read_csv(folder / "splits.csv").merge(cases, on=["id", "period"])
    wide = table.pivot(index="id", columns="period").loc[areas["id"].astype(table["id"].dtype)]
    return RealSeries(
        places_of(areas["geometry"]),
        wide["cases"].columns.to_numpy(int),
        {column: wide[column].to_numpy(float) for column in wide.columns.levels[0]},
        pd.read_csv(folder / "expected_scores.csv", index_col=["task", "model"])["deviance"],
    )


def exact_posterior(covariance, cases, expected):
    """The mean and variance of log risk under a Gaussian process, by Laplace's method.

    Districts with no expected cases are held out. It is algorithm 3.1 of Rasmussen and Williams
    (2006) with dense matrices, and shares no code with the plugin.
    """
    mode = np.log((cases + 1) / (expected + 1))
    for _ in range(50):
        weight = expected * np.exp(mode)
        root = np.sqrt(weight)
        inner = np.eye(len(mode)) + root[:, None] * covariance * root
        prior_step = covariance @ (weight * mode + cases - weight)
        last, mode = (
            mode,
            prior_step - covariance @ (root * np.linalg.solve(inner, root * prior_step)),
        )
        if np.abs(mode - last).max() < 1e-4:
            break
    scaled = root[:, None] * covariance
    variance = covariance.diagonal() - (scaled * np.linalg.solve(inner, scaled)).sum(axis=0)
    # The mode of a skewed posterior lies above its mean, by this much to first order.
    pull = covariance @ (weight * variance / 2)
    return mode - pull + scaled.T @ np.linalg.solve(inner, root * pull), variance


def true_covariance(study, shape):
    """That of the log risk which `simulations.simulate` draws.

    An effect of a predictor is the same in every draw, so the process is told its exact form, and
    learns only its size.
    """
    km = shapely.get_coordinates(shapely.centroid(study["geometry"].to_numpy())) * 108
    apart, region = cdist(km, km), pd.factorize(study["region"])[0]
    height, water = (study[name].rank(pct=True).to_numpy() for name in simulations.PREDICTORS[:2])
    noise = 1 + 0.12**2 * np.eye(len(km))
    if shape == "no pattern":
        return noise
    base = noise + 0.45**2 * (region[:, None] == region)
    if shape == "hot spots":
        spot, random = np.exp(-(apart**2) / (2 * 13**2)), np.random.default_rng(0)
        draws = [spot[random.choice(len(km), 8, replace=False)].max(axis=0) for _ in range(20_000)]
        return base + np.cov(draws, rowvar=False)
    bends = np.array([0.35 * np.cos(5 * height), 0.6 * water**2])
    by_water = 0.4**2 * np.outer(water, water)
    patterns = {
        "regions and field": 0.3**2 * np.exp(-((apart / 30) ** 2) / 2),
        "curved effects": bends.T @ bends,
        "fine field": 0.3**2 * np.exp(-((apart / 12) ** 2) / 2) + by_water,
        "rough field": 0.3**2 * np.exp(-apart / 12) + by_water,
    }
    return base + patterns[shape]


def matern_field(places, range_km, smoothness, random, waves=4000):
    """A Matérn field of variance 1, as a sum of random waves (Shinozuka and Jan 1972).

    Its correlation at a distance d is exp(-d / range) at a smoothness of 0.5, and that times
    1 + d / range at 1.5.
    """
    lengths = range_km * np.sqrt(random.chisquare(2 * smoothness, waves))
    frequencies = random.normal(size=(3, waves)) / lengths
    phases = random.uniform(0, 2 * np.pi, waves)
    parts = np.array_split(places, len(places) // 500 + 1)
    sums = [np.cos(part @ frequencies + phases).sum(axis=1) for part in parts]
    return np.concatenate(sums) * np.sqrt(2 / waves)
