"""Run by `qgis --code`: turn the plugin on in the private profile."""

import qgis.utils
from qgis.core import QgsSettings

QgsSettings().setValue("PythonPlugins/cca_incidence", True)
if "cca_incidence" not in qgis.utils.active_plugins:
    qgis.utils.loadPlugin("cca_incidence")
    qgis.utils.startPlugin("cca_incidence")
