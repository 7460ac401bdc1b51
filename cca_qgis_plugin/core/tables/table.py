"""A table of raw cells, and one of its columns reduced to distinct values."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..i18n import tr

# Thai digits, the dashes and minus of word processors, invisible marks, and full-width forms.
_PLAIN = str.maketrans("๐๑๒๓๔๕๖๗๘๙‐‑‒–—−", "0123456789------", "\u200b\u200e\u200f\ufeff") | {
    0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)
}

_FORMULA = re.compile(r"\s*([=@]|[+-](?![\d.,]*$))")

MISSING = frozenset(
    {"", "-", "--", ".", "..", "...", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
    | {"\\n", "missing", "unknown", "unk", "not known", "not stated", "ไม่ทราบ", "ไม่ระบุ"}
)
# Whole labels only: Thai place names begin with รวม too.
TOTAL = re.compile(
    r"(grand |sub-? ?)?totals?\b.*|.* total|both( sex.*| gender.*)?|persons|sum|_t|btsx|m ?[+&] ?f"
    r"|(males?|men) ?(and|[+&]) ?(females?|women)|ambos.*|ensemble|insgesamt"
    r"|all( (age.*|sex.*|gender.*|races|areas|districts|years|persons|people|sites|cancers))?"
    r"|(ยอด|ผล)?รวม( .*|ทั้ง.*|ทุก.*|อายุ|เพศ|ชาย.*|ประชากร.*|จังหวัด.*|อำเภอ.*|ตำบล.*)?"
    r"|ทั้งหมด|ทุก(กลุ่ม|ช่วง|อายุ|เพศ|วัย).*|ทั้งสองเพศ|ชาย(และ|\+|-|/)หญิง"
)


def tidy(cell: object) -> str:
    """A cell as trimmed lower-case text with Western digits; empty where it has no value."""
    if isinstance(cell, str):
        return " ".join((cell if cell.isascii() else cell.translate(_PLAIN)).lower().split())
    if pd.isna(cell):
        return ""
    if isinstance(cell, datetime.date):
        return f"{cell.year:04}-{cell.month:02}-{cell.day:02}"
    if isinstance(cell, (float, np.floating)) and float(cell).is_integer():
        return str(int(cell))
    return str(cell).lower()


def as_text(cell: object) -> str:
    """A cell as it was typed, where it was typed as text."""
    return cell.strip() if isinstance(cell, str) else tidy(cell)


def inert(cell: Any) -> Any:
    """A cell for a CSV file, in which a spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


@dataclass(frozen=True)
class Column:
    """Parsers work on the distinct `values`, so their cost does not grow with the rows."""

    table: Table
    name: str
    values: list[Any]
    index: np.ndarray  # for each row, its place in `values`
    masked: bool = False  # errors show the form of a value, not its digits

    @cached_property
    def texts(self) -> list[str]:
        return [tidy(value) for value in self.values]

    def rows(self, per_value: Sequence[Any] | np.ndarray, dtype: Any = None) -> np.ndarray:
        return np.asarray(per_value, dtype).take(self.index, axis=0)

    def totals(self) -> np.ndarray:
        """The rows labelled as a total."""
        marked = [bool(TOTAL.fullmatch(text)) for text in self.texts]
        return self.rows(marked, bool) if any(marked) else np.zeros(len(self.index), bool)

    def error(self, place: int, problem: str) -> InputError:
        """An error about the value at `place` in `values`."""
        error = InputError(
            tr(
                "'{table}', column '{column}', row {row} holds '{value}'. {problem}",
                table=self.table.name,
                column=self.name,
                row=self.table.frame.index[np.argmax(self.index == place)],
                value=self._shown(place),
                problem=problem,
            )
        )
        return with_encoding(error, self.table.encoding, self.texts[place])

    def row_error(self, bad_rows: np.ndarray, problem: str) -> InputError:
        """An error about the first of `bad_rows`."""
        return self.error(self.index[bad_rows.argmax()], problem)

    def refuse(self, bad: Sequence[bool] | np.ndarray, problem: str) -> None:
        """Raise an error about the first row whose distinct value is `bad`, if there is one."""
        places = np.flatnonzero(bad)
        if len(places):
            # Many different bad values mean the wrong column, perhaps of names or identifiers.
            wrong_column = self.table.private and len(places) > max(3, len(self.values) / 2)
            column = replace(self, masked=self.masked or wrong_column)
            raise column.row_error(self.rows(bad, bool), problem)

    def _shown(self, place: int) -> str:
        text = as_text(self.values[place])[:40]
        if self.masked or (self.table.private and len(text) > 12):
            return re.sub(r"\d", "#", re.sub(r"[^\d\s./:,+-]", "x", text))
        return text


@dataclass(frozen=True)
class Table:
    name: str
    frame: pd.DataFrame  # indexed by row number, from 1
    private: bool = False  # its rows are patients
    encoding: str = ""  # of the text file that it came from
    title: str = ""  # what stands above its header

    def __len__(self) -> int:
        return len(self.frame)

    def column(self, name: str) -> Column:
        if name not in self._columns:
            # A copy without this cache, or the two would keep each other in memory.
            self._columns[name] = Column(replace(self), name, *distinct(self.frame[name]))
        return self._columns[name]

    @cached_property
    def _columns(self) -> dict[str, Column]:
        return {}

    def where(self, keep: np.ndarray) -> Table:
        return self if keep.all() else replace(self, frame=self.frame[keep])


def distinct(cells: pd.Series) -> tuple[list[Any], np.ndarray]:
    """The values that occur, and each cell's place among them."""
    if isinstance(cells.dtype, pd.CategoricalDtype) and not cells.hasnans:
        codes = cells.cat.codes.to_numpy()
        used = np.zeros(len(cells.cat.categories), bool)
        used[codes] = True
        index = codes if used.all() else (np.cumsum(used) - 1).astype(codes.dtype)[codes]
        return cells.cat.categories[used].tolist(), index
    index, values = pd.factorize(cells, use_na_sentinel=False)
    return values.tolist(), index.astype(np.int32)


def find_name(name: str, names: Sequence[str]) -> int | None:
    """The place of `name` among `names`: exactly or, failing that, in any case and spacing."""
    if name in names:
        return names.index(name)
    loose = [loose_name(other) for other in names]
    return loose.index(loose_name(name)) if loose_name(name) in loose else None


@lru_cache(maxsize=4096)
def loose_name(name: str) -> str:
    return tidy(name).replace("_", " ")


def missing_field(table: str, name: str, names: Sequence[str] | None) -> InputError:
    message = tr("'{table}' has no field '{name}'.", table=table, name=name)
    remedy = (
        tr("Choose one of: {names}.", names=", ".join(names[:60]))
        if names
        else tr("Check that it has a header row with that name.")
    )
    return InputError(f"{message} {remedy}")


def with_encoding(error: InputError, encoding: str, text: str) -> InputError:
    """Where `text` that would not parse has letters beyond ASCII, the encoding may be at fault."""
    if not encoding or text.isascii():
        return error
    doubt = tr(
        "The file was read as {encoding}. If its letters look wrong, give its encoding.",
        encoding=encoding,
    )
    return InputError(f"{error} {doubt}", [*error.about, "encoding"])
