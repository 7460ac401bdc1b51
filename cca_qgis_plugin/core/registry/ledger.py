"""Account for every case record: it is counted, or it left for one stated reason."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum

import numpy as np
import pandas as pd

from ..i18n import phrase, tr
from ..tables.table import Table


class Reason(Enum):
    TOTAL = phrase("total row")
    PENDING = phrase("pending record")
    DELETED = phrase("deleted record")
    NOT_MALIGNANT = phrase("not malignant")
    REPEATED = phrase("repeated record")
    OTHER_SITE = phrase("other site")
    NO_SITE = phrase("no site")
    VAGUE_SITE = phrase("site lacks its last digit")
    OTHER_YEAR = phrase("outside the period")
    NO_DATE = phrase("no date of diagnosis")
    ELSEWHERE = phrase("outside the districts")
    STRAY_CODE = phrase("unknown district code")
    NO_ADDRESS = phrase("no address")
    NOT_COVERED = phrase("outside the registry's coverage")
    OTHER_SEX = phrase("other sex")
    NO_SEX = phrase("unknown sex")


# The row may well be a case of the study, and cannot be shown to be.
DOUBTFUL = (
    Reason.PENDING,
    Reason.NO_SITE,
    Reason.VAGUE_SITE,
    Reason.NO_DATE,
    Reason.STRAY_CODE,
    Reason.NO_ADDRESS,
    Reason.NO_SEX,
)
_REASONS = list(Reason)


class Ledger:
    """Rows leave for the first reason that applies, so a fault in a row that has left is moot."""

    def __init__(self, table: Table) -> None:
        self.all = self.table = table  # `table` has the rows that are still in
        self.rows = np.arange(len(table))  # their places in `all`
        self.weight = np.ones(len(table))  # the cases in each row of `all`
        self.unique: set[str] = set()  # the columns that are known to differ in every row
        self._reason = np.full(len(table), -1, np.int8)
        self._judged: dict[Reason, float] = {}  # the cases that could be judged at its step

    def exclude(self, reasons: Mapping[Reason, np.ndarray]) -> None:
        """One step. Each reason marks rows of `table`."""
        weight, gone = self.weight[self.rows], np.zeros(len(self.rows), bool)
        judged = weight.sum() - sum(weight[reasons[r]].sum() for r in DOUBTFUL if r in reasons)
        for reason, applies in reasons.items():
            self._reason[self.rows[applies & ~gone]] = _REASONS.index(reason)
            self._judged[reason] = judged
            gone |= applies
        self.table, self.rows = self.table.where(~gone), self.rows[~gone]

    @property
    def counted(self) -> int:
        return round(self.weight[self.rows].sum())

    @property
    def read(self) -> int:
        return round(self.weight.sum())

    def left_for(self, reason: Reason) -> np.ndarray:
        """Marks rows of `all`."""
        return self._reason == _REASONS.index(reason)

    def totals(self) -> dict[Reason, int]:
        """The cases that left for each reason that occurs."""
        sums = np.bincount(self._reason + 1, self.weight, len(_REASONS) + 1)[1:]
        return {reason: round(total) for reason, total in zip(_REASONS, sums) if total}

    def likely_lost(self) -> dict[Reason, float]:
        """How many doubtful cases would count, if they are like those that could be judged."""
        return {
            reason: total * self.counted / self._judged[reason]
            for reason, total in self.totals().items()
            if reason in DOUBTFUL
        }

    def excluded(self) -> pd.DataFrame:
        """Row and reason. The reasons are data for scripts, and so stay in English."""
        gone = self._reason >= 0
        names = np.array([reason.value.message for reason in _REASONS], object)
        return pd.DataFrame(
            {"row": self.all.frame.index[gone], "reason": names[self._reason[gone]]}
        )

    def account(self) -> str:
        parts = [tr("{count} counted", count=self.counted)]
        parts += [
            tr("{count} {reason}", count=count, reason=reason.value)
            for reason, count in sorted(self.totals().items(), key=lambda t: t[0].value.message)
        ]
        return tr(
            "'{table}': {read} cases read = {parts}.",
            table=self.all.name,
            read=self.read,
            parts=" + ".join(parts),
        )
