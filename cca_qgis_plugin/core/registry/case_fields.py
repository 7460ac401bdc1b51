"""The columns of a case table, as the analyst chose them."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import InputError
from ..i18n import tr


@dataclass(frozen=True)
class CaseFields:
    area: str = ""
    age: str = ""
    birth: str = ""
    sex: str = ""
    date: str = ""
    site: str = ""
    count: str = ""
    sites: str = ""
    unknown_age: int = 999
    male: str = ""
    female: str = ""

    def __post_init__(self) -> None:
        if not self.age and not (self.birth and self.date):
            raise InputError(
                tr(
                    "Choose the cases' age field, or both their date of birth and date of "
                    "diagnosis."
                ),
                about=["cases.age", "cases.birth", "cases.date"],
            )

    @property
    def names(self) -> list[str]:
        names = (self.area, self.age, self.birth, self.sex, self.date, self.site, self.count)
        return [name for name in names if name]
