"""Fitted functions as plain arrays, which numpy alone can store and evaluate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..arrays import chunks
from ..feedback import in_threads

MAX_DEPTH = 200
MAX_TREES = 5000
MAX_UNITS = 256
_LEAF = -1


@dataclass(frozen=True)
class Network:
    """Layers with ReLU between them. A single layer is a linear model."""

    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def __call__(self, z: np.ndarray) -> np.ndarray:
        for layer, (weights, biases) in enumerate(zip(self.weights, self.biases)):
            z = (np.maximum(z, 0) if layer else z) @ weights + biases
        return z[:, 0]

    def is_sound(self) -> bool:
        layers = list(zip(self.weights, self.biases))
        return 0 < len(layers) <= 3 and all(
            w.ndim == 2 and b.shape == w.shape[1:] and max(w.shape) <= MAX_UNITS for w, b in layers
        )


class Tree(NamedTuple):
    """Nodes, parents first. A row goes left where its feature is <= the threshold."""

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray  # negative at a leaf
    right: np.ndarray
    value: np.ndarray


@dataclass(frozen=True)
class Trees:
    """`offset` plus the sum of one leaf from each tree."""

    offset: float
    roots: np.ndarray
    feature: np.ndarray  # -1 at a leaf
    value: np.ndarray  # the threshold, or a leaf's contribution
    children: np.ndarray  # left and right
    # The library's own quicker routine, while it is at hand. It is not stored.
    native: Callable[[np.ndarray], np.ndarray] | None = field(
        default=None, metadata={"stored": False}
    )

    @classmethod
    def join(
        cls,
        trees: Sequence[Tree],
        offset: float,
        scale: float,
        native: Callable[[np.ndarray], np.ndarray],
    ) -> Trees:
        sizes = np.array([len(tree.left) for tree in trees])
        roots = (np.cumsum(sizes) - sizes).astype(np.int32)
        feature, threshold, left, right, value = (
            np.concatenate(part, dtype=dtype, casting="unsafe")
            for part, dtype in zip(zip(*trees), (np.int8, float, np.int32, np.int32, float))
        )
        leaf = left < 0
        children = (np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]) * ~leaf[
            :, None
        ]
        feature[leaf] = _LEAF
        return cls(
            offset, roots, feature, np.where(leaf, value * scale, threshold), children, native
        )

    def __call__(self, z: np.ndarray) -> np.ndarray:
        z = np.ascontiguousarray(z, np.float32)  # both libraries compare in single precision
        if self.native:
            return self.native(z)
        blocks = chunks(len(self.roots), 60_000 // max(len(z), 1))
        sums = in_threads(lambda block: self._walk(z, self.roots[block]), blocks)
        return sum(sums, np.full(len(z), self.offset))

    def _walk(self, z: np.ndarray, roots: np.ndarray) -> np.ndarray:
        total, width = np.zeros(len(z)), z.shape[1]
        node, row = np.repeat(roots, len(z)), np.tile(np.arange(len(z)), len(roots))
        while len(node):
            feature, value = self.feature.take(node), self.value.take(node)
            leaf = feature == _LEAF
            if leaf.any():
                total += np.bincount(row[leaf], value[leaf], len(z))
                on = np.flatnonzero(~leaf)
                node, row, feature, value = (part.take(on) for part in (node, row, feature, value))
            node = self.children.take(2 * node + (z.take(row * width + feature) > value))
        return total

    def is_sound(self, width: int) -> bool:
        """Whether every walk stays within the arrays and ends soon."""
        count = len(self.feature)
        if not (
            all(part.dtype.kind == "i" for part in (self.roots, self.feature, self.children))
            and self.roots.dtype.itemsize >= 4 <= self.children.dtype.itemsize
            and self.roots.shape == (len(self.roots),)
            and 0 < len(self.roots) <= MAX_TREES
            and self.feature.shape == self.value.shape == (count,)
            and self.children.shape == (count, 2)
            and _LEAF <= self.feature.min() <= self.feature.max() < width
        ):
            return False
        level, seen = self.roots, 0
        for _ in range(MAX_DEPTH + 2):
            seen += len(level)
            if not len(level) or seen > count or level.min() < 0 or level.max() >= count:
                break
            level = self.children[level[self.feature[level] != _LEAF]].ravel()
        return not len(level)
