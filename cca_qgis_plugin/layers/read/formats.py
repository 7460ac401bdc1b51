"""The files whose cells we read ourselves. Light enough to import at start-up."""

from __future__ import annotations

import os

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".psv", ".dta", *WORKBOOK_SUFFIXES)


def is_file(value: object) -> bool:
    # Path.is_file raises for a layer's source that is too long to be a path.
    return isinstance(value, str) and os.path.isfile(value)  # noqa: PTH113


def is_table_file(value: object) -> bool:
    return is_file(value) and str(value).lower().endswith(TABLE_SUFFIXES)
