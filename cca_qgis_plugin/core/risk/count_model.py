"""The spatial count model: smooth effects of predictors, a region effect and a spatial effect."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..rows import TrainingRows
from ..scaling import Scaler
from .kernels import Kernel, curve_kernel, surface_kernels
from .poisson_mixed import FIXED, Fit, fit_poisson


@dataclass(frozen=True)
class KernelSum:
    kernel: Kernel
    heights: np.ndarray

    def at(self, points: np.ndarray) -> np.ndarray:
        return self.kernel.at(points) @ self.heights


@dataclass(frozen=True)
class RiskSurface:
    """The part of the log relative risk that carries over to a district without case counts."""

    intercept: float
    slopes: np.ndarray
    curves: list[KernelSum]
    surfaces: list[KernelSum]
    regions: np.ndarray  # by region number
    low: np.ndarray  # effects stay level outside the range of the training data
    high: np.ndarray

    def log_risk(self, x: np.ndarray, places: np.ndarray, region: np.ndarray) -> np.ndarray:
        x = np.clip(x, self.low, self.high)
        # The variants of a row repeat its place, and the surfaces are the costly part.
        moved = np.diff(places, axis=0, prepend=np.nan).any(axis=1)
        distinct, index = places[moved], np.cumsum(moved) - 1
        spatial = sum((surface.at(distinct) for surface in self.surfaces), np.zeros(len(distinct)))
        curves = sum(curve.at(x[:, [j]]) for j, curve in enumerate(self.curves))
        of_region = np.append(self.regions, 0)[np.minimum(region, len(self.regions))]  # 0 if unseen
        return self.intercept + x @ self.slopes + curves + spatial[index] + of_region


def fit_counts(
    cases: np.ndarray,
    expected: np.ndarray,
    x: np.ndarray,
    places: np.ndarray,
    region: np.ndarray,
    feedback: Feedback,
) -> tuple[RiskSurface, Fit]:
    """`x` holds standardised predictors, and `region` numbers from 0, or -1 for none."""
    terms = [(curve_kernel(x[:, j]), x[:, [j]]) for j in range(x.shape[1])]
    terms += [(kernel, places) for kernel in surface_kernels(places)]
    whitenings = [kernel.whitening() for kernel, _ in terms]
    blocks = [x, region[:, None] == np.arange(region.max() + 1)]
    blocks += [kernel.at(points) @ w for (kernel, points), w in zip(terms, whitenings)]
    widths = [columns.shape[1] for columns in blocks]

    design = np.column_stack([np.ones(len(cases)), *blocks])
    # The curves share one variance: few districts cannot tell how much each bends on its own.
    variances = [0, 1, *[2] * x.shape[1], *range(3, len(blocks) - x.shape[1] + 1)]
    block = np.append(FIXED, np.unique(np.repeat(variances, widths), return_inverse=True)[1])
    # The intercept's prior is centred on the overall ratio, so it cannot pull the total away.
    overall = cases.sum() / expected.sum()
    fit = fit_poisson(design, block, cases, expected * overall, feedback)
    fit = fit._replace(log_risk=fit.log_risk + np.log(overall))

    slopes, effects, *weights = np.split(fit.coefficients[1:], np.cumsum(widths)[:-1])
    bumps = [KernelSum(kernel, w @ b) for (kernel, _), w, b in zip(terms, whitenings, weights)]
    curves, surfaces = bumps[: x.shape[1]], bumps[x.shape[1] :]
    intercept = float(fit.coefficients[0] + np.log(overall))
    return RiskSurface(
        intercept, slopes, curves, surfaces, effects, x.min(axis=0), x.max(axis=0)
    ), fit


def rate_per_risk(rate: np.ndarray, cases: np.ndarray, expected: np.ndarray) -> float:
    """The rate that stands for a relative risk of 1: the ratio of the two, pooled."""
    return float(expected @ rate / cases.sum())


def has_counts(cases: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return (cases >= 0) & (expected > 0)


def fit_rows(
    training: TrainingRows, log_skewed: bool, feedback: Feedback
) -> tuple[Scaler, RiskSurface, Fit]:
    if not training.cases.any():
        raise InputError(
            tr(
                "The spatial count model has no case to learn from. Check the cases field, or "
                "pool more years."
            )
        )
    inputs = Scaler.fit(training.x, log_skewed)
    x = inputs.apply(training.x)
    return inputs, *fit_counts(
        training.cases, training.expected, x, training.places, training.region, feedback
    )
