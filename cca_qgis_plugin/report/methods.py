"""The methods paragraph, worded for a manuscript."""

from __future__ import annotations

from ..core.evaluation.metrics import RESAMPLES
from ..core.evaluation.results import Evaluation
from ..core.i18n import tr
from ..core.learners.catalogue import MODELS, RISK


def _model(key: str, evaluation: Evaluation) -> str:
    model = MODELS[key]
    details = [f"{s.label} {evaluation.options.settings[s.name]:g}" for s in model.settings]
    if key == RISK:
        details = [
            tr(
                "Poisson, with expected cases as the offset, smooth effects of the predictors, "
                "region and spatial effects, and overdispersion"
            )
        ]
    return f"{model.label} ({', '.join(details)})" if details else str(model.label)


def methods_paragraph(evaluation: Evaluation) -> str:
    e, options = evaluation, evaluation.options
    sentences = [
        e.notes,
        tr(
            "We predicted {target} in {count} districts from: {predictors}.",
            target=e.label(e.target),
            count=len(e.districts),
            predictors="; ".join(map(e.label, e.predictors)),
        ),
        tr("The models were: {models}.", models="; ".join(_model(key, e) for key in e.learners)),
        tr(
            "Variables with skewness over 1 in a fit's training rows were logged (over all rows: "
            "{names}), with a ratio correction for the bias of undoing a logged target.",
            names=", ".join(map(e.label, e.logged)) or tr("none"),
        )
        if options.log_skewed
        else tr("No variable was logged."),
        tr(
            "Scaling and early stopping used training rows alone. Models were scored on one split "
            "({train} and {test} districts) and by {folds}-fold cross-validation, beside a "
            "baseline "
            "of the training mean.",
            train=int(e.scores("train")["n"].iloc[0]),
            test=int(e.scores("test")["n"].iloc[0]),
            folds=options.folds,
        ),
        tr("Splits were stratified by region, and the baseline was taken within each region.")
        if e.regions
        else "",
        tr("Spatial blocks of neighbouring districts were held out in turn.")
        if "spatial" in e.schemes
        else "",
        tr("Each region was also left out in turn.") if "region" in e.schemes else "",
        tr(
            "The best model had the lowest cross-validated RMSE. Limits are 95% percentile limits "
            "from {resamples:,} bootstrap samples of districts. The random seed was {seed}. "
            "Software: {versions}.",
            resamples=RESAMPLES,
            seed=options.seed,
            versions=", ".join(f"{name} {version}" for name, version in e.versions.items()),
        ),
    ]
    return " ".join(filter(None, sentences))
