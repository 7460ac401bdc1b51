"""What to call each district in a plot or a table."""

from __future__ import annotations

import numpy as np

from ...core.i18n import tr
from .districts import Districts


def read_names(districts: Districts, field: str) -> np.ndarray:
    """A district without a name goes by its number."""
    names = districts.texts(field) if field else [None] * len(districts)
    return np.array(
        [name or tr("District {number}", number=n) for n, name in enumerate(names, 1)], object
    )
