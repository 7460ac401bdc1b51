"""Time the report, or opening the dialog and drawing all its pages, after a quick training."""

import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

from tools import headless

from .timing import repeat


def main(part, rates):
    application, _ = headless.start()
    from qgis.core import QgsProject, QgsVectorLayer

    from cca_incidence.cca_qgis_plugin.gui.dialog import EvaluationDialog
    from cca_incidence.cca_qgis_plugin.report import page
    from tests.support.frames import run

    from .races import TRAINING

    quick = {"REGION": "zone", "RF_TREES": 10, "NN_EPOCHS": 3, "XGB_ROUNDS": 10}
    with tempfile.TemporaryDirectory() as folder:
        with mock.patch.object(page, "write_report", wraps=page.write_report) as spy:
            run("train", INPUT=rates, **TRAINING, **quick, REPORT=str(Path(folder, "r.html")))
        QgsProject.instance().addMapLayer(QgsVectorLayer(rates))

        def dialog():
            window = EvaluationDialog()
            window.show_evaluation(spy.call_args.kwargs["modelled"].evaluation)
            window.show()
            for tab in range(window.tabs.count()):
                window.tabs.setCurrentIndex(tab)
                application.processEvents()
                window.grab()
            window.close()

        def report():
            page.write_report(Path(folder, "r.html"), spy.call_args.args[1], **spy.call_args.kwargs)

        repeat(dialog if part == "dialog" else report)


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)
