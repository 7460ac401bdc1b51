"""What a rates run did, in words, for the log and the report."""

from __future__ import annotations

import numpy as np

from ..arrays import patterns
from ..feedback import Feedback
from ..i18n import first_few, tr
from ..registry.bands import BANDS
from ..rows import region_names
from ..tables.sex import UNKNOWN
from .incidence import Incidence
from .standardise import FEWEST_STABLE


def _reason(note: str) -> str:
    """A `rate_note` in the reader's language."""
    return "; ".join(": ".join(map(tr, part.split(": "))) for part in note.split("; "))


def overall(rates: Incidence) -> str:
    row = rates.summary.iloc[-1]
    if not row["asr"] >= 0:
        return tr("There is no overall ASR: {reason}.", reason=_reason(row["rate_note"]))
    return tr(
        "The overall ASR is {r.asr:.2f} ({r.asr_lo:.2f} to {r.asr_hi:.2f}) per 100,000 "
        "person-years.",
        r=row,
    )


def _by_region(rates: Incidence) -> list[str]:
    regions = rates.summary.iloc[:-1].dropna(subset="asr")
    regions = regions[regions["cases"] >= FEWEST_STABLE]
    parts = [
        tr("{r.region} {r.asr:.1f} ({r.asr_lo:.1f} to {r.asr_hi:.1f})", r=region)
        for region in regions.itertuples()
    ]
    return [tr("By region: {rates}.", rates="; ".join(parts))] if 1 < len(parts) <= 10 else []


def nulls(rates: Incidence, public: bool = False) -> list[str]:
    """Why rates are NULL. `public` names no district for a reason that says it has a case."""
    notes, sentences = rates.districts["rate_note"], []
    for note, count in notes.value_counts().items():
        has_cases = rates.districts["cases"][notes == note].gt(0).any()
        named = rates.places.listed((notes == note).to_numpy())
        sentences.append(
            tr(
                "'{layer}': {count} districts have a NULL rate ({reason}): {names}.",
                layer=rates.places.layer,
                count=count,
                reason=_reason(note),
                names=tr("their names are withheld") if public and has_cases else named,
            )
        )
    return sentences


def regions_under(rates: Incidence, cases: int) -> str:
    """The names of the covered regions with fewer cases."""
    regions = rates.summary.iloc[:-1]
    return first_few(list(regions["region"][regions["cases"].lt(cases).fillna(False)]), 10)


def partly_covered(rates: Incidence) -> list[str]:
    """A sentence for each run of years, short of the period, in which districts are covered."""
    years, places = rates.registry.period.years, rates.places
    covered = rates.registry.cube.person_years.any(axis=(2, 3))
    examples, pattern = patterns(covered)
    names = places.names if places.region is None else region_names(places.region).to_numpy()
    return [
        tr(
            "{count} districts are covered in {first}–{last} only, and their rates are for those "
            "years: {names}.",
            count=(pattern == number).sum(),
            first=years[np.flatnonzero(within)[0]],
            last=years[np.flatnonzero(within)[-1]],
            names=first_few(list(dict.fromkeys(names[pattern == number]))),
        )
        for number, within in enumerate(covered[examples])
        if years and within.any() and not within.all()
    ]


def assumptions(rates: Incidence) -> list[str]:
    """What was taken for granted, for want of a column."""
    fields, notes = rates.registry.fields, []
    if fields.sites.strip() and not fields.site:
        notes.append(tr("The cases have no site field, so cases of every site count."))
    if rates.registry.period.years and not fields.date:
        notes.append(
            tr("The cases have no date field, so every case is taken to be in the period.")
        )
    return notes


def unknowns(rates: Incidence) -> tuple[float, float]:
    """The counted cases of unknown age, and of unknown sex."""
    cases = rates.regions.cases[-1]
    return cases[..., BANDS].sum(), cases[:, UNKNOWN].sum()


def log_rates(rates: Incidence, feedback: Feedback) -> None:
    table, ledger = rates.districts, rates.registry.ledger
    feedback.info(ledger.account())
    for note in (*assumptions(rates), *partly_covered(rates), overall(rates), *_remarks(rates)):
        feedback.info(note)
    if empty := regions_under(rates, 1):
        feedback.warn(
            tr(
                "These regions have no case, and a rate of 0: {names}. If the registry does not "
                "cover them, choose a field with each district's first year in it, NULL there.",
                names=empty,
            )
        )
    for note in nulls(rates):
        feedback.warn(note)
    if unplaced := table["cases"].sum() - rates.regions.cases[-1].sum():
        feedback.warn(
            tr(
                "Cases in districts without a population, left out of the overall rate: "
                "{count:.0f}.",
                count=unplaced,
            )
        )


def _remarks(rates: Incidence) -> list[str]:
    table, (age, sex) = rates.districts, unknowns(rates)
    coarse = (table["asr"].notna() & table[["asr_3564", "cum_risk"]].isna().any(axis=1)).sum()
    has_years = bool(rates.registry.period.years)
    remarks = {
        tr(
            "Of those counted, {age:.0f} are of unknown age and {sex:.0f} of unknown sex.",
            age=age,
            sex=sex,
        ): age or 0 < sex < rates.registry.ledger.counted,
        tr(
            "{count} of {all} districts have under 16 cases.",
            count=table["unstable"].sum(),
            all=len(table),
        ): True,
        tr("Rates by sex are NULL: both tables need a sex field for them."): (
            table[["asr_m", "asr_f"]].isna().all(axis=None)
        ),
        tr(
            "asr_3564 or cum_risk is NULL in {count} districts, whose age bands do not break at "
            "35, 65 and 75.",
            count=coarse,
        ): coarse,
        tr(
            "pop_dens, pop_scr and exp_scr are NULL: they need the first and last year, to turn "
            "person-years into people."
        ): not has_years,
        tr("pop_scr and exp_scr are NULL where the age bands do not break at the screening age."): (
            has_years and np.any(table["pop_scr"].isna() & table["asr"].notna())
        ),
    }
    return [remark for remark, applies in remarks.items() if applies]


def method(rates: Incidence) -> str:
    sentence = tr(
        "Rates ({scope}) were standardised directly to the {standard} population.",
        scope=rates.scope,
        standard=rates.standard.name,
    )
    return f"{sentence} {sites(rates)}".strip()


def sites(rates: Incidence) -> str:
    listed = rates.registry.sites
    return tr("The sites were {sites}.", sites=listed) if listed else ""


def accepted(rates: Incidence) -> list[str]:
    names = dict.fromkeys(finding.kind.value for finding in rates.accepted)
    return [tr("The analyst accepted this finding: {name}.", name=name) for name in names]


def describe(rates: Incidence) -> str:
    """For a manuscript. It reaches reports and model files, so it gives no small count."""
    sentences, counted = [method(rates)], rates.registry.ledger.counted
    if counted >= FEWEST_STABLE:
        sentences += [tr("{count:,} cases counted.", count=counted), overall(rates)]
    return " ".join([*sentences, *_by_region(rates), *accepted(rates)])
