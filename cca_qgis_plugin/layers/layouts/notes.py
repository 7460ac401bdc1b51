"""What a page says of each layer. No note has a number: only the legend may give one."""

from __future__ import annotations

from typing import NamedTuple

from qgis.core import QgsRenderContext, QgsVectorLayer

from ...core.fields import PUBLISHED, predicted_by, residual_of
from ...core.i18n import Phrase, phrase, tr
from ...core.learners.catalogue import MODELS
from ..styles import MAPPED


class Method(NamedTuple):
    fields: str  # the names of those that it gives
    caption: Phrase
    note: Phrase


_METHODS = (
    Method(
        "asr asr_m asr_f asr_3564",
        phrase("Age-standardised incidence"),
        phrase(
            "Direct standardisation, without smoothing. The rates of small districts vary much by "
            "chance."
        ),
    ),
    Method(
        "asr_sm",
        phrase("Smoothed incidence"),
        phrase(
            "Rates are standardised for age, and smoothed by a spatial count model, so that "
            "districts with few cases draw on their neighbours."
        ),
    ),
    Method(
        "rr rr_last",
        phrase("Relative risk"),
        phrase(
            "Cases over those expected from the age and sex of the people, "
            "smoothed by a spatial count model."
        ),
    ),
    Method(
        "observed",
        phrase("Observed"),
        phrase("The values that the model was fitted to."),
    ),
    Method(
        " ".join(["pred", *(predicted_by(key).name for key in MODELS)]),
        phrase("Predicted"),
        phrase("A model's estimates, and not counts of cases."),
    ),
    Method(
        " ".join(["res", "res_z", *(residual_of(key).name for key in MODELS)]),
        phrase("Observed minus predicted"),
        phrase("The differences include chance, above all in small districts."),
    ),
    Method(
        "apc p_rising",
        phrase("Change in risk"),
        phrase("The change a year is smoothed by a count model in space and time."),
    ),
    Method(
        "scan_p scan_rank scan_rr",
        phrase("Clusters of high risk"),
        phrase(
            "Kulldorff's circular Poisson scan. A cluster's edge is uncertain, and "
            "not every district in it has a raised risk."
        ),
    ),
    Method(
        "q_value cluster",
        phrase("Hot and cold spots"),
        phrase("Local Moran's I, with false discoveries controlled."),
    ),
    Method(
        "priority chosen",
        phrase("Priorities for screening"),
        phrase(
            "Districts are ranked by the cases expected for each person of screening age. These "
            "are cases that will arise, not those that a test will find."
        ),
    ),
)


def shown_field(layer: QgsVectorLayer) -> str:
    """The field that gives the colours, also after a restyling; empty if it is not clear."""
    used = layer.renderer().usedAttributes(QgsRenderContext())
    is_public = {field.name for field in PUBLISHED} & used  # then it holds that field's classes
    if layer.customProperty(MAPPED, "") in used or (is_public and layer.customProperty(MAPPED)):
        return layer.customProperty(MAPPED)
    by_expression = getattr(layer.renderer(), "classAttribute", str)() not in ("", *used)
    return next(iter(used)) if len(used) == 1 and not by_expression else ""


def _method(layer: QgsVectorLayer) -> Method | None:
    field = shown_field(layer).lower()
    return next((method for method in _METHODS if field in method.fields.split()), None)


def captions(layers: list[QgsVectorLayer]) -> list[str]:
    """What each layer shows or, where that does not tell them apart, their names."""
    methods = map(_method, layers)
    texts = [str(m.caption) if m else layer.name() for m, layer in zip(methods, layers)]
    return texts if len(set(texts)) == len(texts) else [layer.name() for layer in layers]


def notes(layers: list[QgsVectorLayer]) -> list[str]:
    """One for each method that the layers show."""
    methods = dict.fromkeys(filter(None, map(_method, layers)))
    return [tr("{map}: {method}", map=each.caption, method=each.note) for each in methods]
