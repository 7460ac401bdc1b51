"""cca:trends beside glmmTMB and mgcv's bam. Rows are as in races.py."""

import numpy as np
import pandas as pd

from tests.support.frames import to_frame
from tools.headless import ROOT, reference_data

from .count_studies import SERIES, matern_field, places_of
from .timing import in_qgis


def trends(races):
    for name in SERIES:
        folder = reference_data() / "time" / name
        files = folder / "areas.gpkg", folder / "counts.csv"
        ours, risk = time_ours(races.inputs, *files)
        for model, peer, goal in (("glmmtmb", "R: glmmTMB", 20), ("bam_bym_slopes", "R: bam", 2)):
            theirs, other = _time_peer(races, model, *files)
            yield f"Trends, {name}", ours, peer, theirs, goal
            assert np.log(risk / other).std() < 0.07  # the models differ, so only loosely

    files = synthetic_series(races.inputs, 7425)
    ours, risk = time_ours(races.inputs, *files)
    theirs, other = _time_peer(races, "bam_thin_plate", *files)
    truth = _by_cell(files[1], "id")["truth"]
    errors = ((risk - truth) ** 2).mean() / ((other - truth) ** 2).mean()
    label = f"Trends, 7,425 districts by 10 years, with {errors:.2f} of the peer's squared error"
    yield label, ours, "R: bam, thin plates", theirs, 1


def synthetic_series(inputs, count):
    """Files of that many tambons and of their ten years, with 3 cases each a year.

    The level is a rough field of 20 km, and the trend a smooth one of 50 km.
    """
    shapes = to_frame(inputs.country(count)["INPUT"], geometry=True)["geometry"]
    ids, years = np.arange(len(shapes)) + 1, np.arange(2012, 2022)
    areas = inputs.layer(f"trend_areas_{count}", lambda: ({"id": ids}, shapes), "EPSG:4326")
    random, places = np.random.default_rng(1), places_of(shapes)
    level = 0.4 * matern_field(places, 20, 0.5, random)
    slope = 0.02 * matern_field(places, 50, 1.5, random)
    truth = np.exp(level[:, None] + np.outer(slope, years - years.mean())).ravel()
    cells = pd.MultiIndex.from_product([ids, years], names=["id", "period"])
    counts = inputs.folder / f"trend_counts_{count}.csv"
    columns = {"cases": random.poisson(3 * truth), "expected": 3, "truth": truth}
    pd.DataFrame(columns, cells).to_csv(counts)
    return areas, counts


def time_ours(inputs, areas, counts):
    """The timing, and each cell's risk. Like the peers', the smoothed series goes to a CSV."""
    smoothed = inputs.folder / "smoothed.csv"
    files = {"INPUT": areas, "SERIES": counts, "OUTPUT": inputs.folder / "ours.gpkg"}
    paths = {name: str(path) for name, path in (files | {"SMOOTHED": smoothed}).items()}
    timing = in_qgis("cca:trends", paths | {"AREA_FIELD": "id", "SERIES_AREA": "id"})
    return timing, _by_cell(smoothed, "code")["rr"]


def _time_peer(races, model, areas, counts):
    result, script = races.inputs.folder / "theirs.csv", ROOT / "benchmarks/peers/trends.R"
    timing = races._peer("Rscript", script, model, result, areas, counts, runs=2)
    return timing, _by_cell(result, "id")["rr"]


def _by_cell(path, code):
    return pd.read_csv(path).rename(columns={code: "id"}).set_index(["id", "period"])
