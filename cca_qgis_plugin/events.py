"""How an algorithm on a worker thread tells the desktop that it has something to show."""

from __future__ import annotations

from qgis.PyQt.QtCore import QObject, pyqtSignal


class _Events(QObject):
    evaluated = pyqtSignal(object)  # an Evaluation


events = _Events()
