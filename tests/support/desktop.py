"""Drive the real QGIS desktop from a script that it runs with `qgis --code`.

A scenario is a generator. It yields a condition to wait for, or a number of milliseconds.
"""

import faulthandler
import gc
import os
import runpy
import sys
import time
import traceback

from tools.headless import ROOT

STUDY, EVALUATE, SAMPLE, DESIGNER, LIBRARIES = range(5)  # the menu


def launch(profile, scenario, *wrapper):
    """Run `module:function` in a desktop with the plugin on, and return what it printed."""
    module, function = scenario.split(":")
    script = profile.folder / "scenario.py"
    script.write_text(
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
        f"import tests.support.desktop, {module}\ntests.support.desktop.play({module}.{function})\n"
    )
    profile.environment["QT_QPA_PLATFORM"] = "xcb"
    settings = ROOT / "tools/offline.ini"
    options = [
        "--nologo",
        "--noversioncheck",
        "--globalsettingsfile",
        settings,
        "--profiles-path",
        profile.folder,
    ]
    return profile.call(*wrapper, "qgis", *options, "--code", script)


def play(scenario):
    from qgis.PyQt.QtCore import QTimer

    def steps():
        yield 500
        runpy.run_path(str(ROOT / "tools/enable_plugin.py"))
        yield from scenario()

    def advance(ready=lambda: True, since=0.0):
        if not ready():
            if time.monotonic() - since > 120:
                faulthandler.dump_traceback(1)
                leave(f"timed out at {ready}", 1)
            QTimer.singleShot(50, lambda: advance(ready, since))
            return
        try:
            wait = next(running)
        except StopIteration:
            leave("scenario passed", 0)
        if callable(wait):
            advance(wait, time.monotonic())
        else:
            QTimer.singleShot(wait, advance)

    def leave(message, status):
        os.write(1, f"{message}\n".encode())
        os._exit(status)

    # Any Python error ends the run, where QGIS would wait at a message box.
    sys.excepthook = lambda *error: leave("".join(traceback.format_exception(*error)), 1)
    running = steps()
    advance()


def plugin():
    import qgis.utils

    return qgis.utils.plugins["cca_incidence"]


def layer_named(start):
    from qgis.core import QgsProject

    return next(
        layer
        for layer in QgsProject.instance().mapLayers().values()
        if layer.name().startswith(start)
    )


def menu_entries():
    from qgis.utils import iface

    (menu,) = [a.menu() for a in iface.pluginMenu().actions() if "CCA" in a.text()]
    return menu.actions()


def window(kind):
    """The open window of that class. Holding it would hide a dialog that nothing else holds."""
    from qgis.PyQt.QtWidgets import QApplication

    shown = [w for w in QApplication.topLevelWidgets() if w.isVisible()]
    return next((w for w in shown if type(w).__name__ == kind), None)


def choose(entry):
    """Press a menu entry, by its place from the top, and collect what it let go of."""
    menu_entries()[entry].trigger()
    yield 200
    gc.collect()
    yield 200


def form():
    return window("AlgorithmDialog") or window("StudyDialog")


def press_run():
    gc.collect()
    form().runButton().click()
    yield lambda: form().runButton().isEnabled()
    assert form().results(), form().createProcessingParameters()
    form().close()
    yield 300


def open_sample(folder):
    from qgis.core import (
        QgsApplication,
        QgsCoordinateReferenceSystem,
        QgsCoordinateTransform,
        QgsProject,
    )
    from qgis.utils import iface

    yield from choose(SAMPLE)
    form().setParameters({"FOLDER": str(folder)})
    yield from press_run()
    assert iface.addProject(str(folder / "synthetic_study.qgz"))
    # A CRS that was first made on a worker thread stops transforming once that thread has ended.
    QgsApplication.taskManager().threadPool().waitForDone()
    yield 300
    crs = layer_named("districts").crs(), QgsCoordinateReferenceSystem("EPSG:3395")
    assert QgsCoordinateTransform(*crs, QgsProject.instance()).isValid()


def fill_study(**more):
    """The menu's dialog, in which the sample's layers choose themselves."""
    yield from choose(STUDY)
    form().setParameters(more)


def point_in(view, row):
    """Where a district's dot is, on the canvas of its plot."""
    from qgis.PyQt.QtCore import QPointF

    return view.getViewWidget().mapFromScene(view.mapViewToScene(QPointF(*view.points[row])))
