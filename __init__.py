"""CCA Incidence: from cancer registry records to validated maps, as QGIS Processing algorithms."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from .cca_qgis_plugin.plugin import Plugin


def classFactory(iface: QgisInterface | None) -> Plugin:
    """QGIS's entry point. A script calls `classFactory(None).initProcessing()`."""
    from qgis.core import QgsApplication, QgsSettings

    from .cca_qgis_plugin.core.i18n import set_language

    # QGIS's own interface has no Thai, so the locale that the user chose decides.
    settings = QgsSettings()
    overridden = settings.value("locale/overrideFlag", False, bool)
    set_language((overridden and settings.value("locale/globalLocale")) or QgsApplication.locale())

    from .cca_qgis_plugin.plugin import Plugin
    from .processing_algorithms.provider import Provider

    return Plugin(iface, Provider)
