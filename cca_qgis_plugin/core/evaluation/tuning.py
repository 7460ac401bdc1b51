"""Random search over a model's settings (Bergstra and Bengio 2012), nested in each fit."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..feedback import Feedback
from ..learners.catalogue import MODELS, Options
from ..learners.fitting import fit
from ..rows import Fitted, TrainingRows
from .schemes import deal_folds

INNER_FOLDS = 3


def candidates(key: str, options: Options) -> list[dict[str, float]]:
    """The settings given, then others drawn without repeats, up to `options.tune` in all."""
    searched = [setting for setting in MODELS[key].settings if setting.tried]
    given = tuple(options.settings[setting.name] for setting in searched)
    others = [each for each in itertools.product(*(s.tried for s in searched)) if each != given]
    order = np.random.default_rng(options.seed).permutation(len(others))
    drawn = [given, *(others[number] for number in order)][: max(options.tune, 1)]
    return [{s.name: value for s, value in zip(searched, values)} for values in drawn]


def fit_tuned(
    key: str, sets: Sequence[TrainingRows], options: Options, feedback: Feedback
) -> Iterator[Fitted]:
    """A fit on each set in turn, with the settings that did best within that set."""
    tried = candidates(key, options)
    if len(tried) == 1:
        yield from fit(key, sets, options, feedback)
        return
    variants = [replace(options, settings=options.settings | settings) for settings in tried]
    edges = np.linspace(0, 1, len(tried) + 2)
    *searching, fitting = (feedback.part(start, end) for start, end in zip(edges, edges[1:]))
    errors = [_inner_errors(key, sets, *trial) for trial in zip(variants, searching)]
    for rows, best in zip(fitting.each(sets), np.argmin(errors, axis=0)):
        (fitted,) = fit(key, [rows], variants[best], feedback.silent())
        yield replace(fitted, chosen=tried[best])


def _inner_errors(
    key: str, sets: Sequence[TrainingRows], options: Options, feedback: Feedback
) -> np.ndarray:
    """The squared error of a cross-validation within each set; infinite if a fit diverged."""
    folds = [deal_folds(r.region, INNER_FOLDS, np.random.default_rng(options.seed)) for r in sets]
    parts = [(n, fold == k) for n, fold in enumerate(folds) for k in range(INNER_FOLDS)]
    fits = fit(key, [sets[n].take(~held) for n, held in parts], options, feedback)
    errors = np.zeros(len(sets))
    for fitted, (number, held) in zip(fits, parts):
        rows = sets[number].take(held)
        errors[number] += ((fitted.predictor.predict(rows.features()) - rows.y) ** 2).sum()
    return np.nan_to_num(errors, nan=np.inf)
