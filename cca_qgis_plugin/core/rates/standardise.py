"""Direct and indirect age standardisation (Boyle and Parkin, IARC Sci Publ 95, 1991)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import divide
from ..i18n import tr
from ..registry.bands import BAND_YEARS, BANDS, collapse
from ..registry.cube import Cube
from ..tables.sex import FEMALE, MALE, UNKNOWN
from .intervals import gamma_limits, poisson_limits
from .standards import Standard

PER = 100_000
FEWEST_STABLE = 16

_AGES = np.arange(BANDS) * BAND_YEARS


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


def _pooled(cube: Cube, standard: np.ndarray) -> dict[str, np.ndarray]:
    starts = cube.starts
    by_age = [counts.sum(axis=(1, 2)) for counts in (cube.cases, cube.person_years)]
    rates = _age_specific(by_age[0], by_age[1], starts)
    cases, people = (counts.sum(axis=1) for counts in by_age)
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


def cases_per_person_year(cube: Cube) -> np.ndarray:
    """The study's own rates by sex and band, scaled so that they give all of its cases."""
    whole = cube.overall().in_periods()
    known, people = whole.cases[..., :BANDS], whole.person_years
    cases, people = (collapse(counts, whole.starts)[0, 0] for counts in (known, people))
    if people[UNKNOWN].any() or not cases[:UNKNOWN].any():
        rates = np.tile(divide(cases.sum(axis=0), people.sum(axis=0), 0), (3, 1))
    else:  # cases of unknown sex take the rate of both sexes at their age
        rates = divide(cases, people, 0) + divide(cases[UNKNOWN], people.sum(axis=0), 0)
    merged_into = np.maximum.accumulate(np.arange(BANDS) * whole.starts[0])
    return rates[:, merged_into] * divide(whole.cases.sum(), (rates * people).sum())


def expected_cases(cube: Cube, rates: np.ndarray) -> np.ndarray:
    """By area and year, at `rates` by sex and band; NaN where there is nobody."""
    expected = np.einsum("aysb,sb->ay", cube.person_years, rates)
    return np.where(cube.peopled[:, None], expected, np.nan)


def _by_sex(cube: Cube, standard: np.ndarray) -> dict[str, np.ndarray]:
    """Rates for each sex, where both tables tell the sexes apart; `note` says why one is NULL."""
    cases, people = cube.cases.sum(axis=1), cube.person_years.sum(axis=1)
    has_cases, has_people = cases[:, :UNKNOWN].any(), people[:, :UNKNOWN].any()
    fields = {"note": np.full(len(cube), "", object)}
    for sex, key, label in ((MALE, "m", tr("males")), (FEMALE, "f", tr("females"))):
        rates = _age_specific(cases[:, sex], people[:, sex], cube.starts)
        direct = _direct(rates, standard, cube.starts)
        fields[f"cases_{key}"] = np.where(has_cases, cases[:, sex].sum(axis=1), np.nan)
        for part in ("", "_lo", "_hi"):
            fields[f"asr_{key}{part}"] = np.where(has_cases, direct[part], np.nan)
        if has_cases and has_people:
            fields["note"] += np.where(
                rates.note == "", "", f"; {label}: " + rates.note.astype(object)
            )
    return fields


def rate_table(cube: Cube, whole: Cube, rates: np.ndarray, standard: Standard) -> pd.DataFrame:
    """The rate fields of each area, over all years.

    `whole` is the cube without the people of areas that lack a sex, which have rates by sex
    alone. Expected cases are at `rates`.
    """
    weights, expected = np.array(standard.weights, float), expected_cases(whole, rates).sum(axis=1)
    fields, sexes = _pooled(whole, weights), _by_sex(cube, weights)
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
