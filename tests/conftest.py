import os
import shutil

import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProject

from tests.support.frames import run, squares, to_layer
from tools import headless

headless.start()


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    folder = headless.reference_data()
    if not folder.is_dir():
        skip_outside_ci("The reference data are absent; set CCA_REFERENCE_DATA.")
    return folder


@pytest.fixture(scope="session")
def needs():
    """Skips a test whose program is not installed."""
    return lambda program: shutil.which(program) or skip_outside_ci(f"{program} is not installed.")


@pytest.fixture
def project():
    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ตัวอย่าง sample")
    run("sampledata", FOLDER=str(folder))
    return folder


@pytest.fixture(scope="session")
def small_study():
    """120 districts in three regions, whose rate depends on `a` and not on `b`."""
    random = np.random.default_rng(5)
    a, expected = random.normal(size=120), random.uniform(4, 40, 120)
    cases = random.poisson(expected * np.exp(0.5 * a))
    return pd.DataFrame(
        {
            "name": [f"ตำบล {n}" for n in range(120)],
            "region": np.repeat(["north", "middle", "south"], 40),
            "a": a,
            "b": random.lognormal(size=120),
            "cases": cases,
            "expected": expected,
            "asr": 10 * cases / expected,
            "asr_se": 10 * np.sqrt(cases) / expected,
        }
    )


@pytest.fixture(scope="session")
def train(small_study):
    """Runs cca:train quickly on the small study, or on a changed copy of it."""

    def go(frame=small_study, log=None, **parameters):
        defaults = {
            "INPUT": to_layer(frame, squares(len(frame))),
            "TARGET": "asr",
            "PREDICTORS": ["a", "b"],
            "REGION": "region",
            "CASES_FIELD": "cases",
            "EXPECTED_FIELD": "expected",
            "RF_TREES": 40,
            "NN_EPOCHS": 30,
        }
        return run("train", log, **defaults | parameters)

    return go


@pytest.fixture(scope="session")
def trained(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    tables = dict.fromkeys(("OBSERVED", "RESIDUALS", "METRICS", "IMPORTANCE"), "memory:")
    files = {"MODEL_FILE": str(folder / "m.ccamodel"), "REPORT": str(folder / "r.html")}
    return train(SE_FIELD="asr_se", **tables, **files)
