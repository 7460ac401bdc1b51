"""The terms whose sum is the log relative risk of each district in each period."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Spread:
    """A standard deviation that is learnt. Terms that hold the same one share it.

    Its prior is a gamma distribution, proportional to sd^lift × exp(-sd / scale). The tail stops
    it from running away where a few cases cannot tell (Simpson et al. 2017). A lift keeps it off
    zero, where the limits would claim that the term is known to be absent (Chung et al. 2013).
    """

    scale: float
    lift: float = 0.0


@dataclass(frozen=True, eq=False)
class Term:
    """A pattern over the districts, `design @ coefficients`, times a profile over the periods.

    The coefficients are independent and normal. Without a `spread` they are not shrunk.
    """

    design: np.ndarray | sparse.csr_array
    spread: Spread | None
    profile: np.ndarray | float = 1.0  # one for all columns, or a row for each


@dataclass(frozen=True, eq=False)
class OwnTerm:
    """A course over the periods that each district takes independently of all others."""

    covariance: np.ndarray  # between periods, at a standard deviation of 1
    spread: Spread


def indicators(group: np.ndarray) -> sparse.csr_array:
    """A design with a column for each group number from 0. A row of group -1 is in none."""
    rows = np.flatnonzero(group >= 0)
    shape = len(group), group.max() + 1
    return sparse.csr_array((np.ones(len(rows)), (rows, group[rows])), shape=shape)
