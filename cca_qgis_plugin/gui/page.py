"""A tab of the evaluation dialog: some choices, a canvas and a caption."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

import pandas as pd
from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QComboBox, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from ..core.i18n import tr
from ..core.models.catalogue import MODELS, SCHEMES
from ..core.models.evaluation import Evaluation
from .map_link import MapLink
from .plots import Canvas, rich_label


class Page(QWidget):
    TITLE: ClassVar[str]

    def __init__(self, evaluation: Evaluation, link: MapLink) -> None:
        super().__init__()
        self.evaluation, self.link, self._drawn = evaluation, link, False
        self.canvas, self.caption, self.top = Canvas(), rich_label(), QHBoxLayout()
        layout = QVBoxLayout(self)
        layout.addLayout(self.top)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self.caption)

    def draw(self) -> None:
        raise NotImplementedError

    def table(self) -> pd.DataFrame:
        """What the page shows, for export."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        """Only the pages that are looked at are drawn."""
        if not self._drawn:
            self._drawn = True
            self.draw()

    def add_choice(self, label: str, options: Mapping[Any, str], current: Any) -> QComboBox:
        box = QComboBox()
        for key, text in options.items():
            box.addItem(text, key)
        box.setCurrentIndex(list(options).index(current))
        box.currentIndexChanged.connect(self._redraw)
        self.top.addWidget(QLabel(label))
        self.top.addWidget(box)
        return box

    def add_model_choice(self, models: list[str]) -> QComboBox:
        return self.add_choice(
            tr("Model"), {key: MODELS[key].label for key in models}, self.evaluation.best
        )

    def add_scheme_choice(self) -> QComboBox:
        return self.add_choice(
            tr("Scheme"), {key: SCHEMES[key] for key in self.evaluation.schemes}, "kfold"
        )

    def _redraw(self) -> None:
        self.canvas.clear()
        self.draw()
