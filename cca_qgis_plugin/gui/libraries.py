"""Show the state of each library, and offer to install those that cannot be used."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QMessageBox, QWidget
from qgis.utils import OverrideCursor

from .. import installer
from ..core.i18n import tr
from ..core.libraries import LIBRARIES, state_of


def agrees_to_install(parent: QWidget) -> bool:
    with OverrideCursor(Qt.CursorShape.WaitCursor):
        states = {library: state_of(library) for library in LIBRARIES}
    lines = "\n".join(state.sentence for state in states.values())
    box = QMessageBox(QMessageBox.Icon.Information, tr("Libraries"), lines, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    if wanted := [library for library, state in states.items() if state.installable]:
        box.setInformativeText(
            tr(
                "Install {names} into your QGIS profile? That downloads up to {size} MB, needs no "
                "administrator rights, and leaves QGIS's own packages as they are.",
                names=", ".join(library.name for library in wanted),
                size=installer.megabytes(wanted),
            )
        )
        box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.No)
    answer = box.exec()
    box.deleteLater()
    return answer == QMessageBox.StandardButton.Yes
