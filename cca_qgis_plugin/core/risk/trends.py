"""Smoothed risk for each district and period, its change a year, and a short forecast."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, xlogy

from ..arrays import scatter
from ..errors import InputError
from ..feedback import Feedback
from ..i18n import tr
from ..rates.intervals import Z
from ..rates.series import Series
from ..rows import Rows
from . import estimates
from .estimates import mean_risk
from .periods import Timeline
from .solver import Fit, fit_counts, has_counts
from .space import MapTerms, map_terms, standardised, unexplained

_FEWEST_PERIODS = 3
_MOST_PERIODS = 80
_MOST_COVARIANCES = 10_000_000  # districts × periods², which sets the memory


@dataclass(frozen=True)
class Trends:
    districts: pd.DataFrame  # the columns of `fields.TRENDS`
    periods: pd.DataFrame  # those of `fields.SMOOTHED_SERIES`, with the `district`'s row for `code`
    forecast_check: str  # empty without a forecast


@dataclass(frozen=True)
class _Study:
    """The districts that have any counts, with zeros for the counts that they lack."""

    rows: Rows
    level: MapTerms
    cases: np.ndarray
    expected: np.ndarray
    mid_years: np.ndarray  # forecasts included

    def fit(self, seen: int, periods: int, feedback: Feedback) -> Fit:
        """The first so many `periods`, from the counts of the first `seen`."""
        unseen = (0, 0), (0, periods - seen)
        cases, expected = (np.pad(each[:, :seen], unseen) for each in (self.cases, self.expected))
        timeline = Timeline(self.mid_years[:periods], expected.any(axis=0))
        terms = [unexplained(self.rows), *self.level.all(), *timeline.shared_terms(self.level)]
        return fit_counts(cases, expected, terms, timeline.own_terms(), self.rows.places, feedback)


def fit_trends(
    series: Series, districts: Rows, feedback: Feedback, forecast: int = 0, exceed: float = 1.0
) -> Trends:
    """The count model over time, with `forecast` periods more.

    The model fills the gaps of a district that has counts in any period; one that has none is NaN
    throughout. `p_exceed` is the probability of a relative risk over `exceed`.
    """
    counted = has_counts(series.cases, series.expected)
    covered, known = counted.any(axis=1), np.flatnonzero(counted.any(axis=0))
    estimates.check_coverage(covered, districts.x, feedback)
    _check_periods(series, len(known), forecast, int(covered.sum()))
    estimates.check_totals(series.cases[counted], series.expected[counted], feedback)
    if gaps := (~counted[covered]).sum():
        feedback.info(tr("Districts' periods without counts, filled in: {count}.", count=gaps))

    rows, calendar = districts.take(covered), _calendar(series, known[-1], forecast)
    study = _Study(
        rows,
        map_terms(standardised(rows)),
        np.where(counted, series.cases, 0)[covered],
        np.where(counted, series.expected, 0)[covered],
        (calendar["period"] + calendar["years"] / 2).to_numpy(),
    )
    fit = study.fit(len(series.periods), len(calendar), feedback.part(0, 0.5 if forecast else 1))
    check = ""
    if forecast:
        check = _check_forecast(study, known, series.periods[known[-1]], feedback.part(0.5, 1))

    risks = estimates.risk_fields(fit.log_risk, fit.variance, exceed)
    observed = series.rate[counted], series.cases[counted], series.expected[counted]
    risks |= estimates.rate_fields(risks, *observed)
    changes = _annual_change(fit, study.mid_years, known)
    changes |= {f"rr_last{part}": risks[f"rr{part}"][:, known[-1]] for part in ("", "_lo", "_hi")}
    by_district = pd.DataFrame({name: scatter(values, covered) for name, values in changes.items()})
    return Trends(by_district, _by_period(risks, covered, calendar), check)


def _check_periods(series: Series, known: int, forecast: int, districts: int) -> None:
    if known < _FEWEST_PERIODS:
        raise InputError(
            tr(
                "A trend needs counts for at least {fewest} periods, and the series has them for "
                "{count}. Use more years, or shorter periods.",
                fewest=_FEWEST_PERIODS,
                count=known,
            ),
            about=["series"],
        )
    if (overlaps := np.diff(series.periods) < series.years[:-1]).any():
        raise InputError(
            tr(
                "The period from {year} runs into the next, so cases would count twice. Check the "
                "series' field 'years', or use periods that do not overlap.",
                year=series.periods[overlaps.argmax()],
            ),
            about=["series"],
        )
    most = min(int((_MOST_COVARIANCES / districts) ** 0.5), _MOST_PERIODS)
    if len(series.periods) + forecast > most:
        raise InputError(
            tr(
                "There are {count} periods, and for {districts:,} districts the limit is {most}. "
                "Use longer periods, or fewer years.",
                count=len(series.periods) + forecast,
                districts=districts,
                most=most,
            ),
            about=["series"],
        )


def _calendar(series: Series, last_known: int, forecast: int) -> pd.DataFrame:
    """The series' periods, and those to forecast, which are as long as its middling one."""
    length = np.sort(series.years)[len(series.years) // 2]
    ahead = series.periods[-1] + series.years[-1] + length * np.arange(forecast)
    calendar = pd.DataFrame({"period": np.append(series.periods, ahead)})
    calendar["years"] = np.append(series.years, np.full(forecast, length))
    calendar["forecast"] = calendar.index > last_known
    return calendar


def _annual_change(fit: Fit, mid_years: np.ndarray, known: np.ndarray) -> dict[str, np.ndarray]:
    """From the least-squares slope of each district's log risk over the known periods."""
    centred = mid_years[known] - mid_years[known].mean()
    weights = np.zeros(len(mid_years))
    weights[known] = centred / (centred @ centred)
    slope, sd = fit.log_risk @ weights, np.sqrt(fit.covariance @ weights @ weights)
    return {
        "apc": 100 * np.expm1(slope),
        "apc_lo": 100 * np.expm1(slope - Z * sd),
        "apc_hi": 100 * np.expm1(slope + Z * sd),
        "p_rising": ndtr(slope / sd),
    }


def _by_period(
    risks: dict[str, np.ndarray], covered: np.ndarray, calendar: pd.DataFrame
) -> pd.DataFrame:
    districts = pd.DataFrame({"district": np.arange(len(covered))})
    table = districts.merge(np.ceil(calendar.astype(float)).astype(int), how="cross")
    has_risk = covered[table["district"]]
    return table.assign(**{name: scatter(risk.ravel(), has_risk) for name, risk in risks.items()})


def _check_forecast(study: _Study, known: np.ndarray, year: int, feedback: Feedback) -> str:
    """Forecast the last known period from those before, and say whether that beats no change."""
    before, last = known[-2:]
    if not study.cases[:, :last].any():
        return tr("The forecast could not be checked: there is no case before {year}.", year=year)
    fit = study.fit(last, last + 1, feedback)
    fitted = study.expected[:, [last]] * mean_risk(fit.log_risk, fit.variance)
    ahead, unchanged = (_deviance(study.cases[:, last], fitted[:, at]) for at in (last, before))
    figures = {"year": year, "ahead": ahead, "unchanged": unchanged}
    if ahead < unchanged:
        return tr(
            "The forecast beat 'no change' on the period from {year}, which it had not seen: its "
            "deviance is {ahead:,.1f} against {unchanged:,.1f}.",
            **figures,
        )
    return tr(
        "'No change' beat the forecast on the period from {year}, which it had not seen: its "
        "deviance is {unchanged:,.1f} against {ahead:,.1f}. Plan on the last known period.",
        **figures,
    )


def _deviance(cases: np.ndarray, fitted: np.ndarray) -> float:
    return float(2 * (xlogy(cases, cases) - xlogy(cases, fitted) - cases + fitted).sum())
