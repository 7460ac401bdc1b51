"""Translation of interface text. It uses gettext because the core cannot call Qt."""

from __future__ import annotations

import gettext
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ASSETS = Path(__file__).resolve().parent.parent / "assets"

_catalogue = gettext.NullTranslations()


def set_language(language: str, folder: Path = ASSETS / "translations") -> None:
    global _catalogue
    _catalogue = gettext.translation("cca", folder, [language], fallback=True)


def language() -> str:
    """The code of the language that text is in."""
    return _catalogue.info().get("language", "en")


def tr(message: str, **values: object) -> str:
    """Translate `message` and fill in its {placeholders}."""
    return _catalogue.gettext(message).format(**values)


@dataclass(frozen=True)
class Phrase:
    """Text that is translated whenever it is shown, and so may be a constant."""

    message: str
    values: tuple[tuple[str, object], ...]

    def __str__(self) -> str:
        return tr(self.message, **dict(self.values))


def phrase(message: str, **values: object) -> Phrase:
    return Phrase(message, tuple(values.items()))


def first_few(names: Sequence[object], most: int = 3) -> str:
    """A short list for a message, such as "A, B, C and 12 more"."""
    shown = ", ".join(map(str, names[:most]))
    if len(names) <= most:
        return shown
    return tr("{names} and {count} more", names=shown, count=len(names) - most)
