"""Validation schemes as lists of (training rows, test rows). None of them looks at the target."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..geometry.kmeans import kmeans
from ..learners.catalogue import Options
from ..rows import Rows

FEWEST_TO_FIT = 10
MOST_REGIONS_ALONE = 10  # more are left out in groups, for each costs a fit of every model
_BLOCKS_PER_FOLD = 3


class Split(NamedTuple):
    scheme: str
    train: np.ndarray
    test: np.ndarray


def _dealt(region: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's place in a line-up by region, in random order within regions."""
    return np.lexsort((rng.random(len(region)), region)).argsort()


def deal_folds(region: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Random folds, stratified by region."""
    return _dealt(region, rng) % folds


def _packed(group: np.ndarray, folds: int) -> np.ndarray:
    """Whole groups, the largest first, each given to the fold that is then smallest."""
    sizes = np.bincount(group)
    fold_of_group, filled = np.zeros(len(sizes), int), np.zeros(folds)
    for each in np.argsort(-sizes, kind="stable"):
        fold_of_group[each] = filled.argmin()
        filled[fold_of_group[each]] += sizes[each]
    return fold_of_group[group]


def make_splits(rows: Rows, options: Options) -> list[Split]:
    rng, count = np.random.default_rng(options.seed), len(rows)
    tested = int(np.clip(round(options.test_share * count), 2, count - FEWEST_TO_FIT))
    place = _dealt(rows.region, rng)
    in_test = (place + 1) * tested // count > place * tested // count
    splits = [Split("test", np.flatnonzero(~in_test), np.flatnonzero(in_test))]
    blocks = kmeans(rows.places, options.folds * _BLOCKS_PER_FOLD)[1]
    many_regions = len(np.unique(rows.region)) > MOST_REGIONS_ALONE
    groups = {
        "kfold": deal_folds(rows.region, options.folds, rng),
        "spatial": _packed(blocks, options.folds),
        "region": _packed(rows.region, options.folds) if many_regions else rows.region,
    }
    for scheme, group in groups.items():
        for held_out in np.unique(group):
            splits.append(
                Split(scheme, np.flatnonzero(group != held_out), np.flatnonzero(group == held_out))
            )
    return [split for split in splits if len(split.train) >= FEWEST_TO_FIT]
