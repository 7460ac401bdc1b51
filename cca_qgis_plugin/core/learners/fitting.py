"""Run a learner by its key. Its library is imported only then."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Sequence

from ..feedback import Feedback
from ..libraries import require
from ..rows import Fitted, TrainingRows
from .catalogue import MODELS, Options


def fit(
    key: str, sets: Sequence[TrainingRows], options: Options, feedback: Feedback
) -> Iterator[Fitted]:
    """A fit on each set in turn, so that only one forest is in memory at a time."""
    model = MODELS[key]
    if model.library:
        require(model.library)
    return importlib.import_module(f".{model.module}", __package__).fit(sets, options, feedback)
