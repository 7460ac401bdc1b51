"""Which counts to hide, so that no small one is shown or follows from a published total."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

ROUNDED_TO = 5


def _is_pinned(hidden: np.ndarray, threshold: int) -> bool:
    """Whether the sum of the hidden counts gives them away: one alone, all 0, or all the most."""
    return len(hidden) == 1 or (
        len(hidden) > 1 and hidden.sum() in (0, len(hidden) * (threshold - 1))
    )


def _with_complements(
    counts: np.ndarray, hidden: np.ndarray, total_is_hidden: bool, threshold: int
) -> np.ndarray:
    """`hidden`, and as many of the next smallest rows as their total needs (Cox 1980).

    `counts` has a column for each kind of count, such as a sex. NaN is no count, and no cover.
    Rows of one size go together, so that the choice does not depend on their order.
    """
    counted = np.isfinite(counts)
    sizes = np.where(counted.any(axis=1), np.nansum(counts, axis=1), np.inf)
    for size in np.unique(sizes[~hidden & counted.any(axis=1)]):
        cells = (column[hidden & known] for column, known in zip(counts.T, counted.T))
        adds_up = total_is_hidden and not counted[hidden].any()
        if not adds_up and not any(_is_pinned(column, threshold) for column in cells):
            break
        hidden = hidden | (sizes == size)
    return hidden


def hidden_within(
    counts: np.ndarray,
    hidden: np.ndarray,
    group: np.ndarray,
    hidden_total: np.ndarray | bool,
    threshold: int,
) -> np.ndarray:
    """The rows to hide beside those given, where the other totals of groups are published."""
    hidden = hidden | (counts < threshold).any(axis=1)
    hidden_total = np.broadcast_to(hidden_total, group.max() + 1)
    for number, rows in pd.Series(group).groupby(group).indices.items():
        if not hidden[rows].all():
            hidden[rows] = _with_complements(
                counts[rows], hidden[rows], hidden_total[number], threshold
            )
    return hidden


def hidden_rows(
    counts: np.ndarray, groupings: Sequence[np.ndarray], threshold: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose cases are hidden, and those whose cases by sex are.

    `counts` has the cases and then those of each sex. Each grouping numbers the rows' larger areas
    from 0. The table of those areas may be published too, hidden by this same rule.
    """
    groupings = _coarsest_last(groupings, len(counts))
    levels = [(group, _hidden_totals(counts, group, groupings, threshold)) for group in groupings]
    small = by_sex = np.zeros(len(counts), bool)
    # A row that is hidden for one grouping's sake may stand alone in another, so go round twice.
    for group, (total, sexes) in 2 * levels:
        small = hidden_within(counts[:, :1], small, group, total, threshold)
        by_sex = hidden_within(counts[:, 1:], by_sex | small, group, sexes, threshold)
    return small, by_sex


def _coarsest_last(groupings: Sequence[np.ndarray], rows: int) -> list[np.ndarray]:
    """Those that differ and join some rows or, without any, one group of all."""
    numbered = (pd.factorize(group)[0] for group in groupings)
    distinct = {group.tobytes(): group for group in numbered if 0 < group.max() < rows - 1}
    return sorted(distinct.values(), key=np.max, reverse=True) or [np.zeros(rows, int)]


def _hidden_totals(
    counts: np.ndarray, group: np.ndarray, groupings: Sequence[np.ndarray], threshold: int
) -> tuple[np.ndarray, np.ndarray]:
    totals = pd.DataFrame(counts).groupby(group).sum(min_count=1).to_numpy()
    if len(totals) == 1:
        return totals[:, 0] < threshold, (totals < threshold).any(axis=1)
    first = np.unique(group, return_index=True)[1]
    around = [other[first] for other in groupings if np.array_equal(other[first][group], other)]
    return hidden_rows(totals, around, threshold)


def rounded(counts: np.ndarray) -> np.ndarray:
    return np.round(counts / ROUNDED_TO) * ROUNDED_TO


def large_runs(counts: np.ndarray, threshold: int) -> np.ndarray:
    """Where runs of neighbouring cells begin that each hold `threshold` or more; maybe nowhere."""
    starts, held = [0], 0.0
    for place, count in enumerate(counts):
        held += count
        if held >= threshold:
            starts.append(place + 1)
            held = 0
    return np.array(starts[:-1], int)
