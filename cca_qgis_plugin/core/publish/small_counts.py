"""Which counts to hide, so that no small one is shown or follows from a published total."""

from __future__ import annotations

import numpy as np
import pandas as pd

ROUNDED_TO = 5


def _is_pinned(hidden: np.ndarray, threshold: int) -> bool:
    """Whether the sum of the hidden counts gives them away: one alone, all 0, or all the most."""
    return len(hidden) == 1 or (
        len(hidden) > 1 and hidden.sum() in (0, len(hidden) * (threshold - 1))
    )


def with_complements(counts: np.ndarray, hidden: np.ndarray, threshold: int) -> np.ndarray:
    """`hidden`, and as many of the next smallest rows as the total needs (Cox 1980).

    `counts` has a column for each kind of count, such as a sex. NaN is no count, and no cover.
    """
    hidden, counted = hidden.copy(), np.isfinite(counts)
    by_size = np.argsort(np.nansum(counts, axis=1), kind="stable")
    for row in by_size[~hidden[by_size] & counted.any(axis=1)[by_size]]:
        cells = (column[hidden & known] for column, known in zip(counts.T, counted.T))
        if not any(_is_pinned(column, threshold) for column in cells):
            break
        hidden[row] = True
    return hidden


def hidden_regions(
    counts: np.ndarray, threshold: int, hidden: np.ndarray | bool = False
) -> np.ndarray:
    return with_complements(counts, hidden | (counts < threshold).any(axis=1), threshold)


def hidden_districts(
    counts: np.ndarray,
    hidden: np.ndarray,
    region: np.ndarray,
    hidden_region: np.ndarray | bool,
    threshold: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The districts and regions to hide beside those given, where regions' totals are published."""
    totals = pd.DataFrame(counts).groupby(region).sum(min_count=1).to_numpy()
    hidden_region = hidden_regions(totals, threshold, hidden_region)
    hidden = hidden | (counts < threshold).any(axis=1)
    counted = np.isfinite(counts).any(axis=1)
    for number in np.unique(region[counted]):
        rows = np.flatnonzero(counted & (region == number))
        if hidden_region[number] and not hidden[rows].any():  # or its districts would add up to it
            hidden[rows[np.nansum(counts[rows], axis=1).argmin()]] = True
        hidden[rows] = with_complements(counts[rows], hidden[rows], threshold)
    return hidden, hidden_region


def rounded(counts: np.ndarray) -> np.ndarray:
    return np.round(counts / ROUNDED_TO) * ROUNDED_TO


def significant(values: np.ndarray, digits: np.ndarray) -> np.ndarray:
    return np.array([float(f"{value:.{n}g}") for value, n in zip(values, digits)])


def large_runs(counts: np.ndarray, threshold: int) -> np.ndarray:
    """Where runs of neighbouring cells begin that each hold `threshold` or more; maybe nowhere."""
    starts, held = [0], 0.0
    for place, count in enumerate(counts):
        held += count
        if held >= threshold:
            starts.append(place + 1)
            held = 0
    return np.array(starts[:-1], int)
