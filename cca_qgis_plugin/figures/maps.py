"""A map as data: the colour of each district, and what the colours mean."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Map(NamedTuple):
    heading: str
    colours: np.ndarray
    legend: dict[str, str]  # the colour of each class
    hatched: np.ndarray
    hatch: str  # what that means
