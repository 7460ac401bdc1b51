"""Scores with percentile bootstrap limits (Efron 1979), and paired comparisons of models."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import chunks, divide
from ..feedback import Feedback

RESAMPLES = 1000
ENOUGH_REGIONS = 10
_FEWEST_FOR_LIMITS = 5


def _bootstrap(
    observed: np.ndarray, errors: np.ndarray, unit: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """RMSE and R² of every model in each resample; all models see the same resamples.

    Rows of one `unit` are drawn together (Field and Welsh 2007).
    """
    centred = observed - observed.mean()
    terms = pd.DataFrame(np.column_stack([np.ones(len(unit)), centred, centred**2, errors**2]))
    sums, means = terms.groupby(unit).sum().to_numpy(), []
    count = len(sums)
    for block in chunks(RESAMPLES, 200_000 // count):
        size = block.stop - block.start
        draws = rng.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        times = np.bincount(draws.ravel(), minlength=size * count).reshape(size, count)
        totals = times.astype(float) @ sums
        means.append(totals[:, 1:] / totals[:, :1])
    mean, square, squared_error = np.hsplit(np.vstack(means), [1, 2])
    variance = square - mean**2
    variance[variance <= 1e-12 * square] = 0  # a resample of one repeated value has no R²
    return np.sqrt(squared_error), 1 - divide(squared_error, variance)


def _limits(draws: np.ndarray, count: int) -> np.ndarray:
    draws = draws[np.isfinite(draws).all(axis=1)]
    if count < _FEWEST_FOR_LIMITS or not len(draws):
        return np.full((2, draws.shape[1]), np.nan)
    return np.percentile(draws, [2.5, 97.5], axis=0)


def score(
    observed: np.ndarray,
    predictions: dict[str, pd.DataFrame],
    region: np.ndarray,
    names: list[str],
    seed: int,
    feedback: Feedback,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Metrics by model, scheme and region; and the RMSE gained by each model over each other."""
    rng = np.random.default_rng(seed)
    groups = [
        (None, np.ones(len(observed), bool)),
        *((name, region == i) for i, name in enumerate(names)),
    ]
    metrics: list[dict[str, Any]] = []
    comparisons: list[dict[str, Any]] = []
    for (scheme, predicted), (name, member) in feedback.each(
        list(itertools.product(predictions.items(), groups))
    ):
        values = predicted.to_numpy()
        rows = member & np.isfinite(values).all(axis=1)
        if not rows.any():
            continue
        y, errors, count = observed[rows], observed[rows, None] - values[rows], int(rows.sum())
        # For a new region, regions are the sample, once there are enough of them to draw from.
        by_region = scheme == "region" and len(np.unique(region[rows])) >= ENOUGH_REGIONS
        rmses, r2s = _bootstrap(y, errors, region[rows] if by_region else np.arange(count), rng)
        rmse = np.sqrt((errors**2).mean(axis=0))
        scores = {
            "rmse": rmse,
            "mae": np.abs(errors).mean(axis=0),
            "r2": 1 - divide(rmse**2, y.var() if np.ptp(y) else 0),
            **dict(zip(("r2_lo", "r2_hi"), _limits(r2s, count))),
            **dict(zip(("rmse_lo", "rmse_hi"), _limits(rmses, count))),
        }
        for i, model in enumerate(predicted):
            head = {"model": model, "scheme": scheme, "region": name, "n": count}
            metrics.append(head | {key: column[i] for key, column in scores.items()})
            if name is None:
                gains = zip(predicted, rmse - rmse[i], *_limits(rmses - rmses[:, [i]], count))
                comparisons += [
                    {
                        "scheme": scheme,
                        "model": model,
                        "other": other,
                        "gain": gain,
                        "low": low,
                        "high": high,
                    }
                    for other, gain, low, high in gains
                    if other != model
                ]
    return pd.DataFrame(metrics), pd.DataFrame(comparisons)


def noise_ceiling(observed: np.ndarray, standard_error: np.ndarray) -> float:
    """The R² of a model that knew every true rate: the variance that is not sampling error."""
    known = np.isfinite(standard_error)
    if known.sum() < 2 or not np.ptp(observed[known]):
        return np.nan
    return float(max(1 - np.mean(standard_error[known] ** 2) / observed[known].var(), 0))
