"""What an evaluation means, in sentences for the log, the dialog and the report."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .. import fields
from ..i18n import first_few, tr
from ..learners.catalogue import BASELINE, MODELS
from .carry_over import better_elsewhere, carries_over, holds_overall, is_tested, r2_by_region
from .metrics import ENOUGH_REGIONS
from .results import Evaluation
from .rounding import two_digits
from .training_set import is_from_cases

_MOST_NAMED = 5


class Finding(NamedTuple):
    good: bool | None  # None: neither reassuring nor a warning
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}"


def findings(e: Evaluation) -> list[Finding]:
    found = (
        _circular(e),
        _against_baseline(e, e.best),
        _against_runner_up(e),
        _carry_over(e, e.best),
        _rival_elsewhere(e),
        _ceiling(e),
        _residual_pattern(e),
    )
    return [finding for finding in found if finding]


def findings_on_use(e: Evaluation, at_home: str | None, elsewhere: str | None) -> list[Finding]:
    """On the models that predicted districts in regions seen, and in new ones, if any did."""
    found = [_circular(e)]
    if at_home:
        found.append(_against_baseline(e, at_home))
    if elsewhere:
        found.append(_carry_over(e, elsewhere))
    if elsewhere == e.best:
        found.append(_rival_elsewhere(e))
    return [finding for finding in found if finding]


def _circular(e: Evaluation) -> Finding | None:
    """Fields of this plugin through which a held-out district's cases reach its prediction."""
    leaks = [name for name in e.predictors if is_from_cases(name)]
    if not is_from_cases(e.target):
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


def _against_baseline(e: Evaluation, model: str) -> Finding:
    scores, gain = e.scores("kfold"), e.gains("kfold", model).loc[BASELINE]
    name = MODELS[model].label
    if model != e.best:
        headline = tr("{model} is not the best model.", model=name)
    elif gain.low > 0:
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
        best=scores.loc[model],
        base=scores.loc[BASELINE],
        baseline=tr("just the mean of each region") if e.regions else tr("just the overall mean"),
    )
    return Finding(bool(gain.low > 0), headline, detail)


def _region_by_region(e: Evaluation, model: str) -> list[str]:
    """The pooled score, in how many regions it holds, and the worst of those where it fails."""
    within = r2_by_region(e, model).sort_values()
    sentences = [tr("On regions left out, its R² is {r2:.2f}.", r2=e.scores("region").r2[model])]
    if len(within):
        good = (within > 0).sum()
        sentences.append(
            tr("Regions within which it is above 0: {good} of {all}.", good=good, all=len(within))
        )
    poor = within[within <= 0]
    if failed := [f"{name} ({r2:g})" for name, r2 in zip(poor.index, two_digits(poor))]:
        sentences.append(tr("It fails in: {regions}.", regions=first_few(failed, _MOST_NAMED)))
    return sentences


def _carry_over(e: Evaluation, model: str) -> Finding:
    if not is_tested(e):
        return _carry_over_to_blocks(e, model)
    name, detail = MODELS[model].label, _region_by_region(e, model)
    good: bool | None = carries_over(e, model)
    if not good:
        headline = tr("{model} does not carry over to a new region.", model=name)
        detail.append(tr("Do not use it to map places without a registry."))
    elif len(e.regions) < ENOUGH_REGIONS:
        good, headline = None, tr("{model} may carry over to a new region.", model=name)
        detail.append(
            tr("With only {count} regions to test on, that could be luck.", count=len(e.regions))
        )
    else:
        headline = tr("{model} carries over to a new region.", model=name)
    return Finding(good, headline, " ".join(detail))


def _carry_over_to_blocks(e: Evaluation, model: str) -> Finding:
    headline = tr("Whether it carries over to a new region is untested.")
    detail = tr("That needs a region field with several regions.")
    if "spatial" not in e.schemes:
        return Finding(None, headline, detail)
    r2 = e.scores("spatial").r2[model]
    blocks = tr("On unseen blocks of neighbouring districts, R² is {r2:.2f}.", r2=r2)
    good = None if holds_overall(e, model, "spatial") else False
    return Finding(good, headline, f"{detail} {blocks}")


def _rival_elsewhere(e: Evaluation) -> Finding | None:
    rival = better_elsewhere(e)
    if rival is None:
        return None
    name, own = MODELS[rival].label, _carry_over(e, rival)
    if rival == e.best_elsewhere:
        headline = tr(
            "{model} does clearly better in new regions, and is the default there.", model=name
        )
    else:
        headline = tr("{model} does clearly better in new regions.", model=name)
    return Finding(own.good, headline, own.detail)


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
