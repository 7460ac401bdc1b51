"""Check the ZIP on the oldest QGIS, where no optional library is installed."""

import importlib.util
import shutil
import tempfile

from tests.support.profiles import Profile

from .headless import ROOT
from .package import write_zip


def main():
    for module in ("sklearn", "xgboost", "torch", "pyqtgraph"):
        assert importlib.util.find_spec(module) is None, f"{module} is installed"
    with tempfile.TemporaryDirectory() as folder:
        profile = Profile(folder)
        shutil.unpack_archive(write_zip(folder), profile.plugins)
        profile.enable()
        log = profile.run_sample_study()
        report = (profile.folder / "report.html").read_text("utf-8")
        assert "Linear regression" in report
        for name in ("scikit-learn", "torch", "xgboost"):
            assert f"{name} is needed" in log
            assert f"{name} is needed" in report
        for model in range(5):  # a file trained where every library was present
            profile.run(
                "predict",
                INPUT=profile.folder / "predictions.gpkg",
                MODEL_FILE=ROOT / "tests/data/format-1.ccamodel",
                MODEL=model,
                OUTPUT=profile.folder / "applied.gpkg",
            )
        print(
            profile.call("qgis_process", "--version").split("QGIS ")[1].splitlines()[0], "passed."
        )


if __name__ == "__main__":
    main()
