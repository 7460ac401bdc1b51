"""The colours of maps and charts. Each means one thing."""

from __future__ import annotations

from ..core.learners.catalogue import BASELINE, CHOICES

# ColorBrewer's YlOrBr and RdBu (Brewer and Harrower).
SEQUENTIAL = ("#ffffd4", "#fee391", "#fec44f", "#fe9929", "#d95f0e", "#993404")
DIVERGING = ("#2166ac", "#67a9cf", "#d1e5f0", "#f7f7f7", "#fddbc7", "#ef8a62", "#b2182b")
PRIORITY = ("#54278f", "#807dba", "#bcbddc")
NEUTRAL = "#f5f5f5"  # a district that is not picked out
NO_DATA = "#bdbdbd"
SELECTED = "#00e5ff"  # QGIS's yellow would pass for a low rate
INK = ""  # the colour of text, which a renderer knows
FAINT = "#888888"
DISTRICT = INK  # the one whose trend is shown
REGION = FAINT  # as the baseline, which is the region's mean
MARKS = {
    True: "#009e73",
    False: "#d55e00",
    None: FAINT,
}  # of a finding that is good, bad or neither

# They show on light and dark alike, and none is near SELECTED.
_MODELS = ("#2b83c9", "#a8763e", "#9467bd", "#d66fa8", "#7a9e1e", "#e69f00", "#b5494f")


def of_model(key: str) -> str:
    return FAINT if key == BASELINE else _MODELS[CHOICES.index(key) % len(_MODELS)]
