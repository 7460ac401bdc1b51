"""The cells of a text file or workbook."""

from __future__ import annotations

import re
import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from osgeo import gdal

from ...core.errors import MAX_ROWS, MAX_TABLE_BYTES, InputError, check_limit
from ...core.feedback import Feedback
from ...core.i18n import tr
from ...core.tables.files import read_grid, read_sheets, read_text, unreadable
from ...core.tables.headers import Request
from ...core.tables.table import Table
from .formats import WORKBOOK_SUFFIXES

# Every row as a row and every cell as text, in place of GDAL's guesses.
_AS_SAVED = {
    f"OGR_{driver}_{option}": value
    for driver in ("XLSX", "XLS", "ODS")
    for option, value in (("HEADERS", "DISABLE"), ("FIELD_TYPES", "STRING"))
}
_DATE = re.compile(r"\d{4}[/-]\d\d[/-]\d\d")
_SETTINGS_BYTES = 100_000


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in WORKBOOK_SUFFIXES


def read_file(path: Path, sheet: str, request: Request, feedback: Feedback) -> Table:
    """Without a `sheet`, a workbook's is the one that has the columns."""
    check_limit(path.stat().st_size, MAX_TABLE_BYTES, request.table, tr("bytes"))
    if path.suffix.lower() == ".dta":
        return read_grid(_stata_cells(path, request), request, feedback)
    if not is_workbook(path):
        return read_text(path.read_bytes(), request, feedback)
    with _opening(request):
        sheets = dict(_sheets(path, sheet, feedback))
    if not sheets:
        raise InputError(
            tr(
                "'{table}' has no sheet '{sheet}'. Check its name.",
                table=request.table,
                sheet=sheet,
            )
        )
    table = read_sheets(sheets, request, feedback)
    refuse_shifted_dates(path, table)
    return table


def refuse_shifted_dates(path: Path, table: Table) -> None:
    """GDAL reads the dates of a workbook that counts from 1904 four years early."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return
    with zipfile.ZipFile(path) as book, book.open("xl/workbook.xml") as settings:
        from_1904 = re.search(rb"date1904=.(1|true)", settings.read(_SETTINGS_BYTES))
    if from_1904 and any(_DATE.match(str(cell)) for cell in table.frame.to_numpy().flat):
        raise InputError(
            tr(
                "'{table}' uses Excel's 1904 date system, whose dates QGIS reads four years "
                "early. Save the sheet as CSV in UTF-8.",
                table=table.name,
            )
        )


def first_sheet(path: Path, feedback: Feedback) -> str:
    """The first sheet with more than a title on it; empty if the file has none."""
    if not is_workbook(path):
        return ""
    with _opening(Request(path.name, [])):
        return next((name for name, grid in _sheets(path, "", feedback) if len(grid) > 1), "")


@contextmanager
def _opening(request: Request) -> Iterator[None]:
    try:
        with gdal.ExceptionMgr(), gdal.config_options(_AS_SAVED):
            yield
    except RuntimeError as error:
        raise unreadable(request, str(error)) from error


def _stata_cells(path: Path, request: Request) -> pd.DataFrame:
    try:
        frame = pd.read_stata(path)
    except (ValueError, struct.error) as error:
        raise unreadable(request, str(error).strip()) from error
    return pd.DataFrame([list(frame), *frame.to_numpy(object)], dtype=object)


def _sheets(path: Path, only: str, feedback: Feedback) -> Iterator[tuple[str, pd.DataFrame]]:
    book = gdal.OpenEx(str(path), gdal.OF_VECTOR, ["XLSX", "XLS", "ODS"])
    for sheet in map(book.GetLayer, range(book.GetLayerCount())):
        if only in ("", sheet.GetName()):
            check_limit(sheet.GetFeatureCount(), MAX_ROWS, path.name, tr("rows"))
            columns, rows = range(sheet.GetLayerDefn().GetFieldCount()), []
            for feature in sheet:
                feedback.check()
                rows.append([feature.GetFieldAsString(column) for column in columns])
            yield sheet.GetName(), pd.DataFrame(rows, dtype=object)
