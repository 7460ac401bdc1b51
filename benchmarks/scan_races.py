"""The cluster scan beside a plain one."""

import sys

import numpy as np
import pandas as pd
import shapely

from tests.support.frames import to_frame

from .timing import in_qgis, measure


def scan(races):
    """Both sides start from the 7,425 tambons' centres, with about 135 cases each."""
    inputs = races.inputs
    polygons = to_frame(inputs.tambons()["INPUT"], geometry=True)["geometry"].to_numpy()
    points, rng = shapely.centroid(polygons), np.random.default_rng(5)
    expected = 135 * rng.lognormal(-0.125, 0.5, len(points))
    table = pd.DataFrame(shapely.get_coordinates(points), columns=["lon", "lat"])
    table = table.assign(cases=rng.poisson(expected), expected=expected)
    layer = inputs.layer("tambon_counts", lambda: (table, points), "EPSG:4326", "Point")
    counts, clusters, plain = (inputs.folder / f"scan_{n}.csv" for n in ("in", "ours", "plain"))
    table.to_csv(counts)
    ours = in_qgis("cca:scan", {"INPUT": layer, "OUTPUT": races.ours, "CLUSTERS": str(clusters)})
    theirs = measure([sys.executable, "-m", "benchmarks.peers.scan", plain, counts], 1)
    yield "Scan, 7,425 districts", ours, "numpy, every logarithm", theirs, 20
    first, wanted = pd.read_csv(clusters).iloc[0], pd.read_csv(plain).iloc[0]
    np.testing.assert_allclose(first["llr"], wanted["llr"], 1e-7)
    np.testing.assert_allclose(first["p_value"], wanted["p_value"], atol=0.06)
