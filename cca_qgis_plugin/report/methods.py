"""The methods, worded for a manuscript."""

from __future__ import annotations

from ..core.evaluation.metrics import ENOUGH_REGIONS, RESAMPLES
from ..core.evaluation.results import Evaluation
from ..core.evaluation.schemes import MOST_REGIONS_ALONE
from ..core.evaluation.tuning import INNER_FOLDS
from ..core.i18n import tr
from ..core.learners.catalogue import MODELS, RISK, describe


def methods_paragraphs(e: Evaluation) -> list[str]:
    """The target, the models, their validation, the limits and the software, a paragraph each."""
    paragraphs = [[e.notes], _models(e), _preparation(e), _validation(e), _limits(e), _software(e)]
    return [" ".join(sentences) for sentences in paragraphs if any(sentences)]


def _model(key: str, e: Evaluation) -> str:
    model = MODELS[key]
    settings = {s.name: e.options.settings[s.name] for s in model.settings}
    details = describe(settings | e.tuned.get(key, {}))
    if key == RISK:
        details = tr(
            "Poisson, with expected cases as the offset, smooth effects of the predictors, "
            "region and spatial effects, and overdispersion"
        )
    return f"{model.label} ({details})" if details else str(model.label)


def _models(e: Evaluation) -> list[str]:
    sentences = [
        tr(
            "We predicted {target} in {count} districts from: {predictors}.",
            target=e.label(e.target),
            count=e.count,
            predictors="; ".join(map(e.label, e.predictors)),
        ),
        tr("The models were: {models}.", models="; ".join(_model(key, e) for key in e.learners)),
    ]
    if e.tuned:
        sentences.append(
            tr(
                "Each fit chose among up to {count} settings, by {folds}-fold cross-validation "
                "within its own training rows. Those given here were chosen on all districts.",
                count=e.options.tune,
                folds=INNER_FOLDS,
            )
        )
    return sentences


def _preparation(e: Evaluation) -> list[str]:
    logging = tr(
        "Variables with skewness over 1 in a fit's training rows were logged (over all rows: "
        "{names}), with a ratio correction for the bias of undoing a logged target.",
        names=", ".join(map(e.label, e.logged)) or tr("none"),
    )
    return [
        logging if e.options.log_skewed else tr("No variable was logged."),
        tr("Scaling and early stopping used training rows alone."),
    ]


def _validation(e: Evaluation) -> list[str]:
    sentences = [
        tr(
            "Models were scored on one split ({train} and {test} districts) and by {folds}-fold "
            "cross-validation, beside a baseline of the training mean.",
            train=int(e.scores("train")["n"].iloc[0]),
            test=int(e.scores("test")["n"].iloc[0]),
            folds=e.options.folds,
        )
    ]
    if e.regions:
        sentences.append(
            tr("Splits were stratified by region, and the baseline was taken within each region.")
        )
    if "spatial" in e.schemes:
        sentences.append(tr("Spatial blocks of neighbouring districts were held out in turn."))
    if "region" in e.schemes and len(e.regions) > max(MOST_REGIONS_ALONE, e.options.folds):
        sentences.append(
            tr("Whole regions were also left out, in {count} groups.", count=e.options.folds)
        )
    elif "region" in e.schemes:
        sentences.append(tr("Each region was also left out in turn."))
    return sentences


def _limits(e: Evaluation) -> list[str]:
    sentences = [
        tr(
            "The best model had the lowest cross-validated RMSE. Limits are 95% percentile limits "
            "from {resamples:,} bootstrap samples of districts.",
            resamples=RESAMPLES,
        )
    ]
    if "region" in e.schemes and len(e.regions) >= ENOUGH_REGIONS:
        sentences.append(tr("For the score on regions left out, whole regions were resampled."))
    sentences.append(
        tr(
            "A model that predicts further districts was first refitted to its cross-validated "
            "predictions, if it could otherwise have revealed the observed rates."
        )
    )
    return sentences


def _software(e: Evaluation) -> list[str]:
    versions = ", ".join(f"{name} {version}" for name, version in e.versions.items())
    return [
        tr("The random seed was {seed}.", seed=e.options.seed),
        tr("Software: {versions}.", versions=versions),
    ]
