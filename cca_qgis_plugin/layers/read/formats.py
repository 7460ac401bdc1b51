"""The files whose cells we read ourselves. Light enough to import at start-up."""

from __future__ import annotations

from pathlib import Path

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".psv", *WORKBOOK_SUFFIXES)


def is_table_file(value: object) -> bool:
    return (
        isinstance(value, str) and value.lower().endswith(TABLE_SUFFIXES) and Path(value).is_file()
    )
