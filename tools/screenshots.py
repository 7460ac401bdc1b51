"""Retake the pictures of the docs, by following the tutorial in the real desktop."""

import os
import tempfile
from pathlib import Path

from tests.support import desktop
from tests.support.profiles import Profile

from .headless import ROOT

IMAGES = Path(os.environ.get("CCA_IMAGES", ROOT / "docs/images"))


def tutorial():
    from qgis.PyQt.QtWidgets import QDockWidget
    from qgis.utils import iface

    def save(widget, name):
        assert widget.grab().save(str(IMAGES / f"{name}.png"))

    iface.mainWindow().setGeometry(0, 0, 1366, 768)
    yield from desktop.open_sample(Path.cwd() / "sample")
    yield 2000
    save(iface.mainWindow(), "sample")
    yield from desktop.fill_study()
    yield 700
    save(desktop.form(), "study")
    desktop.form().setParameters({"FOLDER": str(Path.cwd() / "results")})
    yield from desktop.press_run()
    dialog, smoothed = desktop.plugin().desktop.dialog, desktop.layer_named("Smoothed rates")
    yield 700
    save(dialog, "verdict")
    dialog.tabs.setCurrentIndex(dialog.tabs.count() - 1)
    smoothed.selectByExpression("name = 'Synthetic North 40'")
    yield 1000
    save(dialog, "trend")
    dialog.close()
    smoothed.removeSelection()
    for dock in iface.mainWindow().findChildren(QDockWidget):
        dock.setVisible(dock.objectName() == "Layers")
    yield 1500
    save(iface.mainWindow(), "map")
    yield from desktop.choose(desktop.DESIGNER)
    designer = desktop.window("ModelerDialog")
    designer.setGeometry(0, 0, 1366, 768)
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
