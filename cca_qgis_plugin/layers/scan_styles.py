"""The map of a cluster scan, in which only significant clusters have a colour."""

from __future__ import annotations

import pandas as pd

from ..core.clusters.scan import SIGNIFICANCE, significant
from ..core.i18n import tr
from .styles import NEUTRAL, Rule, Style, by_rules

# One for each of the likeliest clusters, so that two that touch can be told apart.
_RANKED = ("#a50f15", "#f16913", "#6a51a3", "#dd3497", "#fec44f")
_OTHERS = "#fcbba1"


def scan_style(clusters: pd.DataFrame, name_field: str, by_region: bool) -> Style:
    """The legend gives no relative risk, from which a small cluster's cases could be worked out."""
    shown, is_cluster = significant(clusters), f'"scan_p" <= {SIGNIFICANCE}'
    rules = [
        Rule(_label(rank, first, last), f'{is_cluster} AND "scan_rank" = {rank}', colour)
        for rank, first, last, colour in zip(shown["rank"], shown["first"], shown["last"], _RANKED)
    ]
    if len(shown) > len(_RANKED):
        further = f'{is_cluster} AND "scan_rank" > {len(_RANKED)}'
        rules.append(Rule(tr("Further clusters"), further, _OTHERS))
    rules.append(Rule(tr("In no significant cluster"), f'"scan_p" > {SIGNIFICANCE}', NEUTRAL))
    heading = tr("Clusters of high risk (p ≤ 0.05)")
    if by_region:
        heading = tr("Clusters of high risk for their region (p ≤ 0.05)")
    return by_rules(rules, "scan_p", name_field, heading=heading)


def _label(rank: int, first: int, last: int) -> str:
    if pd.isna(first):
        return tr("Cluster {rank}", rank=rank)
    if first == last:
        return tr("Cluster {rank}, period {first}", rank=rank, first=first)
    return tr("Cluster {rank}, periods {first} to {last}", rank=rank, first=first, last=last)
