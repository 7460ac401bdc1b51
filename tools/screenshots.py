"""Retake the pictures of the docs, by following the tutorial in the real desktop."""

import os
import tempfile
from pathlib import Path

from tests.support import desktop
from tests.support.profiles import Profile

from .headless import ROOT

IMAGES = Path(os.environ.get("CCA_IMAGES", ROOT / "docs/images"))


def tutorial():
    from qgis.core import QgsProject
    from qgis.PyQt.QtWidgets import QDockWidget
    from qgis.utils import iface

    def save(widget, name):
        assert widget.grab().save(str(IMAGES / f"{name}.png"))

    iface.mainWindow().setGeometry(0, 0, 1366, 768)
    yield from desktop.open_sample(Path.cwd() / "sample")
    yield 2000
    save(iface.mainWindow(), "sample")
    yield from desktop.fill_study()
    desktop.form().resize(980, 740)
    yield 700
    save(desktop.form(), "study")
    yield from desktop.press_run()
    dialog = desktop.plugin().desktop.dialog
    names = ("verdict", "scatter", "residuals", "comparison", "importance", "effects", "learning")
    for tab, name in enumerate(names):
        dialog.tabs.setCurrentIndex(tab)
        if name == "scatter":
            dialog.link.select(dialog.evaluation.observed > 27)
        yield 700
        if tab < 2 or "CCA_IMAGES" in os.environ:
            save(dialog, name)
    dialog.close()
    desktop.layer_named("Predicted").removeSelection()
    for dock in iface.mainWindow().findChildren(QDockWidget):
        dock.setVisible(dock.objectName() == "Layers")
    iface.layerTreeView().collapseAllNodes()
    QgsProject.instance().layerTreeRoot().findGroups()[0].setExpanded(True)
    QgsProject.instance().layerTreeRoot().findLayer(desktop.layer_named("Predicted")).setExpanded(
        True
    )
    yield 1500
    save(iface.mainWindow(), "map")
    yield from desktop.choose(desktop.DESIGNER)
    designer = desktop.window("ModelerDialog")
    designer.setGeometry(0, 0, 1900, 1000)
    yield 1000
    designer.findChild(type(iface.actionZoomIn()), "mActionZoomToItems").trigger()
    yield 1000
    save(designer, "designer")


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        profile = Profile(folder)
        (profile.plugins / "cca_incidence").symlink_to(ROOT)
        print(desktop.launch(profile, "tools.screenshots:tutorial")[-300:])
