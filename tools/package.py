"""Write the ZIP for QGIS's "Install from ZIP". It needs only the standard library."""

import configparser
import zipfile
from pathlib import Path

from .headless import ROOT

TOP = ("__init__.py", "metadata.txt", "resources.qrc", "LICENSE", "README.md", "CHANGELOG.md")
PACKAGES = ("cca_qgis_plugin", "processing_algorithms")
SUFFIXES = (".py", ".model3", ".svg", ".html", ".css", ".mo")


def version():
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", "utf-8")
    return metadata["general"]["version"]


def write_zip(folder=ROOT / "dist"):
    files = [ROOT / name for name in TOP]
    files += [f for name in PACKAGES for f in (ROOT / name).rglob("*") if f.suffix in SUFFIXES]
    path = Path(folder) / f"cca_incidence-{version()}.zip"
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(files):
            archive.write(file, "cca_incidence" / file.relative_to(ROOT))
    return path


if __name__ == "__main__":
    print(write_zip())
