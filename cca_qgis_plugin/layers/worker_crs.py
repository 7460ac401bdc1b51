"""A guard against QGIS's caches of CRSs. Light enough to import at start-up."""

from qgis.core import QgsApplication, QgsCoordinateReferenceSystem, QgsCoordinateTransform
from qgis.PyQt.QtCore import QThread


def forget_crs_of_worker() -> None:
    """Call it when a worker thread has finished opening layers.

    QGIS keeps each CRS that it makes, and hands it to later layers. One that a worker made stops
    transforming when that thread ends, some 30 seconds on, and so do transforms kept with it.
    """
    if QThread.currentThread() is not QgsApplication.instance().thread():
        QgsCoordinateTransform.invalidateCache()
        QgsCoordinateReferenceSystem.invalidateCache()
