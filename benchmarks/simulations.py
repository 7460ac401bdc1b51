"""Studies whose true rates are known, and how close the models come to them."""

import numpy as np
import pandas as pd
import shapely

from tests.support.frames import run, to_frame, to_layer
from tools.headless import reference_data, thai_parameters

PREDICTORS = ["elev_mean", "water_km", "rain_mm", "temp_c", "pop_dens"]
COUNTS = {"CASES_FIELD": "cases", "EXPECTED_FIELD": "expected"}
SHAPES = (
    "regions and field",
    "curved effects",
    "hot spots",
    "fine field",
    "no pattern",
    "rough field",
)
OVERALL_RATE = 9.0


def thai_study():
    """The reference districts with covariates, simulated rates and `truth`."""
    result = run("study", **thai_parameters(), MIN_COVER=0, MODELS=[0], rates="memory:")
    study = to_frame(result["rates"], geometry=True).rename(columns={"ADM1_EN": "region"})
    truth = pd.read_csv(reference_data() / "thailand/simulated/truth.csv", index_col=0)
    study["truth"] = study["ADM3_PCODE"].map(truth["true_asr"])
    wanted = ["region", *PREDICTORS, "cases", "expected", "pyears", "asr", "truth", "geometry"]
    return study[wanted].dropna().reset_index(drop=True)


def _field(km, length, random, power=2):
    """An exact Gaussian process. Power 2 is the count model's smooth kernel; 1 is a rough one."""
    kernel = np.exp(-((np.linalg.norm(km[:, None] - km, axis=2) / length) ** power) / power)
    return np.linalg.cholesky(kernel + 1e-6 * np.eye(len(km))) @ random.normal(size=len(km))


def _log_risk(study, shape, random):
    km = shapely.get_coordinates(shapely.centroid(study["geometry"].to_numpy())) * 108
    regions = random.normal(0, 0.45, 4)[pd.factorize(study["region"])[0]]
    height, water = (study[name].rank(pct=True).to_numpy() for name in PREDICTORS[:2])
    if shape == "rough field":
        return regions + 0.3 * _field(km, 12, random, power=1) - 0.4 * water
    centres = km[random.choice(len(km), 8, replace=False)]
    spots = np.exp(-((km[:, None] - centres) ** 2).sum(axis=2) / (2 * 13**2)).max(axis=1)
    return {
        "regions and field": regions + 0.3 * _field(km, 30, random),
        "curved effects": regions + 0.35 * np.cos(5 * height) - 0.6 * water**2,
        "hot spots": regions + 1.0 * spots,
        "fine field": regions + 0.3 * _field(km, 12, random) - 0.4 * water,
        "no pattern": np.zeros(len(km)),
    }[shape]


def simulate(study, shape, seed):
    """New counts on the same districts. Every shape has independent noise of 12% in its risk."""
    random = np.random.default_rng([seed, SHAPES.index(shape)])
    risk = np.exp(_log_risk(study, shape, random) + random.normal(0, 0.12, len(study)))
    risk /= np.average(risk, weights=study["expected"])
    cases = random.poisson(risk * study["expected"])
    # Cases fall in age bands of unequal weight, so an ASR is noisier than cases / expected.
    weighted = random.gamma(np.maximum(cases * 6, 1e-9), 1 / 6)
    return study.assign(
        cases=cases, asr=OVERALL_RATE * weighted / study["expected"], truth=OVERALL_RATE * risk
    )


def measure(study, models=(1, 4), **options):
    """The districts with their smoothed rates and k-fold predictions."""
    layer = to_layer(study.drop(columns="geometry"), study["geometry"])
    shared = {"PREDICTORS": PREDICTORS, "REGION": "region"}
    smoothed = run("smoothrates", INPUT=layer, **shared)["OUTPUT"]
    trained = run(
        "train", INPUT=smoothed, TARGET="asr", MODELS=list(models), **shared, **COUNTS, **options
    )
    return to_frame(trained["PREDICTIONS"])


def figures(districts):
    def error(field):
        return ((districts[field] - districts["truth"]) ** 2).mean()

    covered = districts["observed"].between(districts["pred_lo"], districts["pred_hi"])
    size = pd.qcut(districts["pyears"], 3, labels=False)
    return {
        "count / forest": error("pred_risk") / error("pred_rf")
        if "pred_rf" in districts
        else np.nan,
        "smoothed / raw": error("asr_sm") / error("asr"),
        "limits cover": districts["truth"]
        .between(districts["asr_sm_lo"], districts["asr_sm_hi"])
        .mean(),
        "intervals cover": covered.mean(),
        "smallest third": covered[size == 0].mean(),
        "largest third": covered[size == 2].mean(),
    }


def real_counts():
    """Areas with real cases and expected cases."""
    folder = reference_data() / "reference"
    scotland = to_frame(folder / "scotland_lip/districts.gpkg", geometry=True)
    counties = to_frame(folder / "pennsylvania/counties.gpkg", geometry=True)
    counts = pd.read_csv(folder / "pennsylvania/expected_sir.csv").rename(
        columns={"observed": "cases"}
    )
    counties = counties[["county", "geometry"]].merge(counts, on="county")
    return {
        "Scottish lip cancer": (scotland, "EPSG:27700"),
        "Pennsylvania": (counties, "EPSG:4326"),
    }


def split_half_deviance(areas, crs, splits):
    """Poisson deviance of one random half of the cases, as predicted from the other half."""
    random, cases = np.random.default_rng(1), areas["cases"].to_numpy(int)
    deviances = []
    for _ in range(splits):
        half, expected = random.binomial(cases, 0.5), areas["expected"].to_numpy() / 2
        layer = to_layer({"cases": half, "expected": expected}, areas["geometry"], crs)
        mean = to_frame(run("smoothrates", INPUT=layer)["OUTPUT"])[["rr", "rr_eb"]].mul(
            expected, axis=0
        )
        other = (cases - half)[:, None]
        deviances.append(2 * (other * np.log(np.maximum(other, 1) / mean) - other + mean).sum())
    return pd.DataFrame(deviances).mean()
