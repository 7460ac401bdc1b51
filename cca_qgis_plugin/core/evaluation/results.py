"""The one value that the metrics table, the dialog and the report all read."""

from __future__ import annotations

from dataclasses import dataclass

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
}


@dataclass(frozen=True)
class Evaluation:
    target: str
    predictors: list[str]
    labels: dict[str, str]  # each field's alias
    models: list[str]  # the baseline comes last
    best: str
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

    @property
    def schemes(self) -> list[str]:
        return [scheme for scheme in SCHEMES if scheme in self.predictions]

    @property
    def learners(self) -> list[str]:
        return [model for model in self.models if model != BASELINE]

    @property
    def regions(self) -> list[str]:
        return sorted(self.districts["region"].dropna().unique())

    @property
    def observed(self) -> np.ndarray:
        return self.districts["observed"].to_numpy()

    def label(self, field: str) -> str:
        return self.labels.get(field) or field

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
            and {"kfold", "test"} <= set(self.predictions) <= set(SCHEMES)
            and bool(np.isfinite(self.observed).all() and count)
            and all(
                len(table) == count
                and _has_columns(table, (), tuple(models))
                and sorted(self.scores(scheme).index) == models
                and sorted([self.best, *self.gains(scheme, self.best).index]) == models
                for scheme, table in self.predictions.items()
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
