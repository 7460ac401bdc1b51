"""Measures of the count model's accuracy. They call the core, and need QGIS to have started."""

import numpy as np
import pandas as pd

from cca_incidence.cca_qgis_plugin.core.feedback import Feedback
from cca_incidence.cca_qgis_plugin.core.rates.series import Series
from cca_incidence.cca_qgis_plugin.core.risk.smoothing import smooth_rates
from cca_incidence.cca_qgis_plugin.core.risk.space import standardised
from cca_incidence.cca_qgis_plugin.core.risk.surface import fit_surface
from cca_incidence.cca_qgis_plugin.core.risk.trends import fit_trends
from cca_incidence.cca_qgis_plugin.core.rows import Rows, TrainingRows

from . import count_studies, simulations

QUIET = Feedback()


def bare(places):
    """Districts with no predictor and no region."""
    return Rows(np.zeros((len(places), 0)), places, np.full(len(places), -1))


def described(study):
    """The Thai districts, with their predictors and regions."""
    places = count_studies.places_of(study["geometry"])
    return Rows(study[simulations.PREDICTORS].to_numpy(), places, pd.factorize(study["region"])[0])


def with_counts(rows, cases, expected):
    return TrainingRows(rows.x, rows.places, rows.region, cases / expected, cases, expected)


def yearly(cases, expected):
    years = np.arange(cases.shape[1])
    return Series(2001 + years, np.ones(len(years)), cases, expected, expected * np.nan)


def deviance(cases, fitted):
    return 2 * (cases * np.log(np.maximum(cases, 1) / fitted) - cases + fitted).sum()


def squared_error(estimate, truth):
    return np.mean((estimate - truth) ** 2)


def covers(table, name, truth):
    return np.mean((table[f"{name}_lo"] <= truth) & (truth <= table[f"{name}_hi"]))


def on_real_series(series):
    """Deviances on the three tasks, beside the peers'."""

    def risk(cases, expected, forecast=0):
        trends = fit_trends(yearly(cases, expected), bare(series.places), QUIET, forecast)
        return trends.periods["rr"].to_numpy().reshape(len(cases), -1)

    counts, peers = series.counts, series.peers
    cases, expected, share = counts["cases"], counts["expected"], counts["sparse_share"]
    half = risk(counts["half_a"], expected / 2)
    figures = {"half": deviance(counts["half_b"], half * expected / 2)}
    figures["÷ best peer"] = figures["half"] / peers["half"].min()
    if "sparse" in peers:
        sparse = risk(counts["sparse_a"], expected * share)
        figures["sparse"] = deviance(counts["sparse_b"], sparse * expected * (1 - share))
        figures["÷ bam_bym_slopes"] = figures["sparse"] / peers["sparse", "bam_bym_slopes"]
    ahead = risk(cases[:, :-1], expected[:, :-1], forecast=1)
    return figures | {"forecast": deviance(cases[:, -1], (ahead * expected)[:, -1])}


def against_exact(study, shape, seeds):
    """Squared errors over an exact Gaussian process's, smoothed and with a fifth held out."""
    covariance = count_studies.true_covariance(study, shape)
    runs = pd.DataFrame([_exact_run(study, shape, seed, covariance) for seed in seeds]).mean()
    return {
        "smoothed ÷ exact": runs["smoothed"] / runs["exact"],
        "held out ÷ exact": runs["held out"] / runs["exact held out"],
        "smoothed ÷ raw": runs["smoothed"] / runs["raw"],
        "rr covered": runs["covered"],
    }


def _exact_run(study, shape, seed, covariance):
    def exact(used):
        mean, variance = count_studies.exact_posterior(covariance, cases * used, expected * used)
        return np.exp(mean + variance / 2)

    drawn = simulations.simulate(study, shape, seed)
    cases, expected = drawn[["cases", "expected"]].to_numpy().T
    truth = drawn["truth"].to_numpy() / simulations.OVERALL_RATE
    rows = with_counts(described(study), cases, expected)
    smoothed = smooth_rates(rows, QUIET)
    seen = np.random.default_rng(seed).permutation(len(study)) % 5 > 0
    rows = standardised(rows)
    log_risk = fit_surface(rows.take(seen), QUIET).log_risk(rows.x, rows.places, rows.region)
    return {
        "raw": squared_error(cases / expected, truth),
        "smoothed": squared_error(smoothed["rr"], truth),
        "exact": squared_error(exact(True), truth),
        "held out": squared_error(np.exp(log_risk)[~seen], truth[~seen]),
        "exact held out": squared_error(exact(seen)[~seen], truth[~seen]),
        "covered": covers(smoothed, "rr", truth),
    }


def on_trends(study, shape, seeds):
    """Ten years of 3.5 cases a district. The level has the shape, and so has the trend."""
    return pd.DataFrame([_trend_run(study, shape, seed) for seed in seeds]).mean()


def _trend_run(study, shape, seed):
    level, pattern = (
        np.log(simulations.simulate(study, shape, draw)["truth"] / simulations.OVERALL_RATE)
        for draw in (seed, seed + 1000)
    )
    # The trend's standard deviation is 2% a year, whatever the shape.
    slope = 0.01 + 0.02 * ((pattern - pattern.mean()) / pattern.std()).to_numpy()
    truth = np.exp(level.to_numpy()[:, None] + np.outer(slope, np.arange(10) - 4.5))
    expected = np.outer(study["expected"], np.full(10, 0.3))
    cases = np.random.default_rng(seed).poisson(expected * truth)
    trends = fit_trends(yearly(cases, expected), described(study), QUIET)
    apc = 100 * np.expm1(slope)
    return {
        "apc covered": covers(trends.districts, "apc", apc),
        "rr covered": covers(trends.periods, "rr", truth.ravel()),
        "RMSE of apc": squared_error(trends.districts["apc"], apc) ** 0.5,
    }


def on_matern_field(places, sizes, range_km, smoothness, seeds):
    """Districts differ in size as `sizes` do, and average 11 cases."""
    runs = []
    for random in map(np.random.default_rng, seeds):
        truth = np.exp(0.4 * count_studies.matern_field(places, range_km, smoothness, random))
        expected = random.choice(sizes, len(places))
        expected *= 11 / expected.mean()
        truth /= np.average(truth, weights=expected)
        cases = random.poisson(expected * truth)
        table = smooth_rates(with_counts(bare(places), cases, expected), QUIET)
        error = squared_error(table["rr"], truth) / squared_error(cases / expected, truth)
        runs.append({"smoothed ÷ raw": error, "rr covered": covers(table, "rr", truth)})
    return pd.DataFrame(runs).mean()
