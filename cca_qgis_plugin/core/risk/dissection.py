"""Penalised least squares over a map, by nested dissection (George 1973).

The map is halved again and again, down to patches of about a hundred districts. A coefficient is
eliminated in the smallest part that holds every district it touches, so all work is on small dense
matrices. The way back down gives just those covariances that a district needs (Takahashi et al.
1973).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from ..feedback import Feedback
from .kernels import has_place

_PATCH_DISTRICTS = 150
_LONGEST_RUN = 96  # of columns. Short runs spare the half of a symmetric matrix.


class Solution(NamedTuple):
    coefficients: np.ndarray
    variances: np.ndarray  # of the coefficients
    mean: np.ndarray  # of the fitted sum, as districts × periods
    covariance: np.ndarray  # between each district's periods
    log_determinant: float  # of the posterior precision


@dataclass(frozen=True)
class _Patch:
    """Districts that lie together, with the columns that touch them."""

    rows: np.ndarray
    columns: np.ndarray
    design: np.ndarray
    profiles: np.ndarray  # columns × periods
    runs: list[slice]  # of columns that have the same profile

    def equations(self, weights: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """These districts' share of the normal equations."""
        matrix, weights = np.empty((len(self.columns),) * 2), weights[self.rows]
        for run in self.runs:
            onward = slice(run.start, None)
            weighted = np.dot(weights @ self.profiles[run.start], self.profiles[onward].T)
            weighted *= self.design[:, onward]
            matrix[run, onward] = self.design[:, run].T @ weighted
            matrix[run.stop :, run] = matrix[run, run.stop :].T
        return matrix, ((self.design.T @ scores[self.rows]) * self.profiles).sum(axis=1)

    def record(self, mean: np.ndarray, covariance: np.ndarray, solution: Solution) -> None:
        """Fill in these districts, from the posterior of the patch's columns."""
        solution.mean[self.rows] = self.design @ (self.profiles * mean[:, None])
        sums = []
        for run in self.runs:
            onward = slice(run.start, None)
            products = self.design[:, run] @ covariance[run, onward]
            products *= self.design[:, onward]
            products[:, : run.stop - run.start] /= 2  # the transpose below adds it again
            sums.append(products @ self.profiles[onward])
        half = np.stack(sums, axis=2) @ self.profiles[[run.start for run in self.runs]]
        solution.covariance[self.rows] = half + half.swapaxes(1, 2)


@dataclass(frozen=True)
class _Part:
    """A part of the map: one patch, or two halves."""

    inner: np.ndarray  # the columns that are eliminated here
    columns: np.ndarray  # those that reach beyond it
    pieces: list[_Part | _Patch]
    positions: list[np.ndarray]  # of each piece's columns, among `inner` and then `columns`


class _Eliminated(NamedTuple):
    """A part's inner coefficients given the others: normal, around `mean - gain @ others`."""

    mean: np.ndarray
    gain: np.ndarray
    covariance: np.ndarray
    log_determinant: float
    pieces: list[_Eliminated]


class Dissection:
    """The order of elimination for a design, worked out once and used for every solve.

    A column adds itself times its row of `profiles` to the districts × periods. No column is empty,
    and it is quicker if those of one profile are side by side.
    """

    def __init__(
        self, design: sparse.csr_array, profiles: np.ndarray, places: np.ndarray, feedback: Feedback
    ) -> None:
        self._design = design
        self._profiles = profiles
        self._places = places
        self._feedback = feedback
        self._districts_touched = np.bincount(design.indices, minlength=len(profiles))
        self._whole = self._dissect(np.arange(len(places)))

    def solve(self, weights: np.ndarray, scores: np.ndarray, prior: np.ndarray) -> Solution:
        """The posterior of coefficients whose prior is normal, with the variances `prior`.

        Each district's log likelihood is `score · sum - sum · weight · sum / 2` over its periods.
        Raises LinAlgError where rounding has made the precision indefinite.
        """
        eliminated, _, _ = self._eliminate(self._whole, weights, scores, prior)
        solution = Solution(
            np.zeros(len(prior)),
            np.zeros(len(prior)),
            np.zeros(scores.shape),
            np.zeros(weights.shape),
            eliminated.log_determinant,
        )
        self._substitute(self._whole, eliminated, np.zeros(0), np.zeros((0, 0)), solution)
        return solution

    def _dissect(self, rows: np.ndarray) -> _Part:
        self._feedback.check()
        design = self._design[rows]
        touched = np.bincount(design.indices, minlength=len(self._profiles))
        pieces: list[_Part | _Patch]
        # Halving repeats the work of the columns that touch every district.
        if len(rows) <= max(_PATCH_DISTRICTS, 3 * (touched == len(rows)).sum()):
            pieces = [_patch(rows, design, self._profiles)]
        else:
            pieces = [self._dissect(rows[half]) for half in _halves(self._places[rows])]
        present = np.unique(np.concatenate([piece.columns for piece in pieces]))
        is_inner = touched[present] == self._districts_touched[present]
        position = np.empty(len(touched), int)
        position[np.append(present[is_inner], present[~is_inner])] = np.arange(len(present))
        positions = [position[piece.columns] for piece in pieces]
        return _Part(present[is_inner], present[~is_inner], pieces, positions)

    def _eliminate(
        self, part: _Part, weights: np.ndarray, scores: np.ndarray, prior: np.ndarray
    ) -> tuple[_Eliminated, np.ndarray, np.ndarray]:
        """Also returns the normal equations that are left for the part's outer columns."""
        self._feedback.check()
        count, size = len(part.inner), len(part.inner) + len(part.columns)
        matrix, vector, below = np.zeros((size, size)), np.zeros(size), []
        for piece, at in zip(part.pieces, part.positions):
            if isinstance(piece, _Patch):
                block, sums = piece.equations(weights, scores)
            else:
                done, block, sums = self._eliminate(piece, weights, scores, prior)
                below.append(done)
            # Whole rows move several times faster than single cells, and the block is symmetric.
            spaced_rows = np.zeros((size, len(at)))
            spaced_rows[at] = block
            matrix[at] += spaced_rows.T
            vector[at] += sums

        root = _inverse_root(matrix[:count, :count] + np.diag(1 / prior[part.inner]))
        coupling, whitened = root @ matrix[:count, count:], root @ vector[:count]
        log_determinant = sum(done.log_determinant for done in below)
        log_determinant -= 2 * np.log(root.diagonal()).sum()
        return (
            _Eliminated(
                root.T @ whitened, root.T @ coupling, root.T @ root, log_determinant, below
            ),
            matrix[count:, count:] - coupling.T @ coupling,
            vector[count:] - coupling.T @ whitened,
        )

    def _substitute(
        self,
        part: _Part,
        eliminated: _Eliminated,
        outer_mean: np.ndarray,
        outer_covariance: np.ndarray,
        solution: Solution,
    ) -> None:
        self._feedback.check()
        inner_mean = eliminated.mean - eliminated.gain @ outer_mean
        cross = -eliminated.gain @ outer_covariance
        inner_covariance = eliminated.covariance - cross @ eliminated.gain.T
        solution.coefficients[part.inner] = inner_mean
        solution.variances[part.inner] = inner_covariance.diagonal()

        mean = np.append(inner_mean, outer_mean)
        covariance = np.block([[inner_covariance, cross], [cross.T, outer_covariance]])
        for number, (piece, at) in enumerate(zip(part.pieces, part.positions)):
            posterior = mean[at], covariance.take(at, 0).take(at, 1)
            if isinstance(piece, _Patch):
                piece.record(*posterior, solution)
            else:
                self._substitute(piece, eliminated.pieces[number], *posterior, solution)


def _patch(rows: np.ndarray, design: sparse.csr_array, profiles: np.ndarray) -> _Patch:
    used = np.flatnonzero(np.bincount(design.indices))
    changes = np.flatnonzero(np.diff(profiles[used], axis=0).any(axis=1)) + 1
    changes = np.union1d(changes, np.arange(_LONGEST_RUN, len(used), _LONGEST_RUN))
    runs = [slice(start, stop) for start, stop in zip([0, *changes], [*changes, len(used)])]
    return _Patch(rows, used, design[:, used].toarray(), profiles[used], runs)


def _halves(places: np.ndarray) -> list[np.ndarray]:
    """The rows on each side of a cut across the longest axis."""
    placed = has_place(places)[:, None]
    centred = (places - places.sum(axis=0) / max(placed.sum(), 1)) * placed
    axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    return np.array_split(np.argsort(centred @ axis, kind="stable"), 2)


def _inverse_root(precision: np.ndarray) -> np.ndarray:
    """The inverse of the lower Cholesky factor."""
    if not len(precision):
        return precision
    factor, failed = lapack.dpotrf(precision.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
