"""The years of a study, and person-years from populations given for some of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import divide
from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..tables.dates import common_era


@dataclass(frozen=True)
class Period:
    years: range | None
    person_years: bool  # the population counts are person-years already

    @classmethod
    def between(cls, start: int | None, end: int | None, person_years: bool) -> Period:
        if start is None and end is None and person_years:
            return cls(None, True)
        if start is None or end is None:
            raise InputError(
                tr(
                    "Give both the first and the last year, or say that the population counts are "
                    "person-years already."
                ),
                about=["first_year", "last_year", "person_years"],
            )
        if not 1850 <= common_era(start) <= common_era(end) <= 2150:
            raise InputError(
                tr(
                    "{start} to {end} is not a period. Give two four-digit years, the earlier "
                    "one first.",
                    start=start,
                    end=end,
                )
            )
        return cls(range(common_era(start), common_era(end) + 1), person_years)

    @property
    def length(self) -> float:
        return len(self.years) if self.years else np.nan

    def covered_by(self, given: np.ndarray, table: str, feedback: Feedback) -> Period:
        """Check this period against a population's years. Yearly person-years define one."""
        if not given.any():
            return self
        span = range(given[0], given[-1] + 1)
        yearly = self.person_years and 1 < len(given) == len(span)
        if self.years is None:
            return Period(span, True) if yearly else self
        lacking = yearly and not set(self.years) <= set(span)
        if lacking or not self.holds(given).any():
            message = tr(
                "'{table}' has the years {first} to {last}, which do not cover the study period. "
                "Check the period and the year field.",
                table=table,
                first=given[0],
                last=given[-1],
            )
            if self.person_years:
                raise InputError(message)
            feedback.warn(message)
        return self

    def holds(self, year: np.ndarray) -> np.ndarray:
        if self.years is None:
            return np.ones(len(year), bool)
        return (year >= self.years.start) & (year < self.years.stop)

    def weights(self, given: np.ndarray) -> np.ndarray:
        """What each `given` year's count (rows) adds to each year of the study (columns).

        Populations are linear between the years given and constant outside them. Person-years
        are shared among the years up to the next given. A year of 0 means that the table has no
        year column.
        """
        if self.years is None:
            return np.ones((len(given), 1))
        if not self.person_years:
            return np.array([np.interp(self.years, given, one) for one in np.eye(len(given))])
        used = np.flatnonzero(self.holds(given) | (given == 0))
        latest = used[np.maximum(np.searchsorted(given[used], self.years, "right") - 1, 0)]
        serves = np.arange(len(given))[:, None] == latest
        return divide(serves, serves.sum(axis=1, keepdims=True), 0)
