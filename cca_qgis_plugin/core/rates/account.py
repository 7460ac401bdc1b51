"""What a rates run did, in words, for the log and the report."""

from __future__ import annotations

from ..feedback import Feedback
from ..i18n import tr
from ..registry.cases import Cases
from ..registry.period import Period
from .incidence import Rates
from .standards import Standard


def _overall(rates: Rates) -> str:
    overall = rates.summary.iloc[-1]
    if not overall["asr"] >= 0:
        return tr("There is no overall ASR: {reason}.", reason=overall["rate_note"])
    return tr(
        "The overall ASR is {r.asr:.2f} ({r.asr_lo:.2f} to {r.asr_hi:.2f}) per 100,000 "
        "person-years.",
        r=overall,
    )


def _by_region(rates: Rates) -> list[str]:
    regions = rates.summary.iloc[:-1].dropna(subset="asr")
    parts = [
        tr("{r.region} {r.asr:.1f} ({r.asr_lo:.1f} to {r.asr_hi:.1f})", r=region)
        for region in regions.itertuples()
    ]
    return [tr("By region: {rates}.", rates="; ".join(parts))] if 1 < len(parts) <= 10 else []


def _nulls(rates: Rates) -> list[str]:
    return [
        tr("Districts with a NULL rate ({reason}): {count}.", reason=reason, count=count)
        for reason, count in rates.districts["rate_note"].value_counts().items()
    ]


def log_rates(rates: Rates, period: Period, feedback: Feedback) -> None:
    table, overall = rates.districts, rates.summary.iloc[-1]
    feedback.info(_overall(rates))
    feedback.info(
        tr(
            "{count} of {all} districts have under 16 cases.",
            count=table["unstable"].sum(),
            all=len(table),
        )
    )
    for note in _nulls(rates):
        feedback.warn(note)
    if unplaced := table["cases"].sum() - overall["cases"]:
        feedback.warn(
            tr(
                "Cases in districts without a population, left out of the overall rate: {count}.",
                count=unplaced,
            )
        )
    for region in rates.summary.query("cases == 0 and expected > 5").itertuples():
        feedback.warn(
            tr(
                "{r.region} has no case, where {r.expected:.0f} are expected. If the registry "
                "does not cover it, leave it out: its rates of 0 distort the rest.",
                r=region,
            )
        )
    if overall["crude"] > 1500:
        feedback.warn(
            tr(
                "The crude rate is over 1,500 per 100,000. Check that the population is not in "
                "thousands."
            )
        )
    if table["asr_m"].isna().all() and table["asr_f"].isna().all():
        feedback.info(tr("Rates by sex are NULL: both tables need a sex field for them."))
    if coarse := (table["asr"].notna() & table[["asr_3564", "cum_risk"]].isna().any(axis=1)).sum():
        feedback.info(
            tr(
                "asr_3564 or cum_risk is NULL in {count} districts, whose age bands do not break "
                "at 35, 65 and 75.",
                count=coarse,
            )
        )
    if period.years is None:
        feedback.info(
            tr(
                "pop_dens is NULL: it needs the first and last year, to turn person-years into "
                "people."
            )
        )


def describe(rates: Rates, cases: Cases, period: Period, standard: Standard) -> str:
    years = period.years
    during = tr(" for {first} to {last}", first=years[0], last=years[-1]) if years else ""
    method = tr(
        "Rates{during} were standardised directly to the {standard} population.",
        during=during,
        standard=standard.name,
    )
    if cases.sites:
        method += " " + tr("The sites were {sites}.", sites=cases.sites)
    return " ".join(
        [method, f"{cases.account()}.", _overall(rates), *_by_region(rates), *_nulls(rates)]
    )
