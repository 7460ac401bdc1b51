"""The menu and toolbar, and opening the evaluation dialog at the right moment."""

from __future__ import annotations

import html
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from qgis.core import QgsApplication
from qgis.gui import QgisInterface, QgsGui
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, Qt, QTimer, pyqtSlot
from qgis.PyQt.QtWidgets import QAction, QDialog

from .. import resources
from ..core.i18n import tr
from ..core.libraries import ESSENTIAL, PYQTGRAPH, MissingLibrary, require
from ..events import events
from .designer import open_in_designer
from .libraries import agrees_to_install
from .modeler_fields import offer_fields

if TYPE_CHECKING:
    from ..core.evaluation.results import Evaluation
    from .dialog import EvaluationDialog

MENU = "CCA Incidence"


class Desktop(QObject):
    def __init__(self, iface: QgisInterface) -> None:
        super().__init__()
        self._iface = iface
        self.dialog: EvaluationDialog | None = None
        self._latest: Evaluation | None = None
        self._before: dict[int, Evaluation | None] = {}  # the latest, when each dialog run began
        self._forms: list[QDialog] = []
        self._actions = [
            self._action("study", tr("Run the whole study…"), lambda: self._open("study")),
            self._action("plugin", tr("Explore results…"), self.show_dialog),
            self._action(
                "sampledata", tr("Make synthetic sample data…"), lambda: self._open("sampledata")
            ),
            self._action(
                "designer", tr("Open the study in the model designer"), self._open_designer
            ),
            self._action("environment", tr("Libraries…"), self._offer_libraries),
        ]
        iface.addToolBarIcon(self._actions[1])
        # Only a run from an algorithm's own dialog enters the history: no batch or script does.
        history = QgsGui.historyProviderRegistry()
        self._connections = [
            (events.evaluated, self._remember),
            (history.entryAdded, self._run_began),
            (history.entryUpdated, self._run_ended),
            (QgsApplication.instance().focusChanged, offer_fields),
        ]
        for signal, slot in self._connections:
            signal.connect(slot)  # queued when it comes from a worker thread

    def _action(self, icon: str, text: str, slot: Callable[[], object]) -> QAction:
        action = QAction(resources.icon(icon), text, self)
        action.triggered.connect(lambda: slot())
        self._iface.addPluginToMenu(MENU, action)
        return action

    def remove(self) -> None:
        for signal, slot in self._connections:
            signal.disconnect(slot)
        for action in self._actions:
            self._iface.removePluginMenu(MENU, action)
            self._iface.removeToolBarIcon(action)
        if self.dialog:
            self.dialog.close()
        self.deleteLater()

    @pyqtSlot(object)
    def _remember(self, evaluation: Evaluation) -> None:
        self._latest = evaluation

    # The signatures leave out the signals' last argument, an enum that PyQt cannot convert.
    @pyqtSlot("qlonglong")
    def _run_began(self, entry_id: int) -> None:
        self._before[entry_id] = self._latest

    @pyqtSlot("qlonglong", "QVariantMap")
    def _run_ended(self, entry_id: int, entry: dict[str, Any]) -> None:
        if self._before.pop(entry_id, self._latest) is not self._latest and entry.get("results"):
            QTimer.singleShot(0, self.show_dialog)  # once Processing has loaded the layers

    def show_dialog(self) -> None:
        try:
            require(PYQTGRAPH, *ESSENTIAL)
        except MissingLibrary as error:
            self._iface.messageBar().pushWarning(MENU, html.escape(str(error)))
            return
        from .dialog import EvaluationDialog

        if self.dialog is None:
            self.dialog = EvaluationDialog(self._iface.mainWindow())
            self.dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.dialog.finished.connect(self._forget_dialog)
        if self._latest is not None:
            self.dialog.show_evaluation(self._latest)
        self.dialog.show()
        self.dialog.raise_()

    def _forget_dialog(self) -> None:
        self.dialog = None

    def _open_designer(self) -> None:
        study = QgsApplication.processingRegistry().algorithmById("cca:study")
        open_in_designer(study.as_model(), self._iface.messageBar())

    def _offer_libraries(self) -> None:
        if agrees_to_install(self._iface.mainWindow()):
            self._open("environment", INSTALL=True).runButton().click()

    def _open(self, algorithm: str, **parameters: object) -> QDialog:
        """A dialog loses its Python half, and with it Run, once nothing refers to it."""
        import processing

        form = processing.createAlgorithmDialog(f"cca:{algorithm}", parameters)
        self._forms = [*(other for other in self._forms if not sip.isdeleted(other)), form]
        form.show()
        return form
