"""Validation schemes as lists of (training rows, test rows). None of them looks at the target."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..geometry.kmeans import kmeans
from ..learners.catalogue import Options
from ..rows import Rows

FEWEST_TO_FIT = 10
_BLOCKS_PER_FOLD = 3


class Split(NamedTuple):
    scheme: str
    train: np.ndarray
    test: np.ndarray


def _dealt(region: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's place in a line-up by region, in random order within regions."""
    return np.lexsort((rng.random(len(region)), region)).argsort()


def _blocks(places: np.ndarray, folds: int) -> np.ndarray:
    """Compact blocks, the largest first, each given to the fold that is then smallest."""
    block = kmeans(places, folds * _BLOCKS_PER_FOLD)[1]
    sizes = np.bincount(block)
    fold_of_block, filled = np.zeros(len(sizes), int), np.zeros(folds)
    for each in np.argsort(-sizes, kind="stable"):
        fold_of_block[each] = filled.argmin()
        filled[fold_of_block[each]] += sizes[each]
    return fold_of_block[block]


def make_splits(rows: Rows, options: Options) -> list[Split]:
    rng, count = np.random.default_rng(options.seed), len(rows)
    tested = int(np.clip(round(options.test_share * count), 2, count - FEWEST_TO_FIT))
    place = _dealt(rows.region, rng)
    in_test = (place + 1) * tested // count > place * tested // count
    splits = [Split("test", np.flatnonzero(~in_test), np.flatnonzero(in_test))]
    groups = {
        "kfold": _dealt(rows.region, rng) % options.folds,
        "spatial": _blocks(rows.places, options.folds),
        "region": rows.region,
    }
    for scheme, group in groups.items():
        for held_out in np.unique(group):
            splits.append(
                Split(scheme, np.flatnonzero(group != held_out), np.flatnonzero(group == held_out))
            )
    return [split for split in splits if len(split.train) >= FEWEST_TO_FIT]
