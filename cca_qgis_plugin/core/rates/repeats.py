"""Population rows that are for the same district, year, sex and age."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.table import Table, tidy


def check_repeats(
    frame: pd.DataFrame, table: Table, keys: list[str], count: str, add_up: bool, feedback: Feedback
) -> None:
    """Refuse them, unless the analyst said to add them up and they can be parts of a whole."""
    row_keys = np.zeros(len(frame), np.int64)
    for name in ("district", "year", "sex", "band"):
        row_keys *= int(frame[name].max()) + 1
        row_keys += frame[name].to_numpy()
    row_keys = row_keys * 100 + frame["village"].to_numpy()
    ordered = np.sort(row_keys)
    gaps = np.diff(ordered)
    # Villages add up to their district, but never together with a row for the district itself.
    nested = np.flatnonzero((gaps > 0) & (gaps < 100))
    nested = nested[ordered[nested] % 100 == 0]
    clashes = nested if len(nested) else np.flatnonzero(gaps == 0)
    if not len(clashes):
        return
    rows = table.frame[np.isin(row_keys, ordered[clashes[0] : clashes[0] + 2])]
    differing = [name for name in rows if name != count and rows[name].nunique(dropna=False) > 1]
    names = ", ".join(f"'{name}'" for name in differing)
    # A year column left unchosen would multiply the population.
    years = any(
        all(re.fullmatch(r"(19|20|25)\d\d", tidy(cell)) for cell in rows[name])
        for name in differing
    )
    if len(nested):
        cause = tr(
            "Column '{name}' has both a district and its villages. Keep one or the other.",
            name=keys[0],
        )
    elif years:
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
            "They differ in column {names}. Choose that field if it is the sex; set SUM_REPEATED "
            "to add up rows that are parts of one population.",
            names=names,
        )
    else:
        cause = tr(
            "No column tells them apart. Remove the repeated rows, or set SUM_REPEATED to add "
            "them up."
        )
    raise InputError(
        tr(
            "'{table}', rows {first} and {second}: {stratum} appears twice. {cause}",
            table=table.name,
            first=rows.index[0],
            second=rows.index[1],
            stratum=", ".join(f"{name} '{rows[name].iloc[0]}'" for name in keys),
            cause=cause,
        )
    )
