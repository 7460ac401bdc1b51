"""Write the test file of the present model format, and what it predicts, from synthetic data.

Run `python -m tests.data.make_format` until that format is released, and never afterwards.
"""

import tempfile
from pathlib import Path

import pandas as pd

from tests.support.frames import run, to_frame, to_layer
from tools import headless

HERE = Path(__file__).parent
PREDICTORS = ["elev_mean", "water_km", "rain_mm", "temp_c", "pop_dens"]


def train(path):
    """Small models, on every fourth district of the sample."""
    with tempfile.TemporaryDirectory() as folder:
        run("sampledata", FOLDER=folder)
        layer = run("study", **headless.sample_parameters(folder), MODELS=[0], rates="memory:")
    rates = to_frame(layer["rates"], geometry=True)[::4]
    run(
        "train",
        INPUT=to_layer(rates.drop(columns="geometry"), rates["geometry"], "EPSG:32647"),
        TARGET="asr",
        PREDICTORS=PREDICTORS,
        REGION="region",
        CASES_FIELD="cases",
        EXPECTED_FIELD="expected",
        SE_FIELD="asr_se",
        RF_TREES=10,
        NN_EPOCHS=15,
        XGB_ROUNDS=15,
        TUNE=2,
        MODEL_FILE=str(path),
    )


def main():
    headless.start()
    from cca_incidence.cca_qgis_plugin.core.storage.upgrade import VERSION

    path = HERE / f"format-{VERSION}.ccamodel"
    train(path)
    table = pd.read_csv(HERE / "format-1.csv").filter(regex="^(?!pred)")
    layer = to_layer(table.drop(columns="geometry"), table["geometry"], "EPSG:32647")
    for number in range(5):
        rows = to_frame(run("predict", INPUT=layer, MODEL_FILE=str(path), MODEL=number)["OUTPUT"])
        table[[f"pred_{number}", f"pred_hi_{number}"]] = rows[["pred", "pred_hi"]]
    table.to_csv(path.with_suffix(".csv"), index=False, float_format="%.10g")


if __name__ == "__main__":
    main()
