"""The dialog's page for incidence, on layers with the fields of cca:trends and cca:asr."""

import numpy as np
import pandas as pd
import processing
import pytest
import shapely
from qgis.PyQt.QtTest import QTest
from scipy.stats import chi2

from cca_incidence.cca_qgis_plugin.gui.dialog import EvaluationDialog
from tests.support.frames import squares, to_layer
from tests.support.helpers import close
from tests.support.qt_errors import no_qt_errors  # noqa: F401

PERIODS = np.arange(2012, 2024)

pytestmark = pytest.mark.usefixtures("no_qt_errors")


def districts():
    """The first is named after the other region, which must not pass for its own."""
    names = ["south", *(f"<i>ตำบล {n}" for n in range(1, 20))]
    table = {"name": names, "province": np.repeat(["north", "south"], 10)}
    return to_layer(table, squares(20), name="districts")


def smoothed(rates=True):
    district, period = np.repeat(np.arange(20), len(PERIODS)), np.tile(PERIODS, 20)
    rr = (1 + district / 20) * 1.03 ** (period - 2012)
    reach = 1.2 + 0.1 * np.maximum(period - 2021, 0)
    table = pd.DataFrame({"code": district.astype(str), "period": period})
    table["forecast"] = (period > 2021).astype(int)
    for name, scale in {"rr": 1, "asr_sm": 10}.items() if rates else [("rr", 1)]:
        table[[name, f"{name}_lo", f"{name}_hi"]] = scale * np.c_[rr, rr / reach, rr * reach]
    return to_layer(table[::-1], squares(20)[district][::-1], name="trends")


def regional():
    asr = np.repeat([8.0, 14, 11], 10) + np.tile(np.sin(np.arange(10)), 3)
    table = {"region": np.repeat(["north", "south", None], 10), "period": np.tile(PERIODS[:10], 3)}
    counts = {"cases": np.repeat([40, 70, 110], 10), "expected": 50.0}
    return to_layer(table | counts | {"asr": asr, "asr_lo": asr - 2, "asr_hi": asr + 2})


@pytest.fixture
def page(project):
    dialog = EvaluationDialog()
    dialog.tabs.setCurrentWidget(dialog.trend)
    dialog.show()
    yield dialog.trend
    dialog.close()


def shown(page, layer, number):
    layer.selectByIds([sorted(layer.allFeatureIds())[number]])
    QTest.qWait(10)
    return dict(list(page.figure.table.groupby("area"))) if page.figure.charts else {}


def test_the_page_says_what_is_missing(page, project):
    assert "cca:trends" in page.caption.text()
    trends = project.addMapLayer(smoothed())
    assert "Select a district" in page.caption.text()
    assert list(shown(page, trends, 0)) == ["19"]
    assert "cca:asr" in page.caption.text()
    province = to_layer({"name": ["all"]}, [shapely.union_all(squares(20))], name="provinces")
    assert not shown(page, project.addMapLayer(province), 0)
    assert "'provinces' is not a district of 'trends'" in page.caption.text().replace("&#x27;", "'")
    project.clear()
    assert "cca:trends" in page.caption.text()


def test_a_district_in_any_layer_shows_beside_its_region(page, project, tmp_path):
    parameters = {"INPUT": districts(), "TARGET_CRS": "EPSG:32647", "OUTPUT": "memory:"}
    projected = processing.run("native:reprojectlayer", parameters)["OUTPUT"]
    trends, *_ = project.addMapLayers([smoothed(), regional(), projected])
    series = shown(page, projected, 0)
    close(series["south"]["value"], 10 * 1.03 ** np.arange(12))
    close(series["south"]["high"][:10], 12 * 1.03 ** np.arange(10))
    close(series["Region: north"]["value"], 8 + np.sin(np.arange(10)))
    assert "forecast" in page.caption.text()

    # The layer of trends has no name or region of its own.
    assert set(shown(page, trends, 0)) == {"<i>ตำบล 19", "Region: south"}
    assert "<i>" not in page.caption.text()
    page.window().export(tmp_path / "trend.csv")
    assert len(pd.read_csv(tmp_path / "trend.csv")) == 22


def test_without_rates_or_a_region_it_shows_ratios_beside_the_whole_study(page, project):
    trends, _ = project.addMapLayers([smoothed(rates=False), regional()])
    series = shown(page, trends, -1)
    close(series["0"]["value"], 1.03 ** np.arange(12))
    exact = [110, chi2.ppf(0.025, 220) / 2, chi2.ppf(0.975, 222) / 2]
    close(series["All regions"][["value", "low", "high"]].iloc[0], np.array(exact) / 50)
    assert page.figure.charts[0].y.label == "Relative risk"
