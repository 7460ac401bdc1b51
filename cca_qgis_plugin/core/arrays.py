"""Small whole-array idioms that several calculations share."""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import ArrayLike


def expand(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For items repeated `counts` times: the item of each repeat, and its number from 0."""
    item = np.repeat(np.arange(len(counts)), counts)
    return item, np.arange(len(item)) - (np.cumsum(counts) - counts)[item]


def divide(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> np.ndarray:
    """`top / bottom`, with `otherwise` where the denominator is zero."""
    top, bottom = np.broadcast_arrays(np.asarray(top, float), np.asarray(bottom, float))
    return np.divide(top, bottom, out=np.full(top.shape, float(otherwise)), where=bottom != 0)


def chunks(length: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def scatter(values: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Put `values` back at the True places of `kept`, with NaN or None elsewhere."""
    numeric = values.dtype.kind in "fiu"
    full = np.full(len(kept), np.nan) if numeric else np.full(len(kept), None, object)
    full[kept] = values
    return full


def non_negative_fit(design: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
    """Least squares on a few columns with no negative weight, and the sum of squared errors.

    Trying every subset is exact. scipy's nnls fails in some versions when columns are equal.
    """
    fits = []
    for used in itertools.product((1, 0), repeat=design.shape[1]):
        weights = np.maximum(np.linalg.lstsq(design * used, target, rcond=1e-10)[0], 0)
        fits.append((weights, float(((design @ weights - target) ** 2).sum())))
    return min(fits, key=lambda fit: fit[1])


def patterns(present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row with each distinct pattern of a boolean matrix, and each row's pattern."""
    packed = np.packbits(present, axis=1)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def to_digits(values: ArrayLike, digits: ArrayLike) -> np.ndarray:
    """Each value with so many significant digits."""
    pairs = np.broadcast(np.asarray(values, float), digits)
    return np.array([float(f"{value:.{count}g}") for value, count in pairs])


def on_grid(values: np.ndarray, spread: float) -> np.ndarray:
    """Rounded at the second digit of `spread`."""
    return np.round(values, int(1 - np.floor(np.log10(spread or 1))))
