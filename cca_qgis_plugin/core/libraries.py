"""The libraries that the plugin needs, and whether each can be used. Standard library only."""

from __future__ import annotations

import importlib
import re
from types import ModuleType
from typing import NamedTuple

from .errors import InputError
from .i18n import Phrase, phrase, tr


class Library(NamedTuple):
    name: str
    module: str
    least: str
    purpose: Phrase
    megabytes: int  # an upper estimate of the download, with dependencies


_EVERY_TOOL = phrase("every tool")
# QGIS ships these on some platforms and not on others.
ESSENTIAL = (
    Library("numpy", "numpy", "1.26", _EVERY_TOOL, 20),
    Library("scipy", "scipy", "1.11", _EVERY_TOOL, 45),
    Library("pandas", "pandas", "2.1", _EVERY_TOOL, 15),
    Library("shapely", "shapely", "2.0", _EVERY_TOOL, 5),
    Library("Jinja2", "jinja2", "3.0", _EVERY_TOOL, 1),
    Library("charset-normalizer", "charset_normalizer", "3.0", _EVERY_TOOL, 1),
)
SCIKIT_LEARN = Library("scikit-learn", "sklearn", "1.3", phrase("the random forest"), 15)
XGBOOST = Library("xgboost", "xgboost", "2.1", phrase("the XGBoost model"), 10)
TORCH = Library("torch", "torch", "2.2", phrase("the neural network"), 250)
PYQTGRAPH = Library("pyqtgraph", "pyqtgraph", "0.13.4", phrase("the evaluation dialog"), 5)
OPTIONAL = (SCIKIT_LEARN, XGBOOST, TORCH, PYQTGRAPH)
LIBRARIES = (*ESSENTIAL, *OPTIONAL)


class MissingLibrary(InputError):
    """A library is absent, broken or too old."""


class State(NamedTuple):
    usable: bool
    installable: bool  # whether a copy in the profile would put it right
    sentence: str


def _release(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]


def state_of(library: Library) -> State:
    """Import the library, and say how that went."""
    facts = library._asdict()
    try:
        version = str(getattr(importlib.import_module(library.module), "__version__", ""))
    except Exception as error:  # a broken build can raise anything, such as OSError for a DLL
        if isinstance(error, ModuleNotFoundError) and error.name == library.module:
            absent = tr("{name} is needed for {purpose}, and it is not installed.", **facts)
            return State(False, True, absent)
        broken = tr(
            "{name} is needed for {purpose}, and it failed to load ({error}).",
            error=f"{type(error).__name__}: {error}",
            **facts,
        )
        return _faulty(library, broken)
    if _release(version) < _release(library.least):
        old = tr(
            "{name} is needed for {purpose} in version {least} or later, and this is {version}.",
            version=version,
            **facts,
        )
        return _faulty(library, old)
    return State(True, False, tr("{name} {version} is present.", version=version, **facts))


def _faulty(library: Library, sentence: str) -> State:
    """QGIS itself may rest on its copy of an essential library, so that is never overridden."""
    if library in OPTIONAL:
        return State(False, True, sentence)
    remedy = tr("Update it with the installer or package manager that QGIS came from.")
    return State(False, False, f"{sentence} {remedy}")


def require(*libraries: Library) -> ModuleType:
    """The first of `libraries`. Unless all can be used, an error says what to do about each."""
    faults = [state for state in map(state_of, libraries) if not state.usable]
    if not faults:
        return importlib.import_module(libraries[0].module)
    sentences = [state.sentence for state in faults]
    if any(state.installable for state in faults):
        sentences.append(
            tr(
                "To install or reinstall, choose Plugins > CCA Incidence > Libraries, or run "
                "cca:environment."
            )
        )
    raise MissingLibrary(" ".join(sentences))
