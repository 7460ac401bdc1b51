"""Hand the user a copy of the study as a model."""

from __future__ import annotations

import html
import itertools
from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingModelAlgorithm
from qgis.gui import QgsMessageBar

from ..core.i18n import tr


def open_in_designer(model: QgsProcessingModelAlgorithm, messages: QgsMessageBar) -> None:
    """Where QGIS gives Python no designer, the copy goes among the toolbox's models."""
    try:
        from processing.modeler.ModelerDialog import ModelerDialog
    except ImportError:
        messages.pushInfo("CCA Incidence", html.escape(_add_to_toolbox(model)))
    else:
        ModelerDialog.create(model).show()


def _add_to_toolbox(model: QgsProcessingModelAlgorithm) -> str:
    folder = Path(QgsApplication.qgisSettingsDirPath(), "processing", "models")
    folder.mkdir(parents=True, exist_ok=True)
    names = (f"cca_study_{number}" for number in itertools.count(1))
    path = next(path for name in names if not (path := folder / f"{name}.model3").exists())
    model.setName(path.stem)
    if not model.toFile(str(path)):
        return tr("'{path}' could not be written. Choose another place.", path=path)
    if provider := QgsApplication.processingRegistry().providerById("model"):
        provider.refreshAlgorithms()
    return tr(
        "The study is saved as '{path}'. Right-click it under Models in the Processing Toolbox, "
        "and choose Edit Model.",
        path=path,
    )
