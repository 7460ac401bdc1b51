"""Smooth functions as weighted sums of kernels on knots."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ..arrays import divide
from ..geometry.kmeans import kmeans

# These two are part of what a stored local kernel means.
_NEAREST_KNOTS = 24
_LEAST_NORM = 0.3  # below it a place is off the edge of the field, which fades to zero

_FEWEST_KNOTS = 3
_MOST_DENSE_CELLS = 170_000  # districts × knots of the surface, which sets its cost
_SURFACE_REACH = 1.4  # times the spacing of its knots
_FIELD_REACH = 2.4
_FIELD_STEP = 2.6  # from the spacing of one scale to the next
_FINEST_SPACING = 1.3  # times the usual distance to a district's four nearest
_LEAST_SPACING_KM = 0.01


@dataclass(frozen=True)
class Kernel:
    """How much each knot counts at a point. The names of its fields are in model files."""

    knots: np.ndarray
    reach: float
    local: bool = False  # only the nearest knots count, so that `at` is sparse

    def at(self, points: np.ndarray) -> np.ndarray | sparse.csr_array:
        """The weights, as points × knots."""
        return self._triweights(points) if self.local else self._gaussians(points)

    def whitening(self, negligible: float) -> np.ndarray | sparse.csr_array:
        """Turns `at` into columns with independent coefficients (Banerjee et al. 2008).

        Patterns whose variance is a `negligible` share of the largest are left out. Local kernels
        are such columns already (Nychka et al. 2015).
        """
        if self.local:
            return sparse.csr_array(sparse.identity(len(self.knots)))
        values, vectors = np.linalg.eigh(self._gaussians(self.knots))
        keep = values > negligible * values[-1]
        return vectors[:, keep] / np.sqrt(values[keep])

    def _gaussians(self, points: np.ndarray) -> np.ndarray:
        exponent = cdist(points, self.knots, "sqeuclidean") * (-0.5 / self.reach**2)
        # Exact zeros far away: products of tiny numbers underflow, which processors do slowly.
        return np.exp(exponent, out=np.zeros(exponent.shape), where=exponent > -30)

    def _triweights(self, places: np.ndarray) -> sparse.csr_array:
        """Scaled to give the field one variance everywhere."""
        tree = KDTree(self.knots)
        distance, knot = tree.query(places, _NEAREST_KNOTS + 1, distance_upper_bound=self.reach)
        # The weights end at the first knot that is left out, so the field has no steps.
        reach = np.minimum(distance[:, -1:], self.reach)
        weight = (1 - divide(np.minimum(distance, reach), reach, 1) ** 2) ** 3
        weight[~has_place(places)] = 0
        weight /= np.maximum(np.linalg.norm(weight, axis=1, keepdims=True), _LEAST_NORM)
        row, rank = np.nonzero(weight)
        shape = len(places), len(self.knots)
        return sparse.csr_array((weight[row, rank], (row, knot[row, rank])), shape=shape)


def has_place(places: np.ndarray) -> np.ndarray:
    """A district without geometry is at the centre of the earth."""
    return places.any(axis=1)


def curve_kernel(values: np.ndarray) -> Kernel:
    """For a smooth effect of one standardised predictor."""
    knots = np.unique(np.quantile(values, [0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1]))
    return Kernel(knots[:, None], 2.0)


def map_kernels(places: np.ndarray, most_knots: int) -> list[Kernel]:
    """Kernels from the scale of neighbours to that of the map, each two or three times the last.

    A dense surface takes the broad scales, down to a knot for every two districts if the map is
    small enough. A sparse field takes the finer ones, as far as `most_knots` in all allow. The
    order of `places` does not matter.
    """
    points = np.unique(places[has_place(places)], axis=0)
    if len(points) < 2 * _FEWEST_KNOTS:
        return []
    dense = min(len(points) // 2, _MOST_DENSE_CELLS // len(points))
    counts = [count for count in (dense, dense // 4, dense // 16) if count >= _FEWEST_KNOTS]
    kernels = _field(points, max(1.5 * dense, _FEWEST_KNOTS))
    kernels += [_surface(points, count) for count in counts]
    while sum(len(kernel.knots) for kernel in kernels) > most_knots:
        del kernels[0]
    return kernels


def _surface(points: np.ndarray, count: int) -> Kernel:
    knots, _ = kmeans(points, count, rounds=4)
    spacing = np.median(KDTree(knots).query(knots, [2])[0])
    return Kernel(knots, float(_SURFACE_REACH * spacing))


def _field(points: np.ndarray, fewest_knots: float) -> list[Kernel]:
    tree = KDTree(points)
    to_neighbours = tree.query(points, [2, 3, 4, 5])[0].mean(axis=1)
    spacing = max(_FINEST_SPACING * float(np.median(to_neighbours)), _LEAST_SPACING_KM)
    kernels = []
    while len(knots := _spaced_knots(tree, spacing)) > fewest_knots:
        kernels.append(Kernel(knots, _FIELD_REACH * spacing, local=True))
        spacing *= _FIELD_STEP
    return kernels


def _spaced_knots(tree: KDTree, spacing: float) -> np.ndarray:
    """Knots about `spacing` apart, with one near each of the tree's points."""
    free, chosen = np.ones(tree.n, bool), []
    for index in range(tree.n):
        if free[index]:
            chosen.append(index)
            free[tree.query_ball_point(tree.data[index], spacing)] = False
    knots = tree.data[chosen]
    for _ in range(2):  # rounds of Lloyd's algorithm, which even them out
        _, nearest = np.unique(KDTree(knots).query(tree.data)[1], return_inverse=True)
        sums = np.column_stack([np.bincount(nearest, axis) for axis in tree.data.T])
        knots = sums / np.bincount(nearest)[:, None]
    return knots
