"""Whom to screen first: the districts with the most cases to come for each person screened."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..i18n import tr
from ..tables.numbers import read_amounts
from ..tables.table import Table


class PlanFields(NamedTuple):
    risk: str
    people: str
    expected: str


class Plan(NamedTuple):
    table: pd.DataFrame
    districts: int
    people: float
    share: float  # of the cases at screening age
    share_of_people: float

    def __str__(self) -> str:
        return tr(
            "The first {p.districts} districts have {p.people:,.0f} people of screening age "
            "({p.share_of_people:.0%}), and {p.share:.0%} of the cases expected at that age. These "
            "are cases that will arise, not cases that a test will find.",
            p=self,
        )


def make_plan(table: Table, fields: PlanFields, count: int, budget: float | None) -> Plan:
    """Choose `count` districts or, given a `budget`, those whose people fit within it.

    Ranking by the posterior mean of the risk maximises the expected yield.
    """
    risk, people, expected = (read_amounts(table, name) for name in fields)
    cases = risk * expected
    ranked = np.flatnonzero(np.isfinite(cases) & (people > 0))
    _check(table, fields, cases[ranked].sum(), expected[ranked].sum())
    ranked = ranked[np.argsort(-cases[ranked] / people[ranked], kind="stable")]
    plan = pd.DataFrame({"priority": np.arange(len(ranked)) + 1, "cases_yr": cases[ranked]}, ranked)
    plan["per_1000"] = 1000 * plan["cases_yr"] / people[ranked]
    plan["cum_people"] = people[ranked].cumsum()
    plan["cum_share"] = plan["cases_yr"].cumsum() / plan["cases_yr"].sum()
    plan["chosen"] = plan["priority"] <= count if budget is None else plan["cum_people"] <= budget
    if not plan["chosen"].any():
        message = tr(
            "The first district alone has {people:,.0f} people. Raise the budget.",
            people=people[ranked[0]],
        )
        raise InputError(message, about=["budget"])
    last = plan[plan["chosen"]].iloc[-1]
    return Plan(
        plan.astype({"priority": "Int64", "chosen": "Int64"}).reindex(range(len(table))),
        int(last["priority"]),
        float(last["cum_people"]),
        float(last["cum_share"]),
        last["cum_people"] / people[ranked].sum(),
    )


def _check(table: Table, fields: PlanFields, cases: float, expected: float) -> None:
    if not cases:
        raise InputError(
            tr(
                "No district of '{layer}' has all of '{f.risk}', '{f.people}' and '{f.expected}'. "
                "Use smoothed rates, made from rates with a first and last year.",
                layer=table.name,
                f=fields,
            )
        )
    if not 1 / 4 < cases / expected < 4:
        message = tr(
            "'{field}' in '{layer}' averages {mean:.3g}, so it is not a relative risk, which "
            "averages about 1. Choose rr, or rr_last of the trends.",
            field=fields.risk,
            layer=table.name,
            mean=cases / expected,
        )
        raise InputError(message, about=["risk"])
