"""What a model leans on: permutation importance and partial dependence."""

from __future__ import annotations

import numpy as np

from ..arrays import chunks
from ..feedback import Feedback
from ..rows import Predictor, Rows

_ROWS_AT_ONCE = 20_000
_EFFECT_ROWS = 100
EFFECT_QUANTILES = np.linspace(0.02, 0.98, 15)


def predict_variants(
    model: Predictor, rows: Rows, values: np.ndarray, feedback: Feedback
) -> np.ndarray:
    """Predictions with one predictor replaced by `values` (predictor, variant, row), in batches."""
    # A row's variants go side by side: they take much the same way down a tree, which is quicker.
    by_row = values.transpose(2, 0, 1).copy()
    predicted = np.empty(values.size)
    for batch in chunks(values.size, _ROWS_AT_ONCE):
        feedback.check()
        row, predictor, _ = np.unravel_index(np.arange(batch.start, batch.stop), by_row.shape)
        variant = rows.features().take(row)
        variant.x[np.arange(len(row)), predictor] = by_row.ravel()[batch]
        predicted[batch] = model.predict(variant)
    return predicted.reshape(by_row.shape).transpose(1, 2, 0)


def shuffled_predictors(x: np.ndarray, seed: int) -> np.ndarray:
    """Shuffles as (predictor, repeat, row). Many rows average out chance without many repeats."""
    repeats = int(np.clip(3000 // len(x), 2, 10))
    return np.random.default_rng(seed).permuted(np.repeat(x.T[:, None], repeats, axis=1), axis=2)


def rise_in_rmse(observed: np.ndarray, predicted: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
    """Breiman's (2001) importance, for each predictor and repeat."""
    return np.sqrt(((shuffled - observed) ** 2).mean(axis=2)) - np.sqrt(
        ((predicted - observed) ** 2).mean()
    )


def partial_dependence(
    model: Predictor, rows: Rows, seed: int, feedback: Feedback
) -> tuple[np.ndarray, np.ndarray]:
    """Friedman (2001): values along each predictor, and the mean prediction at each."""
    grid = np.quantile(rows.x, EFFECT_QUANTILES, axis=0).T
    some = rows.take(np.random.default_rng(seed).permutation(len(rows))[:_EFFECT_ROWS])
    values = np.repeat(grid[:, :, None], len(some), axis=2)
    return grid, predict_variants(model, some, values, feedback).mean(axis=2)
