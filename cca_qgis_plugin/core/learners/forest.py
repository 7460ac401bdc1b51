"""A random forest (Breiman 2001) of scikit-learn trees, grown as R's randomForest grows them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeRegressor

from ..arrays import chunks
from ..feedback import Feedback
from ..rows import Fitted, TrainingRows
from .catalogue import Options
from .predictors import MAX_DEPTH, Tree, Trees
from .regression import ScaledRows

# Trees go to threads in fixed batches, so that results do not depend on the number of threads.
_ROWS_IN_BATCH = 25_000

# Trees, with the sum and the number of their out-of-bag predictions for each row.
_Batch = tuple[list[Any], np.ndarray, np.ndarray]


def fit(sets: Sequence[TrainingRows], options: Options, feedback: Feedback) -> Iterator[Fitted]:
    data = [ScaledRows(training, options) for training in sets]
    batches = chunks(options.whole("RF_TREES"), _ROWS_IN_BATCH // max(map(len, sets)))
    # One stream of batches for all forests keeps every thread busy between them.
    grown = feedback.map(
        lambda task: _grow(task[0], task[1], options), list(itertools.product(data, batches))
    )
    for scaled in data:
        yield _forest(scaled, list(itertools.islice(grown, len(batches))), feedback.silent())


def _forest(data: ScaledRows, grown: list[_Batch], feedback: Feedback) -> Fitted:
    groups, sums, votes = zip(*grown)
    count = sum(map(len, groups))

    def predict(z: np.ndarray) -> np.ndarray:
        parts = feedback.map(lambda group: sum(tree.predict(z) for tree in group), groups)
        return np.ravel(sum(parts)) / count

    trees = [
        Tree(
            tree.feature,
            tree.threshold,
            tree.children_left,
            tree.children_right,
            tree.value[:, 0, 0],
        )
        for group in groups
        for tree in group
    ]
    total, voters = np.sum(sums, axis=0), np.sum(votes, axis=0)
    out_of_bag = total[voters > 0] / voters[voters > 0]
    return Fitted(data.regressor(Trees.join(trees, 0.0, 1 / count, predict), out_of_bag))


def _grow(data: ScaledRows, batch: slice, options: Options) -> _Batch:
    x, y = np.ascontiguousarray(data.x, np.float32), data.y
    rng = np.random.RandomState([options.seed, batch.start])
    # R leaves a node of `nodesize` bootstrap draws or fewer unsplit, repeats included.
    learner = DecisionTreeRegressor(
        max_features=min(options.whole("RF_VARIABLES"), x.shape[1]),
        min_samples_split=options.whole("RF_NODE_SIZE") + 1,
        max_depth=MAX_DEPTH,
        random_state=rng,
    )
    draws = rng.randint(len(y), size=(batch.stop - batch.start, len(y)))
    with sklearn.config_context(skip_parameter_validation=True):
        trees = [
            learner.fit(x.take(rows, axis=0), y.take(rows), check_input=False).tree_
            for rows in draws
        ]
    out_of_bag = np.ones(draws.shape, bool)
    np.put_along_axis(out_of_bag, draws, False, axis=1)
    predictions = np.array([tree.predict(x).ravel() for tree in trees])
    return trees, (predictions * out_of_bag).sum(axis=0), out_of_bag.sum(axis=0)
