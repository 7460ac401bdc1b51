"""Train and compare the models, and keep each with its intervals and its reach."""

from __future__ import annotations

import platform
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
import scipy

from ..errors import InputError
from ..evaluation.assemble import evaluate
from ..evaluation.schemes import Split, make_splits
from ..evaluation.training_set import TrainingSet, is_from_cases
from ..evaluation.validation import Validated, validate
from ..feedback import Feedback
from ..i18n import tr
from ..learners.catalogue import BASELINE, MODELS, RISK, Options, describe
from ..libraries import require
from ..rows import Predictor, TrainingRows
from .applicability import Applicability
from .bundle import Bundle, FinalModel, Storable, footprint_of
from .conformal import Intervals
from .stand_in import stand_in


class Trained(NamedTuple):
    bundle: Bundle
    fold: np.ndarray  # of each scored district, from 1


def train(
    given: TrainingSet,
    keys: Sequence[str],
    options: Options,
    versions: dict[str, str],
    feedback: Feedback,
) -> Trained:
    """Score the models `keys` and the baseline under every scheme, and refit each on all rows."""
    given.check(options)
    left_out = given.left_out()
    for note, districts in left_out.items():
        feedback.warn_of(districts, note)
    rows = given.districts.take(given.scored)
    splits = make_splits(rows, options)
    results, failures = _validate_all(keys, rows, splits, options, feedback.part(0, 0.9))
    fold = np.zeros(len(rows), int)
    for number, split in enumerate((s for s in splits if s.scheme == "kfold"), 1):
        fold[split.test] = number
    versions = versions | _versions(list(results))
    evaluation = evaluate(
        given, results, [*left_out, *failures], options, versions, feedback.part(0.9, 0.93)
    )
    models = {}
    for key in feedback.part(0.93, 1).each(evaluation.models):
        predictor = stand_in(key, results[key], rows, options, feedback.silent())
        models[key] = _final(results[key], predictor, given, fold)
    footprint = footprint_of(evaluation.districts)
    bundle = Bundle(
        evaluation, models, _public_predictors(given), given.regions, given.size_field, footprint
    )
    return Trained(bundle, fold)


def _validate_all(
    keys: Sequence[str],
    rows: TrainingRows,
    splits: list[Split],
    options: Options,
    feedback: Feedback,
) -> tuple[dict[str, Validated], list[str]]:
    """A model that cannot run costs only itself."""
    results, failures = {}, []
    for done, key in enumerate(keys):
        feedback.info(tr("Fitting: {model}", model=MODELS[key].label))
        try:
            if key == RISK and rows.y.min() < 0:
                raise InputError(tr("It predicts rates, and this target has negative values."))
            stage = feedback.part(done / len(keys), (done + 1) / len(keys))
            results[key] = validate(key, rows, splits, options, stage)
            if chosen := results[key].final.chosen:
                message = tr("Settings chosen on all districts: {list}.", list=describe(chosen))
                feedback.info(message)
        except InputError as error:
            failures.append(
                tr("{model} was left out. {reason}", model=MODELS[key].label, reason=error)
            )
            feedback.warn(failures[-1])
    if not results:
        raise InputError(" ".join(failures))
    results[BASELINE] = validate(BASELINE, rows, splits, options, feedback.silent())
    return results, failures


def _versions(keys: list[str]) -> dict[str, str]:
    used = [library for key in keys if (library := MODELS[key].library)]
    versions = {
        "Python": platform.python_version(),
        "numpy": np.__version__,
        "scipy": scipy.__version__,
    }
    return versions | {library.name: str(require(library).__version__) for library in used}


def _final(
    result: Validated, predictor: Predictor, given: TrainingSet, fold: np.ndarray
) -> FinalModel:
    def intervals(scheme: str) -> Intervals:
        predicted = result.predictions.get(scheme, result.predictions["kfold"])
        predicted = np.where(np.isnan(predicted), result.predictions["kfold"], predicted)
        return Intervals.calibrate(
            given.districts.y[given.scored], predicted, given.size[given.scored]
        )

    return FinalModel(
        cast(Storable, predictor),
        intervals("kfold"),
        intervals("region" if "region" in result.predictions else "spatial"),
        Applicability.fit(_public_predictors(given), result.importance, fold),
    )


def _public_predictors(given: TrainingSet) -> np.ndarray:
    """Of the scored districts, with 0 for a predictor that is itself made from the cases."""
    from_cases = [is_from_cases(name) for name in given.predictors]
    return np.where(from_cases, 0, given.districts.x[given.scored])
