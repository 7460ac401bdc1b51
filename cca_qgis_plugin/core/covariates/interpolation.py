"""Surfaces through station values. Places are earth-centred coordinates in km."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist

from ..arrays import chunks, divide, non_negative_fit
from ..geometry.ground import arc_km

_PAIRS_AT_ONCE = 60_000  # small enough for the processor's cache


@dataclass
class Surface:
    places: np.ndarray
    values: np.ndarray

    def at(self, points: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def left_out_errors(self) -> np.ndarray:
        """Each station's value minus its estimate from the others."""
        raise NotImplementedError

    def _blocks(self, count: int) -> list[slice]:
        return chunks(count, _PAIRS_AT_ONCE // len(self.places))


class Nearest(Surface):
    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.places)

    def at(self, points: np.ndarray) -> np.ndarray:
        return self.values[self._tree.query(points)[1]]

    def left_out_errors(self) -> np.ndarray:
        return self.values - self.values[self._tree.query(self.places, 2)[1][:, 1]]


@dataclass
class InverseDistance(Surface):
    """Shepard (1968), over all stations."""

    power: float

    def at(self, points: np.ndarray, leave_out: bool = False) -> np.ndarray:
        estimate = np.empty(len(points))
        sums = np.column_stack([self.values, np.ones(len(self.values))])
        # |p - s|² as one matrix product. These chords are within 0.1% of the arc at 1,000 km.
        left = np.column_stack([points, (points**2).sum(axis=1), np.ones(len(points))])
        right = np.vstack([-2 * self.places.T, sums[:, 1], (self.places**2).sum(axis=1) + 1e-6])
        for block in self._blocks(len(points)):
            squared = left[block] @ right  # the 1e-6 keeps the weight finite at a station
            if leave_out:
                np.fill_diagonal(squared[:, block], np.inf)
            weights = np.reciprocal(squared) if self.power == 2 else squared ** (-self.power / 2)
            total, weight = (weights @ sums).T
            estimate[block] = total / weight
        return estimate

    def left_out_errors(self) -> np.ndarray:
        return self.values - self.at(self.places, leave_out=True)


@dataclass(frozen=True)
class Variogram:
    """The exponential model. It reaches 95% of its partial sill at `range_km`."""

    nugget: float
    partial_sill: float
    range_km: float

    def __call__(self, km: np.ndarray) -> np.ndarray:
        return (self.nugget - self.partial_sill * np.expm1(km * (-3 / self.range_km))) * (km > 0)


def fit_variogram(places: np.ndarray, values: np.ndarray) -> Variogram:
    """Weighted least squares on binned semivariances, with weights pairs/distance² as in gstat."""
    km, halves = arc_km(pdist(places)), pdist(values[:, None], "sqeuclidean") / 2
    cutoff = max(km.max() / 2, np.median(km))
    near = km <= cutoff
    lag_bin = (km[near] / cutoff * 14.999).astype(int)
    pairs = np.bincount(lag_bin)
    lag, gamma = (divide(np.bincount(lag_bin, v[near]), pairs)[pairs > 0] for v in (km, halves))
    weight = np.sqrt(pairs[pairs > 0]) / lag
    fits = []
    for range_km in np.geomspace(cutoff / 15, cutoff * 6, 30):
        design = np.column_stack([np.ones(len(lag)), Variogram(0, 1, range_km)(lag)])
        sills, misfit = non_negative_fit(design * weight[:, None], gamma * weight)
        fits.append((misfit, Variogram(sills[0], sills[1], range_km)))
    best = min(fits, key=lambda fit: fit[0])[1]
    # A flat variogram has no scale; any nugget then gives the mean.
    return best if best.nugget + best.partial_sill > 0 else Variogram(1, 0, best.range_km)


@dataclass
class Kriging(Surface):
    """Ordinary kriging in its dual form, so that one solution serves every point."""

    variogram: Variogram

    def __post_init__(self) -> None:
        count = len(self.values)
        system = np.ones((count + 1, count + 1))
        system[:count, :count], system[count, count] = self._semivariance(self.places), 0
        inverse = np.linalg.inv(system)
        self._weights, self._diagonal = (
            inverse[:, :count] @ self.values,
            inverse.diagonal()[:-1].copy(),
        )

    def _semivariance(self, points: np.ndarray) -> np.ndarray:
        sill = self.variogram.nugget + self.variogram.partial_sill
        return self.variogram(arc_km(cdist(points, self.places))) / sill

    def at(self, points: np.ndarray) -> np.ndarray:
        estimate = np.empty(len(points))
        for block in self._blocks(len(points)):
            estimate[block] = self._semivariance(points[block]) @ self._weights[:-1]
        return estimate + self._weights[-1]

    def left_out_errors(self) -> np.ndarray:
        """Dubrule (1983): all of them follow from the one inverse."""
        return self._weights[:-1] / self._diagonal
