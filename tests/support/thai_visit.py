"""What test_thai.py has the real QGIS desktop do, with its locale set to Thai."""

import re
from pathlib import Path

from qgis.core import QgsProject
from qgis.PyQt.QtWidgets import QPushButton

from tests.support import desktop, scenarios
from tools.headless import ROOT


def all_thai(texts):
    return bool(texts) and all(re.search("[ก-๛]", text) for text in texts)


def visit():
    tutorial = (ROOT / "docs/tutorial-th.md").read_text("utf-8")
    menu = [entry.text().rstrip("…") for entry in desktop.menu_entries()]
    assert all_thai(menu), menu
    assert all(f"{entry}**" in tutorial for entry in menu), menu

    yield from desktop.open_sample(Path.cwd() / "sample")
    yield from scenarios.the_study_fits_one_screen()
    yield from scenarios.run_study(FOLDER=str(Path.cwd() / "results"), MODELS=[0])

    nodes = QgsProject.instance().layerTreeRoot().findLayers()
    results = [node for node in nodes if "study.gpkg" in node.layer().source()]
    assert all_thai([node.name() for node in results])
    (shown,) = [node.layer() for node in results if node.isVisible()]
    assert shown.name() == "อัตราปรับเรียบ"
    heading = shown.renderer().legendSymbolItems()[0].label()
    assert heading == "ASR ปรับเรียบ (ต่อแสนคน) – ทั้งสองเพศ, 2012–2021", heading

    dialog = desktop.plugin().desktop.dialog
    assert dialog.frameGeometry().height() <= 768
    assert dialog.link.matched == 554
    assert all_thai([button.text() for button in dialog.findChildren(QPushButton)])
    for tab in range(dialog.tabs.count()):
        assert all_thai([dialog.tabs.tabText(tab)])
        dialog.tabs.setCurrentIndex(tab)  # an error in drawing it ends the run
        yield 50
