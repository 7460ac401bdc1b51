"""The one value that the metrics table, the dialog and the report all read."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..learners.catalogue import BASELINE, MODELS, SCHEMES, Options

# The text columns and the number columns of each table.
TABLES = {
    "districts": (("name", "region"), ("lon", "lat", "area_km2", "observed")),
    "metrics": (
        ("model", "scheme", "region"),
        ("n", "rmse", "mae", "r2", "r2_lo", "r2_hi", "rmse_lo", "rmse_hi"),
    ),
    "comparisons": (("scheme", "model", "other"), ("gain", "low", "high")),
    "importance": (("model", "predictor"), ("importance", "sd", "rank", "in_sample")),
    "effects": (("model", "predictor"), ("value", "predicted")),
    "curves": (("model",), ("step", "fitted", "held_back")),
    "autocorrelation": (("model",), ("moran_i", "p_value")),
    "groups": (("model", "scheme"), ("n", "predicted", "observed", "sd")),
}


def no_rows(table: str) -> pd.DataFrame:
    texts, numbers = TABLES[table]
    return pd.DataFrame(columns=[*texts, *numbers]).astype(dict.fromkeys(numbers, float))


@dataclass(frozen=True)
class Evaluation:
    """One from a model file has no `districts` or `predictions`, and `groups` in their place."""

    target: str
    predictors: list[str]
    labels: dict[str, str]  # each field's alias
    models: list[str]  # the baseline comes last
    best: str
    best_elsewhere: str  # the model for districts of a region that none has seen
    region_field: str
    districts: pd.DataFrame  # those that were scored
    predictions: dict[str, pd.DataFrame]  # by scheme: a column for each model, a row each district
    metrics: pd.DataFrame
    comparisons: pd.DataFrame  # gain: by how much `model` has the lower RMSE
    importance: pd.DataFrame
    effects: pd.DataFrame
    curves: pd.DataFrame
    autocorrelation: pd.DataFrame  # of k-fold residuals
    ceiling: float  # NaN without standard errors
    logged: list[str]
    left_out: list[str]  # a sentence each
    notes: str  # how the target was made, for the methods paragraph
    options: Options
    versions: dict[str, str]
    # Values from which every map of this target takes its class breaks.
    scale: np.ndarray = field(default_factory=lambda: np.empty(0))
    tuned: dict[str, dict[str, float]] = field(default_factory=dict)  # each final fit's settings
    groups: pd.DataFrame = field(default_factory=lambda: no_rows("groups"))  # by prediction

    @property
    def schemes(self) -> list[str]:
        return [scheme for scheme in SCHEMES if (self.metrics["scheme"] == scheme).any()]

    @property
    def learners(self) -> list[str]:
        return [model for model in self.models if model != BASELINE]

    @property
    def regions(self) -> list[str]:
        return sorted(self.metrics["region"].dropna().unique())

    @property
    def count(self) -> int:
        """How many districts were scored."""
        return int(self.scores("kfold")["n"].iloc[0])

    @property
    def observed(self) -> np.ndarray:
        return self.districts["observed"].to_numpy()

    def label(self, name: str) -> str:
        return self.labels.get(name) or name

    def scores(self, scheme: str, region: str | None = None) -> pd.DataFrame:
        """The metrics of one scheme, indexed by model."""
        where = (
            self.metrics["region"].isna() if region is None else self.metrics["region"] == region
        )
        return self.metrics[where & (self.metrics["scheme"] == scheme)].set_index("model")

    def gains(self, scheme: str, model: str) -> pd.DataFrame:
        """The comparisons of one model, indexed by the other."""
        table = self.comparisons
        return table[(table["scheme"] == scheme) & (table["model"] == model)].set_index("other")

    def of_model(self, table: str, model: str) -> pd.DataFrame:
        rows = getattr(self, table)
        return rows[rows["model"] == model]

    def leading_predictors(self) -> list[str]:
        """As many as a figure can show, the best model's most important first."""
        return self.of_model("importance", self.best)["predictor"].tolist()[:12]

    def is_sound(self) -> bool:
        """Whether the parts of an evaluation read from a file belong together."""
        models, count = sorted(self.models), len(self.districts)
        return (
            all(_has_columns(getattr(self, name), *columns) for name, columns in TABLES.items())
            and len(set(models)) == len(models)
            and {BASELINE, self.best} <= set(models) <= set(MODELS)
            and {self.best, self.best_elsewhere, *self.tuned} <= set(self.learners)
            and {"kfold", "test"} <= set(self.schemes)
            and set(self.predictions) == set(self.schemes if count else ())
            and bool(np.isfinite(self.observed).all() and np.isfinite(self.scale).all())
            and self.scale.ndim == 1
            and all(
                len(table) == count and _has_columns(table, (), tuple(models))
                for table in self.predictions.values()
            )
            and all(
                sorted(self.scores(scheme).index) == models
                and all(sorted([key, *self.gains(scheme, key).index]) == models for key in models)
                for scheme in self.schemes
            )
            and all(
                set(getattr(self, name)["model"]) <= set(models)
                for name in TABLES
                if name != "districts"
            )
        )


def _has_columns(table: pd.DataFrame, texts: tuple[str, ...], numbers: tuple[str, ...]) -> bool:
    return set(texts + numbers) <= set(table) and all(
        (table[name].dtype.kind in "fi") == (name in numbers) for name in texts + numbers
    )
