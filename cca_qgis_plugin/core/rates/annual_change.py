"""The annual percent change of a rate, from a Poisson model with year and age band."""

from __future__ import annotations

import numpy as np
import pandas as pd

from ..arrays import divide, patterns
from ..registry.bands import BANDS, collapse
from ..registry.cube import Cube
from .intervals import Z

_FEWEST_YEARS = 3
_MOST_ROUNDS = 100


def cover_patterns(cube: Cube) -> np.ndarray:
    """A number for each area, which is the same for those that are covered in the same years."""
    return patterns(cube.person_years.any(axis=(2, 3)))[1]


def annual_change(cube: Cube, group: np.ndarray, count: int) -> pd.DataFrame:
    """eapc, eapc_lo and eapc_hi of `count` groups of areas; NULL where the cases cannot give one.

    Areas that are covered in different years have levels of their own, or one of high risk that
    joins the registry would pass for a rise. Wald limits are widened by the root of Pearson's
    dispersion where that is over 1 (McCullagh and Nelder 1989).
    """
    pairs, stratum = np.unique([group, cover_patterns(cube)], axis=1, return_inverse=True)
    cube = cube.grouped(stratum.ravel(), pairs.shape[1])
    cases, people = cube.cases.sum(axis=2), collapse(cube.person_years.sum(axis=2), cube.starts)
    counts = np.dstack([collapse(cases[..., :BANDS], cube.starts), cases[..., BANDS]])
    # Cases of unknown age are a band of their own, so that better records do not pass for a rise.
    everyone = people.sum(axis=2) * cases[..., BANDS].any(axis=1, keepdims=True)
    both = (counts, np.dstack([people, everyone]))
    slopes = [_slope(*(np.hstack(part[pairs[0] == n]) for part in both)) for n in range(count)]
    slope, error = np.reshape(slopes, (count, 2)).T
    limits = {"eapc": slope, "eapc_lo": slope - Z * error, "eapc_hi": slope + Z * error}
    return 100 * np.expm1(pd.DataFrame(limits))


def _slope(cases: np.ndarray, people: np.ndarray) -> tuple[float, float]:
    """The slope and its standard error, from arrays by year and band.

    For any slope, the bands' levels are those that give each band its cases. That leaves Newton's
    method one number to find.
    """
    people = people * cases.any(axis=0)  # a band without a case says nothing of the dispersion
    cases, years = cases * (people > 0), np.flatnonzero(people.any(axis=1))
    if len(years) < _FEWEST_YEARS or cases.any(axis=1).sum() < 2:
        return np.nan, np.nan
    time, slope = (np.arange(len(cases)) - years.mean())[:, None], 0.0
    for _ in range(_MOST_ROUNDS):
        shares = people * np.exp(slope * time)
        shares = divide(shares, shares.sum(axis=0), 0)
        fitted = shares * cases.sum(axis=0)
        information = (fitted * (time - (shares * time).sum(axis=0)) ** 2).sum()
        step = ((cases - fitted) * time).sum() / max(information, 1e-12)
        slope += np.clip(step, -0.5, 0.5)
        if abs(step) < 1e-11:
            freedom = (people > 0).sum() - people.any(axis=0).sum() - 1
            dispersion = divide((cases - fitted) ** 2, fitted, 0).sum() / max(freedom, 1)
            return slope, np.sqrt(max(dispersion, 1) / information)
        if abs(slope) > 3:
            break
    return np.nan, np.nan
