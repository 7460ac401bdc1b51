"""Translation of interface text. It uses gettext because the core cannot call Qt."""

from __future__ import annotations

import gettext
from pathlib import Path

ASSETS = Path(__file__).resolve().parent.parent / "assets"

_catalogue = gettext.NullTranslations()


def set_language(language: str, folder: Path = ASSETS / "translations") -> None:
    global _catalogue
    _catalogue = gettext.translation("cca", folder, [language], fallback=True)


def tr(message: str, **values: object) -> str:
    """Translate `message` and fill in its {placeholders}."""
    return _catalogue.gettext(message).format(**values)
