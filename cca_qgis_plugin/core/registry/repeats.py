"""Population rows that are for the same district, year, sex and age."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.table import Table, tidy


def _clash(frame: pd.DataFrame) -> tuple[np.ndarray, bool]:
    """The rows of the first stratum that is given twice, and whether that is as an area and as
    its parts. Parts alone add up to their district."""
    columns = [frame[name].to_numpy() for name in ("district", "year", "sex", "band")]
    columns[1] = columns[1] - columns[1].min()
    stratum = np.ravel_multi_index(tuple(columns), [int(c.max()) + 1 for c in columns])
    if np.bincount(stratum).max() == 1:
        return np.empty(0, int), False
    part, parts = pd.factorize(frame["village"].to_numpy())
    key = stratum * len(parts) + part
    for whole in _wholes(parts):
        within = np.flatnonzero(whole[part] >= 0)
        key_of_whole = stratum[within] * len(parts) + whole[part[within]]
        both = np.flatnonzero(pd.Series(key_of_whole).isin(key))
        if len(both):
            return np.array([np.argmax(key == key_of_whole[both[0]]), within[both[0]]]), True
    repeated = pd.Series(key).duplicated().to_numpy()
    return np.flatnonzero((key == key[repeated.argmax()]) & repeated.any()), False


def _wholes(parts: np.ndarray) -> Iterator[np.ndarray]:
    """For each level, the place in `parts` of the area at that level that holds each, or -1."""
    digits = [str(part)[1:] for part in parts]
    place = {own: at for at, own in enumerate(digits)}
    for level in sorted(set(map(len, digits)))[:-1]:
        yield np.array([place.get(own[:level], -1) if len(own) > level else -1 for own in digits])


def check_repeats(
    frame: pd.DataFrame, table: Table, keys: list[str], count: str, add_up: bool, feedback: Feedback
) -> None:
    """Refuse them, unless the analyst said to add them up and they can be parts of a whole."""
    positions, nested = _clash(frame)
    if not len(positions):
        return
    rows = table.frame.iloc[positions]
    differing = [name for name in rows if name != count and rows[name].nunique(dropna=False) > 1]
    names = ", ".join(f"'{name}'" for name in differing)
    about = ["population.sum_repeated"]
    if nested:
        about = []
        cause = tr(
            "Column '{name}' has both an area and its parts. Keep one or the other.",
            name=keys[0],
        )
    elif any(_holds_years(rows[name]) for name in differing):
        about = ["population.year"]  # left unchosen, it would multiply the population
        cause = tr(
            "They differ in column {names}, which holds years. Choose it as the year field.",
            names=names,
        )
    elif add_up:
        feedback.info(
            tr(
                "'{table}': repeated rows are added up. The first differ in: {names}.",
                table=table.name,
                names=names or "-",
            )
        )
        return
    elif differing:
        cause = tr(
            "They differ in column {names}. Choose that field if it is the sex, or have repeated "
            "rows added up if they are parts of one population.",
            names=names,
        )
    else:
        cause = tr("No column tells them apart. Remove the repeated rows, or have them added up.")
    message = tr(
        "'{table}', rows {first} and {second}: {stratum} appears twice.",
        table=table.name,
        first=rows.index[0],
        second=rows.index[1],
        stratum=", ".join(f"{name} '{rows[name].iloc[0]}'" for name in keys),
    )
    raise InputError(f"{message} {cause}", about)


def _holds_years(cells: pd.Series) -> bool:
    return all(re.fullmatch(r"(19|20|25)\d\d", tidy(cell)) for cell in cells)
