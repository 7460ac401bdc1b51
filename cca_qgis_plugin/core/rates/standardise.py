"""Direct and indirect age standardisation (Boyle and Parkin, IARC Sci Publ 95, 1991)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import divide
from ..errors import InputError
from ..i18n import tr
from ..tables.sex import FEMALE, MALE, UNKNOWN
from .bands import collapse
from .cases import Cases
from .intervals import gamma_limits, poisson_limits
from .population import Population
from .standards import BAND_YEARS, BANDS, Standard

PER = 100_000
FEWEST_STABLE = 16

_AGES = np.arange(BANDS) * BAND_YEARS


@dataclass(frozen=True)
class Strata:
    """Cases and person-years of some areas, by sex and the standard's bands."""

    cases: np.ndarray  # area, sex, band, with a last band for unknown age
    person_years: np.ndarray  # area, sex, band; all 0 where the population is not known whole
    starts: np.ndarray

    def grouped(self, group: np.ndarray, count: int) -> Strata:
        """Totals over groups of areas. Areas without a population stay out."""
        peopled = self.person_years.any(axis=(1, 2)) & (group >= 0)

        def total(values: np.ndarray) -> np.ndarray:
            sums = np.zeros((count, *values.shape[1:]))
            np.add.at(sums, group[peopled], values[peopled])
            return sums

        return Strata(total(self.cases), total(self.person_years), total(~self.starts) == 0)

    def overall(self) -> Strata:
        return self.grouped(np.zeros(len(self.cases), int), 1)


class _AgeSpecific(NamedTuple):
    cases: np.ndarray  # area, merged band
    people: np.ndarray
    factor: np.ndarray  # all cases over those of known age; NaN where no rate can be given
    note: np.ndarray


def _age_specific(cases: np.ndarray, people: np.ndarray, starts: np.ndarray) -> _AgeSpecific:
    known, people = collapse(cases[:, :BANDS], starts), collapse(people, starts)
    total = cases.sum(axis=1)
    faults = {
        tr("no population"): ~people.any(axis=1),
        tr("cases in an age band with no people"): ((known > 0) & (people == 0)).any(axis=1),
        tr("no case of known age"): (total > 0) & ~known.any(axis=1),
    }
    note = np.select(list(faults.values()), list(faults), "")
    factor = np.where(note == "", divide(total, known.sum(axis=1), 1), np.nan)
    return _AgeSpecific(known, people, factor, note)


def _weights(rates: _AgeSpecific, standard: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """What one case in each band adds to a sum of age-specific rates weighted by `standard`."""
    merged = collapse(np.broadcast_to(standard, starts.shape), starts)
    return divide(merged, rates.people, 0)


def _direct(rates: _AgeSpecific, standard: np.ndarray, starts: np.ndarray) -> dict[str, np.ndarray]:
    weights = _weights(rates, standard / standard.sum(), starts) * PER * rates.factor[:, None]
    rate, variance = (weights * rates.cases).sum(axis=1), (weights**2 * rates.cases).sum(axis=1)
    low, high = gamma_limits(rate, variance, weights.max(axis=1))
    return {"": rate, "_lo": low, "_hi": high, "_se": np.sqrt(variance)}


def _pooled(strata: Strata, standard: np.ndarray) -> dict[str, np.ndarray]:
    starts = strata.starts
    rates = _age_specific(strata.cases.sum(axis=1), strata.person_years.sum(axis=1), starts)
    cases, people = strata.cases.sum(axis=(1, 2)), strata.person_years.sum(axis=(1, 2))
    truncated = _direct(rates, standard * ((_AGES >= 35) & (_AGES < 65)), starts)[""]
    cumulative = (_weights(rates, BAND_YEARS * (_AGES < 75), starts) * rates.cases).sum(axis=1)
    # IARC's Rcan applies the unknown-age factor to the risk, after the exponential.
    risk = np.minimum(-100 * np.expm1(-cumulative) * rates.factor, 100)
    return {
        "cases": cases,
        "pyears": np.where(people > 0, people, np.nan),
        "crude": PER * divide(cases, people),
        **{f"asr{part}": values for part, values in _direct(rates, standard, starts).items()},
        "asr_3564": np.where(starts[:, np.isin(_AGES, (35, 65))].all(axis=1), truncated, np.nan),
        "cum_risk": np.where(starts[:, _AGES == 75].all(axis=1), risk, np.nan),
        "rate_note": rates.note,
    }


def _expected(strata: Strata) -> np.ndarray:
    """Cases that each area would have at the study's own rates, scaled to the study's total."""
    whole = strata.overall()
    cases, people = collapse(whole.cases[..., :BANDS], whole.starts)[0], strata.person_years
    people = collapse(people, np.broadcast_to(whole.starts, strata.starts.shape))
    if people[:, UNKNOWN].any() or not cases[:UNKNOWN].any():
        cases, people = cases.sum(axis=0, keepdims=True), people.sum(axis=1, keepdims=True)
    else:  # cases of unknown sex take the rate of both sexes at their age
        cases = cases + cases[UNKNOWN] * divide(people.sum(axis=0), people.sum(axis=(0, 1)), 0)
    expected = (people * divide(cases, people.sum(axis=0), 0)).sum(axis=(1, 2))
    expected *= divide(whole.cases.sum(), expected.sum())
    return np.where(people.any(axis=(1, 2)), expected, np.nan)


def _by_sex(strata: Strata, standard: np.ndarray, has_people: bool) -> dict[str, np.ndarray]:
    """Rates for each sex, where both tables tell the sexes apart; `note` says why one is NULL."""
    has_cases = strata.cases[:, :UNKNOWN].any()
    fields = {"note": np.full(len(strata.cases), "", object)}
    for sex, key, label in ((MALE, "m", tr("males")), (FEMALE, "f", tr("females"))):
        rates = _age_specific(strata.cases[:, sex], strata.person_years[:, sex], strata.starts)
        direct = _direct(rates, standard, strata.starts)
        fields[f"cases_{key}"] = np.where(has_cases, strata.cases[:, sex].sum(axis=1), np.nan)
        for part in ("", "_lo", "_hi"):
            fields[f"asr_{key}{part}"] = np.where(has_cases, direct[part], np.nan)
        if has_cases and has_people:
            fields["note"] += np.where(
                rates.note == "", "", f"; {label}: " + rates.note.astype(object)
            )
    return fields


def _table(
    strata: Strata, pooled: Strata, expected: np.ndarray, standard: Standard, by_sex: bool
) -> pd.DataFrame:
    weights = np.array(standard.weights, float)
    fields, sexes = _pooled(pooled, weights), _by_sex(strata, weights, by_sex)
    note = np.where(fields["rate_note"] == "", sexes.pop("note"), fields.pop("rate_note"))
    late = {name: fields.pop(name) for name in ("asr_3564", "cum_risk")}
    cases = fields["cases"]
    low, high = poisson_limits(cases)
    sir = {"sir": cases, "sir_lo": low, "sir_hi": high}
    table = pd.DataFrame(
        {
            **fields,
            **sexes,
            **late,
            "expected": expected,
            **{name: divide(count, expected) for name, count in sir.items()},
            "unstable": cases < FEWEST_STABLE,
            "rate_note": pd.Series([text.lstrip("; ") or None for text in note], dtype=object),
        }
    )
    return table.astype(
        {"cases": "Int64", "cases_m": "Int64", "cases_f": "Int64", "unstable": "Int64"}
    )


def _refuse_unmatched_sex(cases: Cases, population: Population) -> None:
    """Cases of both sexes over the population of one would double the pooled rate."""
    for sex, label in ((MALE, tr("males")), (FEMALE, tr("females"))):
        if (
            population.by_sex
            and cases.counts[:, sex].any()
            and not population.person_years[:, sex].any()
        ):
            raise InputError(
                tr(
                    "The cases include {sex}, but the population has none. Add them to it, or "
                    "filter the cases to the other sex.",
                    sex=label,
                )
            )


@dataclass(frozen=True)
class Rates:
    districts: pd.DataFrame
    summary: pd.DataFrame  # a row for each region, and a last one for all


def standardise(
    cases: Cases, population: Population, standard: Standard, region: pd.Series | None
) -> Rates:
    _refuse_unmatched_sex(cases, population)
    strata = Strata(cases.counts, population.person_years, population.starts & cases.starts)
    whole = Strata(
        strata.cases, strata.person_years * ~population.lacks_a_sex[:, None, None], strata.starts
    )
    expected = _expected(whole)
    districts = _table(strata, whole, expected, standard, population.by_sex)
    districts.loc[population.lacks_a_sex, "rate_note"] = tr("population given for one sex only")

    groupings = [(np.zeros(len(districts), int), [None])]
    if region is not None:
        group, names = pd.factorize(region, sort=True)
        groupings.insert(0, (group, list(names)))
    summaries = []
    for group, names in groupings:
        totals = whole.grouped(group, len(names))
        total_expected = np.bincount(group + 1, np.nan_to_num(expected), len(names) + 1)[1:]
        summary = _table(totals, totals, total_expected, standard, population.by_sex)
        summary.insert(0, "region", pd.Series(names, dtype=object))
        summary.insert(1, "districts", np.bincount(group + 1, minlength=len(names) + 1)[1:])
        summaries.append(summary)
    return Rates(districts, pd.concat(summaries, ignore_index=True))
