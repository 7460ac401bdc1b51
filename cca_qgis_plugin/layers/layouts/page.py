"""An A4 page of maps, as a print layout that the user can edit. Lengths are in millimetres."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsLayoutExporter,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsPrintLayout,
    QgsProject,
    QgsTextFormat,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QRectF, QSizeF

from ...core.i18n import tr
from .content import Frame
from .items import GREY, add_label, add_map, map_scale, text_format
from .legend import add_legend
from .notes import captions, notes

FORMATS = (".pdf", ".png", ".svg")

_PORTRAIT, _LANDSCAPE = (210, 297), (297, 210)
_MARGIN, _GAP, _COLUMN_GAP = 14, 3, 7
_CAPTION, _FRAME_TITLE = 6, 5  # their heights
_PAGE_TEXT = 85  # the usual height of the title, legend and notes, for choosing the page's way up
_DPI = 300


@dataclass(frozen=True)
class Page:
    """Each layer has a column, with every frame in it."""

    project: QgsProject
    layers: list[QgsVectorLayer]
    frames: list[Frame]
    title: str
    source: str


def make_layout(page: Page) -> QgsPrintLayout:
    """It is not yet in the project. Without a title, it is called after what it shows."""
    layout = QgsPrintLayout(page.project)
    layout.initializeDefaults()
    layout.renderContext().setDpi(_DPI)
    # A third of an upright page is too narrow for a legend's heading.
    papers = (_PORTRAIT, _LANDSCAPE) if len(page.layers) < 3 else (_LANDSCAPE,)
    width, height = max(papers, key=lambda paper: _largeness_on(paper, page))
    layout.pageCollection().page(0).setPageSize(QgsLayoutSize(width, height))
    title = page.title or " · ".join(captions(page.layers))
    layout.setName(_unused_name(page.project, " ".join(title.split())))
    free = QRectF(_MARGIN, _MARGIN, width - 2 * _MARGIN, height - 2 * _MARGIN)
    strip = QRectF(free.topLeft(), QSizeF(free.width(), 20))
    heading = add_label(layout, tr("Title"), title, text_format(17, bold=True), strip)
    free.setTop(free.top() + heading.rect().height() + _GAP)
    legend_room = QSizeF(_columns(free, page)[0].width(), free.height() / 3)
    strip.setHeight(35)
    note = add_label(layout, tr("Note"), _note(page), text_format(7.5, GREY), strip)
    for item in (note, add_legend(layout, page.layers, legend_room, _COLUMN_GAP)):
        free.setBottom(free.bottom() - item.rect().height())
        item.attemptMove(QgsLayoutPoint(free.left(), free.bottom()))
        free.setBottom(free.bottom() - _GAP - 1)
    _add_columns(layout, page, free)
    layout.undoStack().stack().clear()  # so that Undo does not take the page apart
    return layout


def add_to_project(layout: QgsPrintLayout, page: Page) -> None:
    page.project.addMapLayers(page.layers)
    page.project.layoutManager().addLayout(layout)


def export(layout: QgsPrintLayout, path: Path) -> None:
    """In one of `FORMATS`, with nothing of the project's metadata or the layers' fields."""
    exporter, suffix = QgsLayoutExporter(layout), path.suffix.lower()
    if suffix == ".png":
        written = exporter.renderPageToImage(0).save(str(path))
    elif suffix == ".pdf":
        pdf = QgsLayoutExporter.PdfExportSettings()
        pdf.exportMetadata = pdf.appendGeoreference = False
        pdf.textRenderFormat = Qgis.TextRenderFormat.AlwaysText
        written = exporter.exportToPdf(str(path), pdf) == QgsLayoutExporter.ExportResult.Success
    else:
        svg = QgsLayoutExporter.SvgExportSettings()  # its letters are outlines, and need no font
        svg.exportMetadata = False
        written = exporter.exportToSvg(str(path), svg) == QgsLayoutExporter.ExportResult.Success
    if not written:
        raise OSError(exporter.errorMessage() or tr("QGIS could not export the page"))


def _unused_name(project: QgsProject, title: str) -> str:
    """An earlier layout is never replaced, as the user may have edited it."""
    names = itertools.chain([title], (f"{title} ({n})" for n in itertools.count(2)))
    return next(name for name in names if not project.layoutManager().layoutByName(name))


def _note(page: Page) -> str:
    lines = notes(page.layers)
    if page.source:
        lines.append(tr("Source: {source}", source=page.source))
    return "\n".join([*lines, tr("Made with CCA Incidence for QGIS.")])


def _cells(room: QRectF, count: int, across: int, gap: float = _GAP) -> list[QRectF]:
    width = (room.width() + gap) / across - gap
    height = (room.height() + gap) / math.ceil(count / across) - gap
    return [
        QRectF(room.x() + column * (width + gap), room.y() + row * (height + gap), width, height)
        for row, column in (divmod(number, across) for number in range(count))
    ]


def _columns(room: QRectF, page: Page) -> list[QRectF]:
    return _cells(room, len(page.layers), len(page.layers), _COLUMN_GAP)


def _largeness(frames: list[Frame], cells: list[QRectF]) -> float:
    """The product of the maps' scales, which no one large map can make up for."""
    boxes = (cell.adjusted(0, _FRAME_TITLE, 0, 0) for cell in cells)
    return math.prod(map(map_scale, frames, boxes))


def _best_cells(frames: list[Frame], room: QRectF) -> list[QRectF]:
    grids = (_cells(room, len(frames), across) for across in range(1, len(frames) + 1))
    return max(grids, key=lambda cells: _largeness(frames, cells))


def _largeness_on(paper: tuple[int, int], page: Page) -> float:
    width, height = (side - 2 * _MARGIN for side in paper)
    column = _columns(QRectF(0, 0, width, height - _PAGE_TEXT), page)[0]
    return _largeness(page.frames, _best_cells(page.frames, column))


def _add_columns(layout: QgsPrintLayout, page: Page, room: QRectF) -> None:
    count = len(page.layers)
    for layer, caption, column in zip(page.layers, captions(page.layers), _columns(room, page)):
        if count > 1:
            _head(layout, column, caption, text_format(10, bold=True), _CAPTION)
        for frame, cell in zip(page.frames, _best_cells(page.frames, column)):
            if any(each.title for each in page.frames):
                _head(
                    layout, cell, frame.title, text_format(8.5 if count > 1 else 10), _FRAME_TITLE
                )
            add_map(layout, f"{caption} {frame.title}".strip(), layer, frame, cell)


def _head(
    layout: QgsPrintLayout, room: QRectF, text: str, style: QgsTextFormat, height: float
) -> None:
    """Put a heading at the top of `room`, which shrinks by it."""
    strip = QRectF(room.topLeft(), QSizeF(room.width(), height))
    add_label(layout, "", text, style, strip)
    room.setTop(strip.bottom())
