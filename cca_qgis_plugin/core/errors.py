"""The errors that an analyst sees, and the limits on input."""

from __future__ import annotations

from collections.abc import Sequence

from .i18n import tr

MAX_DISTRICTS = 100_000
MAX_ROWS = 20_000_000
MAX_TABLE_BYTES = 1_000_000_000
MAX_WATER_FEATURES = 5_000_000
MAX_STATIONS = 100_000
MAX_KRIGING_STATIONS = 6_000
MAX_PREDICTORS = 100
MAX_REGIONS = 500
MAX_PERIODS = 200
MAX_MODEL_BYTES = 1_000_000_000


class InputError(Exception):
    """Something the analyst can put right. The message names the cause and the remedy.

    `about` names the choices that the remedy speaks of, in the core's own terms, such as
    "first_year". An algorithm adds which of its parameters those are. `parts` are several faults
    that are reported together.
    """

    def __init__(
        self, message: str, about: Sequence[str] = (), parts: Sequence[InputError] = ()
    ) -> None:
        super().__init__(message)
        self.about, self.parts = tuple(about), tuple(parts)


class Cancelled(Exception):
    """The analyst stopped the run."""


def check_limit(count: int, limit: int, source: str, unit: str) -> None:
    if count > limit:
        raise InputError(
            tr(
                "'{source}' has {count:,} {unit}, and the limit is {limit:,}. Use a part of it, "
                "or check the choice.",
                source=source,
                count=count,
                unit=unit,
                limit=limit,
            )
        )
