"""What an evaluation means, in sentences for the log, the dialog and the report."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .. import fields
from ..i18n import tr
from ..learners.catalogue import BASELINE, MODELS
from .results import Evaluation

# Resampling districts understates the doubt about a new region, for which regions are the sample.
_ENOUGH_REGIONS = 10


class Finding(NamedTuple):
    good: bool | None  # None: neither reassuring nor a warning
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}"


def findings(evaluation: Evaluation) -> list[Finding]:
    found = (
        _circular,
        _against_baseline,
        _carry_over,
        _against_runner_up,
        _ceiling,
        _residual_pattern,
    )
    return [finding for look in found if (finding := look(evaluation))]


def _is_from_cases(name: str) -> bool:
    field = fields.named(name)
    return field is not None and field.reveals != fields.Reveals.NOTHING


def _circular(e: Evaluation) -> Finding | None:
    """Fields of this plugin through which a held-out district's cases reach its prediction."""
    leaks = [name for name in e.predictors if _is_from_cases(name)]
    if not _is_from_cases(e.target):
        return None
    if fields.named(e.target) in fields.SMOOTHED:
        leaks.append(e.target)
    if not leaks:
        return None
    detail = tr(
        "The held-out districts' cases reach the models through: {names}. Predict a raw rate, "
        "from fields that do not use the cases.",
        names=", ".join(leaks),
    )
    return Finding(False, tr("These scores are too good."), detail)


def _against_baseline(e: Evaluation) -> Finding:
    scores, gain = e.scores("kfold"), e.gains("kfold", e.best).loc[BASELINE]
    name = MODELS[e.best].label
    if gain.low > 0:
        headline = tr("{model} is the best model, and it beats the baseline.", model=name)
    elif gain.gain > 0:
        headline = tr(
            "{model} is the best model, but it does not clearly beat the baseline.", model=name
        )
    else:
        headline = tr("{model} is the best model, but it does not beat the baseline.", model=name)
    detail = tr(
        "On districts that it has not seen, its R² is {best.r2:.2f} ({best.r2_lo:.2f} to "
        "{best.r2_hi:.2f}) and its RMSE {best.rmse:.3g}. The baseline, which is {baseline}, has "
        "{base.r2:.2f} and {base.rmse:.3g}.",
        best=scores.loc[e.best],
        base=scores.loc[BASELINE],
        baseline=tr("just the mean of each region") if e.regions else tr("just the overall mean"),
    )
    return Finding(bool(gain.low > 0), headline, detail)


def _holds_up(e: Evaluation, scheme: str) -> tuple[bool, float]:
    r2 = e.scores(scheme).loc[e.best].r2
    return bool(r2 > 0 and e.gains(scheme, e.best).loc[BASELINE].low > 0), r2


def _carry_over(e: Evaluation) -> Finding:
    if "region" not in e.predictions:
        return _carry_over_to_blocks(e)
    holds, r2 = _holds_up(e, "region")
    detail = tr("With each region left out in turn, R² is {r2:.2f}.", r2=r2)
    if not holds:
        advice = tr("Do not use it to map places without a registry.")
        return Finding(False, tr("It does not carry over to a new region."), f"{detail} {advice}")
    if len(e.regions) < _ENOUGH_REGIONS:
        doubt = tr(
            "With only {count} regions to test on, that could be luck.", count=len(e.regions)
        )
        return Finding(None, tr("It may carry over to a new region."), f"{detail} {doubt}")
    return Finding(True, tr("It carries over to a new region."), detail)


def _carry_over_to_blocks(e: Evaluation) -> Finding:
    headline = tr("Whether it carries over to a new region is untested.")
    detail = tr("That needs a region field with several regions.")
    if "spatial" not in e.predictions:
        return Finding(None, headline, detail)
    holds, r2 = _holds_up(e, "spatial")
    blocks = tr("On unseen blocks of neighbouring districts, R² is {r2:.2f}.", r2=r2)
    return Finding(None if holds else False, headline, f"{detail} {blocks}")


def _against_runner_up(e: Evaluation) -> Finding | None:
    gains = e.gains("kfold", e.best).drop(BASELINE)
    if gains.empty:
        return None
    level = [str(MODELS[model].label) for model in gains.index[~(gains["low"] > 0)]]
    if level:
        detail = tr(
            "In paired bootstrap samples it is level with: {models}.", models=", ".join(level)
        )
        return Finding(None, tr("Its lead could be chance."), detail)
    detail = tr(
        "Its RMSE is lower than the next model's by {gain.gain:.3g} ({gain.low:.3g} to "
        "{gain.high:.3g}).",
        gain=gains.loc[gains["gain"].idxmin()],
    )
    return Finding(True, tr("It is clearly better than the other models."), detail)


def _ceiling(e: Evaluation) -> Finding | None:
    if np.isnan(e.ceiling):
        return None
    return Finding(
        None,
        tr("No model could reach an R² much above {ceiling:.2f}.", ceiling=e.ceiling),
        tr("The rest of the spread between districts is chance in small counts."),
    )


def _residual_pattern(e: Evaluation) -> Finding | None:
    moran = e.of_model("autocorrelation", e.best)
    if not ((moran["p_value"] < 0.05) & (moran["moran_i"] >= 0.1)).any():
        return None
    return Finding(
        False,
        tr("Its errors cluster on the map."),
        tr(
            "Moran's I of the residuals is {i:.2f}, so it misses something local.",
            i=moran["moran_i"].iloc[0],
        ),
    )
