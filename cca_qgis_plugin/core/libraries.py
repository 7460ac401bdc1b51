"""The optional libraries. Each is imported only by the feature that needs it."""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import NamedTuple

from .errors import InputError
from .i18n import tr


class Library(NamedTuple):
    name: str
    module: str
    purpose: str


SCIKIT_LEARN = Library("scikit-learn", "sklearn", tr("the random forest"))
XGBOOST = Library("xgboost", "xgboost", tr("the XGBoost model"))
TORCH = Library("torch", "torch", tr("the neural network"))
PYQTGRAPH = Library("pyqtgraph", "pyqtgraph", tr("the evaluation dialog"))
OPTIONAL = (SCIKIT_LEARN, XGBOOST, TORCH, PYQTGRAPH)


class MissingLibrary(InputError):
    """An optional library is absent or broken."""


def require(library: Library) -> ModuleType:
    try:
        return importlib.import_module(library.module)
    except Exception as error:  # a broken build can raise anything, such as OSError for a DLL
        absent = isinstance(error, ModuleNotFoundError) and error.name == library.module
        raise MissingLibrary(
            tr(
                "{name} is needed for {purpose}, and {state}. Add it with Plugins > CCA "
                "Incidence > Libraries, or run cca:environment with INSTALL.",
                name=library.name,
                purpose=library.purpose,
                state=tr("it is not installed")
                if absent
                else tr("it failed to load ({kind})", kind=type(error).__name__),
            )
        ) from error
