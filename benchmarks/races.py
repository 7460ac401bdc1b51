"""Each step beside its peers. A race yields (label, ours, peer's name, theirs, ratio wanted)."""

import os
import sys

import numpy as np
import pandas as pd
import processing
import shapely

from tests.support.frames import to_frame
from tools.headless import ROOT, reference_data, thai_parameters

from . import scan_races, trend_races
from .simulations import COUNTS, PREDICTORS
from .timing import in_qgis, measure

TRAINING = {"TARGET": "asr", "PREDICTORS": PREDICTORS, **COUNTS}


class Races:
    def __init__(self, inputs, peers):
        self.inputs, self._peers = inputs, peers
        self.ours, self._theirs = str(inputs.folder / "ours.gpkg"), inputs.folder / "theirs.csv"

    def _peer(self, *command, runs=3):
        """In the peers' environment, with none of the variables that point into QGIS's."""
        kept = {k: v for k, v in os.environ.items() if sys.prefix not in v}
        paths = {
            "PATH": f"{self._peers}/bin:/usr/bin:/bin",
            "PROJ_DATA": f"{self._peers}/share/proj",
            "GDAL_DATA": f"{self._peers}/share/gdal",
        }
        return measure(command, runs, kept | paths)

    def _python(self, step, *inputs):
        return self._peer("python", "-m", "benchmarks.peers.geometry", step, self._theirs, *inputs)

    def _r(self, step, *inputs, runs=2):
        return self._peer(
            "Rscript", ROOT / "benchmarks/peers/study.R", step, self._theirs, *inputs, runs=runs
        )

    def _step(self, algorithm, parameters):
        return in_qgis(f"cca:{algorithm}", parameters | {"OUTPUT": self.ours})

    def _agree(self, field, column, rtol, atol):
        np.testing.assert_allclose(
            to_frame(self.ours)[field], pd.read_csv(self._theirs)[column], rtol, atol
        )

    def _agree_on_r2(self, key):
        """Folds and random draws differ between the two, so only loosely."""
        rows = to_frame(self.ours).dropna(subset="observed").dropna(subset=f"pred_{key}")
        ours = 1 - ((rows["observed"] - rows[f"pred_{key}"]) ** 2).mean() / rows["observed"].var(
            ddof=0
        )
        np.testing.assert_allclose(ours, pd.read_csv(self._theirs)["r2"], atol=0.05)

    def elevation(self):
        districts, dem = self.inputs.blobs(1000), self.inputs.dem()
        ours = self._step("elevation", {"INPUT": districts, "RASTER": dem})
        yield "Elevation", ours, "exactextract", self._python("elevation", districts, dem), 3
        for field, column in (("mean", "mean"), ("sd", "stdev"), ("min", "min"), ("max", "max")):
            self._agree(f"elev_{field}", column, 0, 1e-4)
        stock = {
            "INPUT": districts,
            "INPUT_RASTER": dem,
            "STATISTICS": [2, 4, 5, 6],
            "OUTPUT": self.ours,
        }
        yield (
            "Elevation",
            ours,
            "QGIS zonal statistics",
            in_qgis("native:zonalstatisticsfb", stock, 1),
            2,
        )

    def water(self):
        districts, lines = self.inputs.blobs(780, vertices=100), self.inputs.rivers(10_000)
        ours = self._step("waterdistance", {"INPUT": districts, "WATER": [lines]})
        yield "Water", ours, "GEOS", self._python("water", districts, lines), 4
        self._agree("water_km", "mean", 0.03, 0.04)  # each of the two samples its own points
        points = str(self.inputs.folder / "points.gpkg")
        processing.run(
            "native:randompointsinpolygons",
            {"INPUT": districts, "POINTS_NUMBER": 256, "OUTPUT": points},
        )
        stock = {"INPUT": points, "INPUT_2": lines, "OUTPUT": self.ours}
        yield "Water", ours, "QGIS join by nearest", in_qgis("native:joinbynearest", stock, 1), 2

    def _flat(self, path, name):
        output = str(self.inputs.folder / f"flat_{name}.gpkg")
        moved = {"INPUT": path, "TARGET_CRS": "EPSG:32647", "OUTPUT": output}
        return processing.run("native:reprojectlayer", moved)["OUTPUT"]

    def climate(self):
        thai, table = thai_parameters(), pd.read_csv(thai_parameters()["STATIONS"])
        points = shapely.points(table[["lon", "lat"]])
        stations = self.inputs.layer("normals", lambda: (table, points), "EPSG:4326", "Point")
        stations = self._flat(stations, "stations")
        for label, path in (("554", thai["INPUT"]), ("7,425", self.inputs.tambons()["INPUT"])):
            districts = self._flat(path, label)
            ours = self._step("stationclimate", thai | {"INPUT": districts})
            theirs = self._python("climate", districts, stations)
            yield f"Climate, {label} districts", ours, "gdal_grid, exactextract", theirs, 2
            self._agree("rain_mm", "prcp_annual_mm", 0.005 if label == "554" else 0.02, 0)

    def rates(self):
        for label, parameters in (("554", thai_parameters()), ("7,425", self.inputs.registry())):
            ours = self._step("asr", parameters)
            theirs = self._r(
                "rates", *(parameters[name] for name in ("INPUT", "CASES", "POPULATION")), runs=3
            )
            yield f"Rates, {label} districts", ours, "R: data.table, epitools", theirs, 2
            self._agree("asr", "asr", 0, 1e-6)
            self._agree("asr_f_hi", "uci_female", 0, 1e-6)

    def series(self):
        """Both sides write the districts as a GeoPackage, and the series as a CSV."""
        parameters, series = self.inputs.registry(), self.inputs.folder / "series.csv"
        ours = self._step("asr", parameters | {"SERIES": str(series)})
        files = (parameters[name] for name in ("INPUT", "CASES", "POPULATION"))
        theirs = self._r("series", *files, runs=3)
        yield "Rates and yearly series, 7,425 districts", ours, "R: data.table", theirs, 2
        found, wanted = pd.read_csv(series), pd.read_csv(self._theirs)
        np.testing.assert_allclose(found[["asr", "asr_hi"]], wanted[["asr", "hi"]], 1e-6, 1e-6)

    def trends(self):
        return trend_races.trends(self)

    def scan(self):
        return scan_races.scan(self)

    def _train(self, model):
        """Our timing, and the same districts as a CSV for a peer."""
        layer, path = (
            self.inputs.prepared("thai", thai_parameters()),
            self.inputs.folder / "thai.csv",
        )
        table = to_frame(layer, geometry=True).dropna(subset=PREDICTORS)
        table[["x", "y"]] = shapely.get_coordinates(
            shapely.centroid(table.pop("geometry").to_numpy())
        )
        table.to_csv(path)
        outputs = {"PREDICTIONS": self.ours, "METRICS": "memory:", "IMPORTANCE": "memory:"}
        return in_qgis(
            "cca:train",
            {"INPUT": layer, "REGION": "ADM1_EN", "MODELS": [model], **TRAINING, **outputs},
        ), path

    def forest(self):
        ours, table = self._train(1)
        for peer, wanted in (("randomForest", 2), ("ranger", None)):
            yield "Forest, all schemes", ours, f"R: {peer}", self._r("model", peer, table), wanted
            self._agree_on_r2("rf")

    def network(self):
        ours, table = self._train(2)
        theirs = measure([sys.executable, "-m", "benchmarks.peers.network", self._theirs, table], 2)
        yield "Network, all schemes", ours, "plain torch loop", theirs, 5
        self._agree_on_r2("nn")

    def counts(self):
        ours, table = self._train(4)
        yield "Count model, all schemes", ours, "R: mgcv bam", self._r("model", "bam", table), 2
        self._agree_on_r2("risk")

    def study(self):
        files = {"report": "r.html", "model_file": "m.ccamodel", "rates": "rates.gpkg"}
        outputs = {name: str(self.inputs.folder / file) for name, file in files.items()}
        ours = in_qgis("cca:study", thai_parameters() | outputs | {"predictions": self.ours})
        yield (
            "Whole study, 554 districts",
            ours,
            "R: sf, terra and four models",
            self._r("study", reference_data() / "thailand"),
            3,
        )
        self._agree_on_r2("rf")
