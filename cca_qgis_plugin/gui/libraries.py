"""Show which optional libraries are present, and offer to install the rest."""

from __future__ import annotations

from qgis.gui import QgisInterface
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QMessageBox

from .. import installer
from ..core.i18n import tr
from ..core.libraries import OPTIONAL


def offer_libraries(iface: QgisInterface) -> None:
    import processing

    missing = installer.missing()
    lines = [
        tr(
            "{name}, for {purpose}: {state}",
            name=library.name,
            purpose=library.purpose,
            state=tr("missing") if library in missing else tr("present"),
        )
        for library in OPTIONAL
    ]
    box = QMessageBox(
        QMessageBox.Icon.Information, tr("Libraries"), "\n".join(lines), parent=iface.mainWindow()
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    if missing:
        box.setInformativeText(
            tr(
                "Install the missing ones into your QGIS profile? That downloads up to {size} MB, "
                "needs no administrator rights, and leaves QGIS's own packages as they are.",
                size=installer.megabytes(missing),
            )
        )
        box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.No)
    if box.exec() == QMessageBox.StandardButton.Yes:
        dialog = processing.createAlgorithmDialog("cca:environment", {"INSTALL": True})
        dialog.show()
        dialog.runButton().click()
    box.deleteLater()
