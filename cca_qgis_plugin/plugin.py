"""The plugin's lifecycle: the provider, the menu, and the dialog after a training run."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from qgis.core import QgsApplication, QgsProcessingProvider

from . import installer

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from .gui.desktop import Desktop


class Plugin:
    def __init__(
        self, iface: QgisInterface | None, make_provider: Callable[[], QgsProcessingProvider]
    ) -> None:
        self._iface, self._make_provider = iface, make_provider
        self._provider: QgsProcessingProvider | None = None
        self.desktop: Desktop | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            installer.activate()
            self._provider = self._make_provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        from .gui.desktop import Desktop

        self.initProcessing()
        self.desktop = Desktop(self._iface)

    def unload(self) -> None:
        if self.desktop:
            self.desktop.remove()
            _forget_modules()
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider("cca")
        installer.deactivate()
        self._provider = self.desktop = None


def _forget_modules() -> None:
    """QGIS forgets only modules that an import statement named, and learners load by name."""
    root = __name__.partition(".")[0]
    for name in [name for name in sys.modules if name.startswith(f"{root}.")]:
        del sys.modules[name]
