"""Kulldorff's (1997) circular Poisson scan for high rates, and its cylinders in space and time
(Kulldorff et al. 1998)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import divide
from ..errors import InputError
from ..feedback import Feedback
from ..i18n import first_few, tr
from .disjoint import Cluster, disjoint_clusters
from .replicates import highest_ratios
from .scan_counts import Counts, Strata, check_counts, stratify
from .windows import Circles, check_circles, make_circles, on_sphere, runs_of

SIGNIFICANCE = 0.05
MAX_WINDOWS = 3_000_000_000_000  # in all replicates together

_TIE = 1e-7  # equal ratios differ by rounding, as they are summed in different orders


class Places(NamedTuple):
    """Of each district."""

    lonlat: np.ndarray  # NaN where it has no place
    names: np.ndarray  # for messages
    regions: np.ndarray  # labels, or None


@dataclass(frozen=True)
class Settings:
    max_share: float = 0.1  # of the expected cases, in a circle
    replicates: int = 999  # 19 or more
    seed: int = 1


def scan(
    counts: Counts, places: Places, settings: Settings, feedback: Feedback
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The districts' `fields.SCAN`, and `fields.CLUSTERS` for each cluster with p under 1.

    A district in no such cluster has a `scan_p` of 1. One that was left out has NaN.
    """
    known = np.isfinite(counts.cases + counts.expected + places.lonlat.sum(axis=1)[:, None])
    check_counts(counts, known, places.names)
    rows, columns = np.flatnonzero(known.any(axis=1)), np.flatnonzero(known.any(axis=0))
    _check_size(len(rows), len(columns), settings)
    _say_what_is_missing(known[:, columns], places, feedback)
    cases, expected = (
        np.where(known, each, 0)[np.ix_(rows, columns)] for each in (counts.cases, counts.expected)
    )
    strata = stratify(cases.round(), expected, places.regions[rows])
    scanned = Places(*(each[rows] for each in places))
    circles = _circles(counts.source, strata, scanned, settings.max_share, feedback.part(0, 0.1))
    null = highest_ratios(
        strata, circles, settings.replicates, settings.seed, feedback.part(0.1, 0.9)
    )
    to_beat = np.sort(null) + _TIE
    critical = to_beat[-int(SIGNIFICANCE * (len(null) + 1))]
    found = list(disjoint_clusters(strata, circles, to_beat[0], critical, feedback.part(0.9, 1)))
    periods = np.full(1, np.nan) if counts.periods is None else counts.periods[columns]
    clusters = _describe(found, strata, null, periods)
    feedback.info(tr("Clusters with p at most 0.05: {count}.", count=len(significant(clusters))))
    districts = _by_district(found, clusters, len(rows))
    return districts.set_axis(rows).reindex(range(len(known))), clusters


def significant(clusters: pd.DataFrame) -> pd.DataFrame:
    return clusters[clusters["p_value"] <= SIGNIFICANCE]


def _check_size(districts: int, periods: int, settings: Settings) -> None:
    circles = districts**2 * settings.max_share
    check_circles(circles)
    if max(circles, districts) * len(runs_of(periods)) * settings.replicates > MAX_WINDOWS:
        raise InputError(
            tr(
                "The scan would try more than {limit:,} windows in all its replicates. Use longer "
                "periods, fewer replicates, or a lower largest share of a cluster.",
                limit=MAX_WINDOWS,
            ),
            ["replicates", "max_share"],
        )


def _say_what_is_missing(known: np.ndarray, places: Places, feedback: Feedback) -> None:
    scanned, no_region = known.any(axis=1), pd.isna(places.regions)
    feedback.warn_of(~scanned, tr("Districts with no counts or no place are left out."))
    feedback.warn_of(scanned & ~known.all(axis=1), tr("Periods without counts are left out."))
    if not no_region.all():
        feedback.warn_of(scanned & no_region, tr("Districts without a region are taken as one."))


def _circles(
    source: str, strata: Strata, places: Places, max_share: float, feedback: Feedback
) -> list[Circles]:
    share = strata.expected.sum(axis=1) / strata.total
    circles = make_circles(on_sphere(places.lonlat), share, max_share, feedback)
    no_circle = not any(block.closes.any() for block in circles)
    too_large = (share > max_share) | no_circle
    message = tr(
        "In '{layer}', no cluster can hold {names}: each of these places has over {share:g} of "
        "the expected cases. Raise the largest share of a cluster.",
        layer=source,
        names=first_few(places.names[too_large].tolist()),
        share=max_share,
    )
    if no_circle:
        raise InputError(message, ["max_share"])
    if too_large.any():
        feedback.warn(message)
    return circles


def _describe(
    found: list[Cluster], strata: Strata, null: np.ndarray, periods: np.ndarray
) -> pd.DataFrame:
    cases, expected = (
        np.array([counts[each.districts, each.periods].sum() for each in found])
        for counts in (strata.cases, strata.expected)
    )
    ratio = np.array([each.ratio for each in found])
    as_high = len(null) - np.searchsorted(np.sort(null), ratio - _TIE)
    outside = (strata.total - cases) / (strata.total - expected)
    return pd.DataFrame(
        {
            "rank": np.arange(len(found)) + 1,
            "districts": [len(each.districts) for each in found],
            "cases": cases.astype(int),
            "expected": expected,
            "rr": divide(cases / expected, outside),
            "llr": ratio,
            "p_value": (1 + as_high) / (1 + len(null)),
            "first": pd.array([periods[each.periods][0] for each in found], "Int64"),
            "last": pd.array([periods[each.periods][-1] for each in found], "Int64"),
        }
    )


def _by_district(found: list[Cluster], clusters: pd.DataFrame, count: int) -> pd.DataFrame:
    cluster = np.full(count, -1)
    for number, each in enumerate(found):
        cluster[each.districts] = number
    own = clusters.reindex(cluster)
    return pd.DataFrame(
        {
            "scan_rank": own["rank"].astype("Int64"),
            "scan_rr": own["rr"],
            "scan_p": own["p_value"].fillna(1),
        }
    )
