"""The structure of the code, and the files derived from it."""

import ast
import re
from graphlib import TopologicalSorter

import pytest
import tomllib
from babel.messages import Catalog, mofile
from qgis.core import QgsApplication, QgsProcessingModelAlgorithm
from qgis.PyQt.QtSvg import QSvgRenderer

from cca_incidence.cca_qgis_plugin import resources
from cca_incidence.cca_qgis_plugin.core import i18n
from tests.support.helpers import refused
from tools import generate, study_model
from tools.headless import ROOT

SOURCES = [
    f for name in ("cca_qgis_plugin", "processing_algorithms") for f in (ROOT / name).rglob("*.py")
]
# From the top down. A module may import only what is at its own level or below.
LEVELS = [
    "processing_algorithms",
    "plugin",
    "gui",
    "installer",
    "events",
    "resources",
    "layers",
    "report",
    "figures",
    "core",
]


def imports(file):
    """Other packages by name, and our own modules by path, without those for annotations."""
    tree = ast.parse(file.read_text("utf-8"))
    tree.body = [
        n for n in tree.body if "TYPE_CHECKING" not in ast.dump(getattr(n, "test", ast.Pass()))
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]
        elif isinstance(node, ast.ImportFrom):
            base = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            candidates = [base, *(base / alias.name for alias in node.names)]
            yield from (c.with_suffix(".py") for c in candidates if c.with_suffix(".py").is_file())


def level(file):
    parts = file.relative_to(ROOT).with_suffix("").parts
    return next((LEVELS.index(part) for part in parts if part in LEVELS), 0)


def test_imports_point_down_and_never_circle():
    graph = {file: set(imports(file)) for file in SOURCES}
    for file, used in graph.items():
        assert all(level(other) >= level(file) for other in used if other in graph), file
        assert not used & {"PyQt5", "PyQt6", "pickle", "multiprocessing", "pyproj"}, file
        if LEVELS[level(file)] in ("core", "figures", "report"):
            assert not used & {"qgis", "processing", "osgeo", "pyqtgraph"}, file
    TopologicalSorter(graph).prepare()
    folders = {}
    for file, used in graph.items():
        inner = {other.parent for other in used if other in graph} - {file.parent, *file.parents}
        folders.setdefault(file.parent, set()).update(inner)
    TopologicalSorter(folders).prepare()


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(("cca_incidence", *file.relative_to(ROOT).parts[:-1])) for file in SOURCES}
    assert set(listed) == found | {"cca_incidence"}


def test_derived_files_are_current():
    remedy = "Run `make generate`."
    assert generate.REFERENCE.read_text("utf-8") == generate.reference(), remedy
    assert generate.TEMPLATE.read_text("utf-8") == generate.template(), remedy
    assert generate.MODEL.read_text("utf-8") == study_model.text(), remedy
    shipped = QgsProcessingModelAlgorithm()
    assert shipped.fromFile(str(generate.MODEL))
    assert shipped.validate() == (True, [])


def test_the_manifest_lists_every_asset():
    assets = {file for file in i18n.ASSETS.rglob("*.*") if "translations" not in file.parts}
    assert set(resources.manifest().values()) == assets


def test_every_algorithm_has_help_an_icon_and_short_field_names():
    algorithms = QgsApplication.processingRegistry().providerById("cca").algorithms()
    assert len(algorithms) == 19
    for algorithm in algorithms:
        assert len(algorithm.shortHelpString()) > 150
        assert QSvgRenderer(algorithm.svgIconPath()).isValid()
        assert all(len(f.name) <= 10 for fields in algorithm.FIELDS.values() for f in fields)


def test_a_translation_reaches_errors_and_the_report(train, tmp_path):
    catalogue = Catalog("th")
    for message in generate.messages():
        catalogue.add(message, f"«{message}»")
    (tmp_path / "th/LC_MESSAGES").mkdir(parents=True)
    with (tmp_path / "th/LC_MESSAGES/cca.mo").open("wb") as file:
        mofile.write_mo(file, catalogue)
    i18n.set_language("th_TH", tmp_path)
    try:
        with refused("«'layer' has no field 'x'.»"):
            train(TARGET="x")
        train(MODELS=[0], REPORT=str(tmp_path / "r.html"))
    finally:
        i18n.set_language("en")
    headings = re.findall("<(?:h1|h2|caption)>(.)", (tmp_path / "r.html").read_text("utf-8"))
    assert set(headings) == {"«"}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links_in_the_docs_resolve(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
