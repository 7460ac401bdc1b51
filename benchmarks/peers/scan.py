"""A plain vectorised scan, which takes every logarithm. Arguments: output, districts."""

import sys

import numpy as np
import pandas as pd

from benchmarks.timing import repeat

MAX_SHARE, REPLICATES = 0.1, 999


def scan(output, path):
    """Writes the highest likelihood ratio of the real cases, and its p-value."""
    table = pd.read_csv(path)
    total, (lon, lat) = table["cases"].sum(), np.radians(table[["lon", "lat"]].to_numpy()).T
    expected = table["expected"].to_numpy() * total / table["expected"].sum()
    drawn = np.random.default_rng(1).multinomial(total, expected / total, REPLICATES)
    cases = np.vstack([table["cases"], drawn]).T.astype(float, order="C")
    points = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    highest = np.zeros(1 + REPLICATES)
    for centre in points:
        nearest = np.argsort(((points - centre) ** 2).sum(axis=1))
        due = expected[nearest].cumsum()
        due = due[due <= MAX_SHARE * total, None]
        inside = cases[nearest[: len(due)]].cumsum(axis=0)
        outside = total - inside
        ratio = inside * np.log(np.maximum(inside, 1) / due) + outside * np.log(
            outside / (total - due)
        )
        highest = np.maximum(highest, np.where(inside > due, ratio, 0).max(axis=0))
    result = {"llr": highest[:1], "p_value": (highest >= highest[0]).mean()}
    pd.DataFrame(result).to_csv(output)


if __name__ == "__main__":
    repeat(lambda: scan(*sys.argv[1:]))
