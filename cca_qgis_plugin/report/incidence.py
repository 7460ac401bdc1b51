"""The tables and sentences of the report's part on incidence. They give no small count."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..core.clusters.scan import significant
from ..core.i18n import tr
from ..core.publish.priorities import Plan
from ..core.publish.privacy import publishable
from ..core.rates import account
from ..core.rates.incidence import Incidence
from ..core.rates.standardise import FEWEST_STABLE
from ..core.tables.table import Table
from ..figures import incidence as figures
from ..figures.charts import Figure

_WITHHELD, _UNKNOWN = "×", "–"
_MOST_PRIORITIES = 100


def _count(count: float) -> str:
    return tr("under {count}", count=FEWEST_STABLE) if count < FEWEST_STABLE else f"{count:,.0f}"


def _rounded(value: float, form: str) -> str:
    return re.sub(r"^-(?=[0.]+$)", "", format(value, form))


@dataclass(frozen=True)
class IncidencePart:
    rates: Incidence
    clusters: pd.DataFrame | None = None
    plan: Plan | None = None
    forecast_check: str = ""

    @cached_property
    def _hidden(self) -> pd.DataFrame:
        """The cells of the summary that cca:suppress would hide. Rounding is left to the tables."""
        summary = self.rates.summary
        hidden = publishable(Table("", summary), FEWEST_STABLE, [], ()).hidden
        cells = pd.DataFrame(hidden, summary.index).reindex_like(summary).fillna(False)
        return cells.astype(bool).where(summary["cases"].notna(), False, axis=0)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        return self.rates.summary.mask(self._hidden)

    def _cells(self, name: str, form: str = "", limits: str = "") -> list[str]:
        """A column of the summary as text; `limits` is the stem of their fields."""
        shown = self._summary
        # One precision for all rates, with two digits for the overall one.
        form = form or f",.{1 if self.rates.summary['asr'].iloc[-1] >= 1 else 2}f"

        def text(row: int) -> str:
            if pd.isna(shown[name][row]):
                return _WITHHELD if self._hidden[name][row] else _UNKNOWN
            value = _rounded(shown[name][row], form)
            if not limits or pd.isna(shown[f"{limits}_lo"][row]):
                return value
            low, high = (_rounded(shown[f"{limits}_{end}"][row], form) for end in ("lo", "hi"))
            return tr("{value} ({low} to {high})", value=value, low=low, high=high)

        return [text(row) for row in shown.index]

    def _by_region(self, columns: dict[str, list[str]]) -> pd.DataFrame:
        names = [*self.rates.region_numbers[1], tr("Total")]
        return pd.DataFrame({tr("Region"): names, **columns})

    def by_region(self) -> pd.DataFrame:
        columns = {
            tr("Districts covered"): self._cells("districts", ",.0f"),
            tr("Cases"): self._cells("cases", ",.0f"),
            tr("Crude rate"): self._cells("crude"),
            tr("ASR"): self._cells("asr", limits="asr"),
        }
        if self.rates.summary["eapc"].notna().any():
            columns[tr("Change a year (%)")] = self._cells("eapc", ".1f", "eapc")
        return self._by_region(columns)

    def by_sex(self) -> pd.DataFrame | None:
        if self.rates.summary[["asr_m", "asr_f"]].iloc[-1].isna().any():
            return None
        return self._by_region(
            {
                tr("Male cases"): self._cells("cases_m", ",.0f"),
                tr("Male ASR"): self._cells("asr_m", limits="asr_m"),
                tr("Female cases"): self._cells("cases_f", ",.0f"),
                tr("Female ASR"): self._cells("asr_f", limits="asr_f"),
                tr("Male ASR over female"): self._cells("mf_ratio", ".1f", "mf"),
            }
        )

    def sites(self) -> str:
        return account.sites(self.rates)

    def headlines(self) -> list[str]:
        summary, asr = self._summary, self._cells("asr", limits="asr")
        total, regions = summary.iloc[-1], summary["asr"][:-1].dropna()
        if pd.isna(total["asr"]):
            return [tr("There are too few cases to publish a rate.")]
        lines = [
            tr(
                "There were {cases:,} cases. The age-standardised rate was {asr} per 100,000 "
                "people a year.",
                cases=total["cases"],
                asr=asr[-1],
            )
        ]
        if len(regions) > 1 and not self._hidden["asr"].any():  # a hidden one may be either
            high, low, plain = regions.idxmax(), regions.idxmin(), self._cells("asr")
            lines.append(
                tr(
                    "It was highest in {high} ({high_rate}) and lowest in {low} ({low_rate}).",
                    high=summary["region"][high],
                    high_rate=plain[high],
                    low=summary["region"][low],
                    low_rate=plain[low],
                )
            )
        return [*lines, *self._direction(total), *self._decisions()]

    def _direction(self, total: pd.Series) -> list[str]:
        if pd.isna(total["eapc"]):
            return []
        if total["eapc_lo"] > 0:
            return [tr("It rose by {change:.1f}% a year.", change=total["eapc"])]
        if total["eapc_hi"] < 0:
            return [tr("It fell by {change:.1f}% a year.", change=-total["eapc"])]
        return [tr("It showed no clear rise or fall.")]

    def _decisions(self) -> list[str]:
        lines = [str(self.plan)] if self.plan else []
        if self.clusters is not None and (count := len(significant(self.clusters))):
            sentence = tr(
                "Clusters of high risk that chance does not explain: {count}.", count=count
            )
            lines.insert(0, f"{sentence} {self.cluster_basis()}".strip())
        return lines

    def cluster_basis(self) -> str:
        by_region = self.rates.places.region is not None
        return tr("Risk is measured against the rate of each district's own region.") * by_region

    def coverage(self) -> list[str]:
        return account.partly_covered(self.rates)

    def age_curve(self) -> Figure:
        return figures.age_curve(self.rates)

    def trend(self) -> Figure:
        return figures.trend(self.rates)

    def cluster_table(self) -> pd.DataFrame:
        found = significant(self.clusters).reset_index(drop=True)
        shown = publishable(Table("", found), FEWEST_STABLE, [], ()).applied_to(found)

        def cells(values: pd.Series, form: str) -> list[str]:
            return [_WITHHELD if pd.isna(value) else format(value, form) for value in values]

        return pd.DataFrame(
            {
                tr("Cluster"): found["rank"],
                tr("Districts"): found["districts"],
                tr("Cases"): cells(shown["cases"], ",.0f"),
                tr("Relative risk"): cells(shown["rr"], ".1f"),
            }
        )

    def priority_table(self, made: Plan) -> pd.DataFrame:
        places, plan = self.rates.places, made.table
        rows = plan[plan["chosen"] == 1].sort_values("priority").head(_MOST_PRIORITIES)
        region = {} if places.region is None else {tr("Region"): places.region.fillna("")}
        people = rows["cum_people"].diff().fillna(rows["cum_people"])
        columns = {
            tr("District"): pd.Series(places.names),
            tr("Code"): pd.Series(places.codes),
            **region,
            tr("Priority"): rows["priority"].astype(str),
            tr("People"): people.map("{:,.0f}".format),
            tr("Cases a year"): rows["cases_yr"].map("{:.1f}".format),
            tr("Per 1,000 people"): rows["per_1000"].map("{:.2f}".format),
            tr("People so far"): rows["cum_people"].map("{:,.0f}".format),
            tr("Share of cases so far"): rows["cum_share"].map("{:.0%}".format),
        }
        return pd.DataFrame(columns, rows.index)

    def exclusions(self) -> pd.DataFrame:
        ledger = self.rates.registry.ledger
        counts = {tr("Counted"): ledger.counted}
        for reason, count in ledger.totals().items():
            counts[tr("Left out: {reason}", reason=reason.value)] = count
        if min(counts.values()) >= FEWEST_STABLE:  # or the total would give the small one
            counts[tr("Total")] = ledger.read
        return pd.DataFrame(
            {tr("Records"): list(counts), tr("Cases"): map(_count, counts.values())}
        )

    def quality(self) -> list[str]:
        rates, (age, sex) = self.rates, account.unknowns(self.rates)
        notes = [*account.assumptions(rates), *account.nulls(rates, public=True)]
        if few := account.regions_under(rates, FEWEST_STABLE):
            notes.append(
                tr(
                    "These regions have too few cases to show that the registry covers them, and "
                    "are taken as covered: {names}.",
                    names=few,
                )
            )
        if age:
            notes.append(tr("Counted cases of unknown age: {count}.", count=_count(age)))
        if sex and rates.registry.fields.sex:
            notes.append(tr("Counted cases of unknown sex: {count}.", count=_count(sex)))
        return notes + (
            account.accepted(rates) or [tr("The audit of the registry found no fault.")]
        )

    def methods(self, mapped: list[str]) -> list[str]:
        """`mapped` names the maps that the report has."""
        paragraphs = {
            "rates": account.method(self.rates)
            + " "
            + tr(
                "Limits are those of Fay and Feuer (1997). The change a year is from a Poisson "
                "model with year and age band."
            ),
            "smoothed": tr(
                "Smoothed rates are from a Poisson model with the expected cases as its offset, "
                "and with effects of the predictors, the region, the place and each district."
            ),
            "trends": tr("Trends by district are from the same model, extended over time."),
            "clusters": tr(
                "Clusters are from Kulldorff's (1997) circular scan, with p-values from simulation."
            ),
            "priorities": tr(
                "Priorities rank districts by their smoothed risk times the expected cases of "
                "their people of screening age, for each such person."
            ),
        }
        return [text for name, text in paragraphs.items() if name in mapped]
