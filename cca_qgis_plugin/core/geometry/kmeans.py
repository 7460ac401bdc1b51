"""Compact groups of places."""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree


def kmeans(points: np.ndarray, count: int, rounds: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """Centres and each point's cluster, by Lloyd's algorithm from a farthest-first start.

    The start is not random, and it gives every distant group of points a centre. Fewer than
    `count` clusters come back where there are fewer distinct points.
    """
    points = np.asfortranarray(points)
    chosen = [int(np.argmax(((points - points.mean(axis=0)) ** 2).sum(axis=1)))]
    nearest = np.full(len(points), np.inf)
    while len(chosen) < count:
        nearest = np.minimum(nearest, ((points - points[chosen[-1]]) ** 2).sum(axis=1))
        if nearest.max() == 0:
            break
        chosen.append(int(nearest.argmax()))
    centres = points[chosen]
    for _ in range(rounds):
        _, cluster = np.unique(KDTree(centres).query(points)[1], return_inverse=True)
        sums = np.column_stack([np.bincount(cluster, axis) for axis in points.T])
        centres = sums / np.bincount(cluster)[:, None]
    return centres, cluster
