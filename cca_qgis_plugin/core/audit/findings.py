"""What the audit can find. Light enough to import at start-up."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from ..errors import InputError
from ..i18n import phrase, tr


class Kind(Enum):
    """Scripts accept findings by their position here, so add new ones at the end."""

    FEW_CASES = phrase("A region has almost no cases")
    NO_CASES = phrase("Districts without a case are covered, and have a rate of 0")
    YEARS = phrase("Some years have far fewer or more cases")
    PART_YEAR = phrase("A year lacks months")
    REPEATS = phrase("Rows look repeated")
    LOST_ROWS = phrase("Many cases lack a usable site, date, address or sex")
    AGES = phrase("The ages look like codes")
    UNREAD_COLUMN = phrase("A column that may be a filter or a count is not used")
    ONE_SEX = phrase("A table without sex holds one sex only")
    POPULATION_YEARS = phrase("The population's years do not fit the period")
    POPULATION_SIZE = phrase("The population looks too small")
    POPULATION_GAPS = phrase("The population has gaps")


KINDS = list(Kind)


class Finding(NamedTuple):
    kind: Kind
    evidence: str
    remedy: str  # the likely cause, and what to do about it
    about: tuple[str, ...] = ()

    def as_error(self) -> InputError:
        accept = tr(
            "If the data are right as they are, accept finding {number}, '{name}'.",
            number=KINDS.index(self.kind),
            name=self.kind.value,
        )
        return InputError(f"{self.evidence} {self.remedy} {accept}", [*self.about, "accept"])
