"""A project that opens the layers of a study's GeoPackage."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from qgis.core import QgsProject, QgsReferencedRectangle, QgsVectorLayer


def write_project(
    path: Path, database: Path, titles: Mapping[str, str], shown: str, group: str
) -> None:
    """`titles` are by table, from the bottom up. All but the one `shown` go into `group`."""
    project = QgsProject()
    root = project.layerTreeRoot()
    others = root.addGroup(group)
    others.setExpanded(False)
    for table, title in titles.items():
        layer = QgsVectorLayer(f"{database}|layername={table}", title)
        if not layer.isValid():
            continue
        layer.loadDefaultStyle()  # again, since opening a layer resets its temporal settings
        project.addMapLayer(layer, addToLegend=False)
        node = root.addLayer(layer) if table == shown else others.insertLayer(0, layer)
        node.setItemVisibilityChecked(table == shown)
        node.setExpanded(table == shown)
        if table == shown:
            project.setCrs(layer.crs())
            extent = QgsReferencedRectangle(layer.extent(), layer.crs())
            project.viewSettings().setDefaultViewExtent(extent)
    written, error = project.write(str(path)), project.error()
    project.clear()  # closes the files before they move
    if not written:
        raise OSError(error)
