"""How often the scan marks a cluster on a map without a pattern. It should be 5% of runs."""

import numpy as np
import pandas as pd
import shapely
from scipy.stats import binomtest

from tests.support.frames import run, to_frame
from tools import headless

REPLICATES = 99  # the test is exact for any number, and few make many runs affordable
# By region or not, periods, cases in all, and runs.
SCANS = {
    "Space": (False, 1, 6400, 1000),
    "Space, a rare cancer": (False, 1, 60, 1000),
    "Space, by region": (True, 1, 6400, 1000),
    "Space and time, by region": (True, 5, 6400, 1000),
}


def false_runs(study, by_region, periods, cases, runs):
    """Where the scan is told of regions or periods, they differ in risk. With periods, one
    province lacks the first."""
    from cca_incidence.cca_qgis_plugin.core.clusters.scan import Places, Settings, scan
    from cca_incidence.cca_qgis_plugin.core.clusters.scan_counts import Counts
    from cca_incidence.cca_qgis_plugin.core.feedback import Feedback

    rng, region = np.random.default_rng(1), pd.factorize(study["ADM1_EN"])[0] * by_region
    lonlat = shapely.get_coordinates(shapely.centroid(study["geometry"].to_numpy()))
    places = Places(lonlat, study["ADM3_EN"].to_numpy(), region)
    expected = np.tile(study[["expected"]].to_numpy(), periods)
    mean = expected * rng.lognormal(0, 0.5, (region.max() + 1, periods))[region]
    if periods > 1:
        expected[region == 0, 0] = np.nan
    found = 0
    for seed in range(runs):
        drawn = rng.poisson(mean * cases / mean.sum())
        counts = Counts("", drawn, expected, np.arange(periods))
        districts, _ = scan(counts, places, Settings(0.1, REPLICATES, seed), Feedback())
        found += int(districts["scan_p"].min() <= 0.05)
    return found


def main():
    headless.start()
    study = to_frame(run("asr", **headless.thai_parameters())["OUTPUT"], geometry=True)
    print("| Scan | Cases | Runs | With a false cluster | 95% limits |\n" + "| --- " * 5 + "|")
    for name, (by_region, periods, cases, runs) in SCANS.items():
        found = false_runs(study, by_region, periods, cases, runs)
        low, high = binomtest(found, runs).proportion_ci()
        row = f"| {name} | {cases:,} | {runs:,} | {found / runs:.1%} | {low:.1%} to {high:.1%} |"
        print(row, flush=True)


if __name__ == "__main__":
    main()
