"""CCA Incidence: from cancer registry records to validated maps, as QGIS Processing algorithms."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from .cca_qgis_plugin.plugin import Plugin


def classFactory(iface: QgisInterface | None) -> Plugin:
    """QGIS's entry point. A script calls `classFactory(None).initProcessing()`."""
    from qgis.core import QgsApplication

    from .cca_qgis_plugin.core.i18n import set_language

    set_language(QgsApplication.locale())  # before the modules whose constants are translated

    from .cca_qgis_plugin.plugin import Plugin
    from .processing_algorithms.provider import Provider

    return Plugin(iface, Provider)
