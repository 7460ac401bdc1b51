"""Direct and indirect age standardisation (Boyle and Parkin, IARC Sci Publ 95, 1991)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import divide
from ..i18n import phrase
from ..registry.bands import BAND_YEARS, BANDS, collapse
from ..registry.cube import Cube
from ..tables.sex import FEMALE, MALE, UNKNOWN
from .intervals import Z, gamma_limits, poisson_limits
from .standards import Standard

PER = 100_000
FEWEST_STABLE = 16

AGES = np.arange(BANDS) * BAND_YEARS

# Why a rate is NULL. A field holds the English, which scripts may test for.
NO_POPULATION = phrase("no population")
EMPTY_BAND = phrase("cases in an age band with no people")
NO_AGE = phrase("no case of known age")
ONE_SEX_ONLY = phrase("population given for one sex only")
NOT_COVERED = phrase("not covered by the registry")


class _AgeSpecific(NamedTuple):
    cases: np.ndarray  # area, merged band
    people: np.ndarray
    factor: np.ndarray  # all cases over those of known age; NaN where no rate can be given
    note: np.ndarray


def _age_specific(cases: np.ndarray, people: np.ndarray, starts: np.ndarray) -> _AgeSpecific:
    known, people = collapse(cases[:, :BANDS], starts), collapse(people, starts)
    total = cases.sum(axis=1)
    faults = {
        NO_POPULATION: ~people.any(axis=1),
        EMPTY_BAND: ((known > 0) & (people == 0)).any(axis=1),
        NO_AGE: (total > 0) & ~known.any(axis=1),
    }
    note = np.full(len(cases), "", object)
    for fault, applies in reversed(faults.items()):
        note[applies] = fault.message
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


def _pooled(cube: Cube, standard: np.ndarray) -> dict[str, np.ndarray]:
    starts = cube.starts
    by_age = [counts.sum(axis=(1, 2)) for counts in (cube.cases, cube.person_years)]
    rates = _age_specific(by_age[0], by_age[1], starts)
    cases, people = (counts.sum(axis=1) for counts in by_age)
    truncated = _direct(rates, standard * ((AGES >= 35) & (AGES < 65)), starts)[""]
    cumulative = (_weights(rates, BAND_YEARS * (AGES < 75), starts) * rates.cases).sum(axis=1)
    # IARC's Rcan applies the unknown-age factor to the risk, after the exponential.
    risk = np.minimum(-100 * np.expm1(-cumulative) * rates.factor, 100)
    return {
        "cases": cases,
        "pyears": np.where(people > 0, people, np.nan),
        "crude": PER * divide(cases, people),
        **{f"asr{part}": values for part, values in _direct(rates, standard, starts).items()},
        "asr_3564": np.where(starts[:, np.isin(AGES, (35, 65))].all(axis=1), truncated, np.nan),
        "cum_risk": np.where(starts[:, AGES == 75].all(axis=1), risk, np.nan),
        "rate_note": rates.note,
    }


def _by_sex(cube: Cube, standard: np.ndarray) -> dict[str, np.ndarray]:
    """Rates for each sex that both tables have; `note` says why one is NULL."""
    cases, people = cube.cases.sum(axis=1), cube.person_years.sum(axis=1)
    has_cases, has_people = cases[:, :UNKNOWN].any(), people[:, :UNKNOWN].any()
    fields, rates = {"note": np.full(len(cube), "", object)}, []
    for sex, key, label in ((MALE, "m", "males"), (FEMALE, "f", "females")):
        by_age = _age_specific(cases[:, sex], people[:, sex], cube.starts)
        rates.append(_direct(by_age, standard, cube.starts))
        studied = has_cases and (people[:, sex].any() or not has_people)
        fields[f"cases_{key}"] = np.where(studied, cases[:, sex].sum(axis=1), np.nan)
        for part in ("", "_lo", "_hi"):
            fields[f"asr_{key}{part}"] = np.where(studied, rates[-1][part], np.nan)
        if studied and has_people:
            fields["note"] += np.where(by_age.note == "", "", f"; {label}: " + by_age.note)
    return fields | _sex_ratio(*rates)


def _sex_ratio(male: dict[str, np.ndarray], female: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """With limits that take its log to be normal (Breslow and Day 1987)."""
    ratio = divide(male[""], female[""])
    spread = Z * np.hypot(*(divide(rate["_se"], rate[""]) for rate in (male, female)))
    return {"mf_ratio": ratio, "mf_lo": ratio * np.exp(-spread), "mf_hi": ratio * np.exp(spread)}


def period_table(cube: Cube, rates: np.ndarray, standard: Standard) -> pd.DataFrame:
    """A row for each area and period, with NULL where it has no people then."""
    cases, people = (
        np.einsum("aysb->ayb", part).reshape(-1, part.shape[-1])
        for part in (cube.cases, cube.person_years)
    )
    starts = np.repeat(cube.starts, cube.cases.shape[1], axis=0)
    direct = _direct(_age_specific(cases, people, starts), np.array(standard.weights), starts)
    counts = {"cases": cases.sum(axis=1), "pyears": people.sum(axis=1)}
    table = pd.DataFrame({**counts, "expected": cube.expected(rates).ravel()})
    table = table.assign(asr=direct[""], asr_lo=direct["_lo"], asr_hi=direct["_hi"])
    return table.where(table["pyears"] > 0).astype({"cases": "Int64"})


def rate_table(cube: Cube, whole: Cube, rates: np.ndarray, standard: Standard) -> pd.DataFrame:
    """The rate fields of each area, over all years.

    `whole` is the cube without the people of areas that lack a sex, which have rates by sex
    alone. Expected cases are at `rates`.
    """
    weights = np.array(standard.weights, float)
    expected = np.where(whole.peopled, whole.expected(rates).sum(axis=1), np.nan)
    fields, sexes = _pooled(whole, weights), _by_sex(cube, weights)
    note = np.where(fields["rate_note"] == "", sexes.pop("note"), fields.pop("rate_note"))
    cases = fields["cases"]
    low, high = poisson_limits(cases)
    sir = {"sir": cases, "sir_lo": low, "sir_hi": high}
    table = pd.DataFrame(
        {
            **fields,
            **sexes,
            "expected": expected,
            **{name: divide(count, expected) for name, count in sir.items()},
            "unstable": cases < FEWEST_STABLE,
            "rate_note": pd.Series([text.lstrip("; ") or None for text in note], dtype=object),
        }
    )
    return table.astype(dict.fromkeys(("cases", "cases_m", "cases_f", "unstable"), "Int64"))
