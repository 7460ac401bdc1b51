"""The tabs of the evaluation dialog: each is some choices, a figure and its caption."""

from __future__ import annotations

import html
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QComboBox, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from ..core.evaluation.results import Evaluation
from ..core.evaluation.verdict import findings
from ..core.i18n import tr
from ..core.learners.catalogue import MODELS, SCHEMES
from ..figures import by_district, models
from ..figures.charts import Figure
from ..figures.colours import MARKS
from .map_link import MapLink
from .plots import Canvas


class Choice(NamedTuple):
    label: str
    options: Mapping[Any, object]
    current: Any


def rich_label(markup: str = "") -> QLabel:
    """Callers escape what users typed."""
    label = QLabel(markup)
    label.setTextFormat(Qt.TextFormat.RichText)
    label.setWordWrap(True)
    return label


class Page(QWidget):
    def __init__(
        self,
        make: Callable[..., Figure],
        link: MapLink | None = None,
        text: str = "",
        **choices: Choice,
    ) -> None:
        """`make` is called with what is chosen, by keyword. `text` is markup to go below."""
        super().__init__()
        self._make, self._link = make, link
        self.figure: Figure | None = None
        self.canvas, self.caption = QWidget(), rich_label()
        self.boxes = {name: self._box(choice) for name, choice in choices.items()}
        top = QHBoxLayout()
        for choice, box in zip(choices.values(), self.boxes.values()):
            top.addWidget(QLabel(choice.label))
            top.addWidget(box)
        top.addStretch()
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self.caption)
        if text:
            layout.addWidget(rich_label(text))

    def _box(self, choice: Choice) -> QComboBox:
        box = QComboBox()
        for key, text in choice.options.items():
            box.addItem(str(text), key)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.setCurrentIndex(max(box.findData(choice.current), 0))
        box.currentIndexChanged.connect(self.draw)
        return box

    def showEvent(self, event: QShowEvent) -> None:
        """Only the pages that are looked at are drawn."""
        if self.figure is None:
            self.draw()

    def redraw(self) -> None:
        """Now if the page is in view, and else when it next is."""
        self.figure = None
        if self.isVisible():
            self.draw()

    def draw(self) -> None:
        self.figure = self._make(**{name: box.currentData() for name, box in self.boxes.items()})
        old, self.canvas = self.canvas, Canvas(self.figure, self._link)
        self.layout().replaceWidget(old, self.canvas)
        old.hide()
        old.deleteLater()
        # Without a chart, the caption says why, in the middle of the page.
        self.canvas.setVisible(bool(self.figure.charts))
        self.layout().setStretchFactor(self.caption, 0 if self.figure.charts else 1)
        self.caption.setAlignment(
            Qt.AlignmentFlag.AlignLeft if self.figure.charts else Qt.AlignmentFlag.AlignCenter
        )
        key = " &nbsp; ".join(
            f"<span style='color:{colour}'>●</span>&nbsp;{html.escape(name)}"
            for name, colour in self.figure.legend.items()
        )
        hint = tr("Click a dot or drag a box to select districts on the map.")
        text = html.escape(f"{self.figure.caption} {hint if self.canvas.views else ''}")
        self.caption.setText(f"{key}<br>{text}" if key else text)


def _verdict_text(evaluation: Evaluation) -> str:
    signs = {True: "✔", False: "✘", None: "●"}
    lines = [
        f"<tr><td style='color:{MARKS[f.good]}'>{signs[f.good]}&nbsp;</td>"
        f"<td><b>{html.escape(f.headline)}</b> {html.escape(f.detail)}</td></tr>"
        for f in findings(evaluation)
    ]
    lines += [f"<tr><td></td><td>{html.escape(note)}</td></tr>" for note in evaluation.left_out[:3]]
    return f"<table cellspacing='2'>{''.join(lines)}</table>"


def evaluation_pages(e: Evaluation, link: MapLink) -> dict[str, Page]:
    """The pages, by title."""

    def page(figure: Callable[..., Figure], **choices: Choice) -> Page:
        return Page(partial(figure, e), link, "", **choices)

    def model_among(keys: list[str]) -> Choice:
        return Choice(tr("Model"), {key: MODELS[key].label for key in keys}, e.best)

    learner, model = model_among(e.learners), model_among(e.models)
    traveller = learner._replace(current=e.best_elsewhere)
    scheme = Choice(tr("Scheme"), {key: SCHEMES[key] for key in e.schemes}, "kfold")
    region = Choice(tr("Region"), {None: tr("All regions"), **{n: n for n in e.regions}}, None)
    # A model file's groups are of all regions together.
    where = {"scheme": scheme, "region": region} if len(e.districts) else {"scheme": scheme}
    score = Choice(tr("Score"), {"r2": tr("R²"), "rmse": tr("RMSE")}, "r2")
    return {
        tr("Verdict"): Page(partial(models.verdict, e), link, _verdict_text(e)),
        tr("Predictions"): page(by_district.scatter, **where),
        tr("Residuals"): page(by_district.residuals, model=model, **where),
        tr("New regions"): page(models.carry_over, model=traveller),
        tr("Scores"): page(models.scores, score=score, scheme=scheme),
        tr("Comparison"): page(models.comparison, model=learner, scheme=scheme),
        tr("Importance"): page(models.importance, model=learner),
        tr("Effects"): page(models.effects),
        tr("Learning"): page(models.learning),
    }
