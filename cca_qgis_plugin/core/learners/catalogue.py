"""The models, their settings and the validation schemes. Light enough to import at start-up."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from .. import libraries
from ..i18n import Phrase, phrase

RISK, BASELINE = "risk", "baseline"


class Setting(NamedTuple):
    name: str  # the Processing parameter
    label: Phrase
    default: float  # an int makes the parameter whole
    low: float
    high: float
    tried: tuple[float, ...] = ()  # the values that tuning draws from


class Model(NamedTuple):
    label: Phrase
    module: str  # in this package; it has a function `fit`
    library: libraries.Library | None = None
    settings: tuple[Setting, ...] = ()
    # Whether its predictions are plain sums of other districts' targets, and could be solved
    # for them. Until a learner is known to be otherwise, it is taken to be.
    solvable: bool = True


# Scripts choose models by their position here, so add new ones just above the baseline.
MODELS = {
    "lm": Model(phrase("Linear regression"), "linear"),
    "rf": Model(
        phrase("Random forest"),
        "forest",
        libraries.SCIKIT_LEARN,
        (
            Setting("RF_TREES", phrase("trees"), 500, 1, 5000),
            Setting(
                "RF_VARIABLES", phrase("variables tried at each split"), 2, 1, 100, (1, 2, 3, 5)
            ),
            Setting("RF_NODE_SIZE", phrase("node size"), 5, 1, 1000, (3, 5, 10, 20, 40, 80)),
        ),
        solvable=False,
    ),
    "nn": Model(
        phrase("Neural network"),
        "network",
        libraries.TORCH,
        (
            Setting(
                "NN_HIDDEN_1", phrase("units in the first hidden layer"), 15, 1, 256, (8, 15, 32)
            ),
            Setting(
                "NN_HIDDEN_2", phrase("units in the second hidden layer"), 10, 1, 256, (5, 10, 20)
            ),
            Setting(
                "NN_LEARNING_RATE", phrase("learning rate"), 0.01, 1e-6, 1, (0.003, 0.01, 0.03)
            ),
            Setting(
                "NN_WEIGHT_DECAY", phrase("weight decay"), 0.0001, 0, 1, (0.0001, 0.001, 0.01, 0.03)
            ),
            Setting("NN_BATCH_SIZE", phrase("batch size"), 32, 1, 4096),
            Setting("NN_EPOCHS", phrase("most epochs"), 200, 1, 5000),
            Setting("NN_PATIENCE", phrase("epochs without gain before stopping"), 20, 1, 5000),
        ),
        solvable=False,
    ),
    "xgb": Model(
        phrase("XGBoost"),
        "boosting",
        libraries.XGBOOST,
        (
            Setting("XGB_LEARNING_RATE", phrase("learning rate"), 0.05, 1e-6, 1, (0.03, 0.05, 0.1)),
            Setting("XGB_DEPTH", phrase("tree depth"), 6, 1, 16, (2, 3, 4, 6)),
            Setting(
                "XGB_CHILD_WEIGHT", phrase("minimum child weight"), 3.0, 0, 1000, (1, 3, 10, 20)
            ),
            Setting("XGB_ROW_SAMPLE", phrase("row sample"), 0.8, 0.05, 1, (0.5, 0.8)),
            Setting("XGB_COLUMN_SAMPLE", phrase("column sample"), 0.8, 0.05, 1),
            Setting("XGB_ALPHA", phrase("alpha"), 0.2, 0, 1000),
            Setting("XGB_LAMBDA", phrase("lambda"), 0.1, 0, 1000, (0.1, 1, 10)),
            Setting("XGB_ROUNDS", phrase("most rounds"), 1000, 1, 5000),
            Setting("XGB_PATIENCE", phrase("rounds without gain before stopping"), 50, 1, 5000),
        ),
        solvable=False,
    ),
    RISK: Model(phrase("Spatial count model"), "risk", solvable=False),
    BASELINE: Model(phrase("Baseline"), "baseline"),
}
CHOICES = [key for key in MODELS if key != BASELINE]
SETTINGS = [setting for model in MODELS.values() for setting in model.settings]

SCHEMES = {
    "train": phrase("Training rows"),
    "test": phrase("Test rows"),
    "kfold": phrase("K-fold"),
    "spatial": phrase("Spatial blocks"),
    "region": phrase("New region"),
}
SCHEME_MEANINGS = {
    "train": phrase("The rows that the model was fitted on. It flatters, and is no guide."),
    "test": phrase("One random split, stratified by region, as in the study."),
    "kfold": phrase("Each district predicted from the other folds, near districts included."),
    "spatial": phrase("Whole blocks of neighbouring districts held out."),
    "region": phrase("Each region predicted from other regions alone."),
}


@dataclass(frozen=True)
class Options:
    test_share: float = 0.3
    folds: int = 5
    log_skewed: bool = True
    seed: int = 1
    settings: dict[str, float] = field(
        default_factory=lambda: {s.name: s.default for s in SETTINGS}
    )
    tune: int = 0  # how many settings to try for each model

    def whole(self, name: str) -> int:
        return int(self.settings[name])


def describe(settings: Mapping[str, float]) -> str:
    """Settings by their labels, such as "trees 500, node size 5"."""
    return ", ".join(f"{s.label} {settings[s.name]:g}" for s in SETTINGS if s.name in settings)


def short_key(key: str) -> str:
    """The key in field names, which a Shapefile limits to ten characters."""
    return "base" if key == BASELINE else key
