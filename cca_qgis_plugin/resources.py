"""Assets by their name in resources.qrc. Qt 6 has no resource compiler, so it is read as is."""

from __future__ import annotations

import configparser
from functools import cache
from pathlib import Path

from qgis.PyQt.QtCore import QXmlStreamReader
from qgis.PyQt.QtGui import QIcon

ROOT = Path(__file__).resolve().parent.parent


@cache
def manifest() -> dict[str, Path]:
    reader, files = QXmlStreamReader((ROOT / "resources.qrc").read_text("utf-8")), {}
    while not reader.atEnd():
        if reader.readNext() == QXmlStreamReader.TokenType.StartElement and reader.name() == "file":
            alias = reader.attributes().value("alias")
            files[alias] = ROOT / reader.readElementText()
    return files


def icon_path(name: str) -> str:
    return str(manifest()[f"icons/{name}.svg"])


def icon(name: str) -> QIcon:
    return QIcon(icon_path(name))


def plugin_version() -> str:
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", "utf-8")
    return metadata["general"]["version"]
