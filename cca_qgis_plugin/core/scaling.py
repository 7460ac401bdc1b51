"""Log skewed columns and standardise, from training rows alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import divide

SKEWED = 1.0


@dataclass(frozen=True)
class Scaler:
    """A logged column is log(1 + (x - shift) / unit), mirrored below `shift`.

    That is defined for zeros, negatives and any value met later, and with `unit` taken from the
    data it does not depend on the unit of measurement.
    """

    logged: np.ndarray
    shift: np.ndarray
    unit: np.ndarray
    mean: np.ndarray
    sd: np.ndarray

    @classmethod
    def fit(cls, x: np.ndarray, log_skewed: bool) -> Scaler:
        centred = x - x.mean(axis=0)
        skew = divide((centred**3).mean(axis=0), x.std(axis=0) ** 3, 0)
        shift = np.minimum(x.min(axis=0), 0)
        unit = np.array([np.median(c[c > 0]) / 4 if c.any() else 1.0 for c in (x - shift).T])
        logged = (skew > SKEWED) & log_skewed
        plain = cls(logged, shift, unit, np.zeros(x.shape[1]), np.ones(x.shape[1])).apply(x)
        varies = np.ptp(plain, axis=0) > 0
        return cls(logged, shift, unit, plain.mean(axis=0), np.where(varies, plain.std(axis=0), 1))

    def apply(self, x: np.ndarray) -> np.ndarray:
        steps = (x - self.shift) / self.unit
        return (
            np.where(self.logged, np.sign(steps) * np.log1p(np.abs(steps)), x) - self.mean
        ) / self.sd

    def invert(self, z: np.ndarray, smear: float) -> np.ndarray:
        """Back to the unit of a single column."""
        value = z * self.sd[0] + self.mean[0]
        if not self.logged[0]:
            return value
        return self.shift[0] + self.unit[0] * (np.exp(value) * smear - 1)
