"""Our own times on large and awkward inputs. Each part yields (label, timing)."""

import sys
import tempfile

from tests.support.profiles import Profile
from tools.headless import ROOT, command_line, reference_data, thai_parameters

from .races import TRAINING
from .timing import in_qgis, measure
from .trend_races import synthetic_series, time_ours


class Scale:
    def __init__(self, inputs):
        self.inputs = inputs
        self._outputs = dict.fromkeys(
            ("OUTPUT", "PREDICTIONS", "predictions"), str(inputs.folder / "ours.gpkg")
        )

    def _time(self, algorithm, runs=2, **parameters):
        return in_qgis(f"cca:{algorithm}", parameters | self._outputs, runs)

    def _model_file(self, count):
        return str(self.inputs.folder / f"model_{count}.ccamodel")

    def _rates(self, count):
        return self.inputs.prepared(f"rates_{count}", self.inputs.country(count))

    def _steps(self, count):
        """Every input grows with `count`: districts, cells, lines, cases and population rows."""
        inputs, rates, cells = self.inputs, self._rates(count), round(8000 * (count / 7425) ** 0.5)
        yield (
            "elevation",
            self._time(
                "elevation", INPUT=inputs.blobs(count, cells, 100), RASTER=inputs.dem(cells)
            ),
        )
        water = [inputs.rivers(count * 27, country=True)]
        yield "waterdistance", self._time("waterdistance", INPUT=rates, WATER=water)
        yield "stationclimate", self._time("stationclimate", INPUT=rates, **inputs.stations(120))
        yield "asr", self._time("asr", **inputs.registry(count))
        yield "smoothrates", self._time("smoothrates", INPUT=rates, REGION="zone", **TRAINING)
        yield "hotspots", self._time("hotspots", INPUT=rates, FIELD="asr")
        yield "trends", time_ours(inputs, *synthetic_series(inputs, count))[0]
        yield "scan", self._time("scan", INPUT=rates)
        yield "suppress", self._time("suppress", INPUT=rates)
        files = {"MODEL_FILE": self._model_file(count), "REPORT": str(inputs.folder / "r.html")}
        yield (
            "train",
            self._time(
                "train", 1 if count > 1000 else 2, INPUT=rates, REGION="zone", **TRAINING, **files
            ),
        )
        yield (
            "predict, forest",
            self._time("predict", INPUT=rates, MODEL_FILE=files["MODEL_FILE"], MODEL=1),
        )

    def tenfold(self):
        for (label, small), (_, large) in zip(self._steps(742), self._steps(7425)):
            yield (
                f"{label}: {small.warm:.2f} s for 742 districts, × {large.warm / small.warm:.1f} "
                "for 7,425",
                large,
            )

    def awkward(self):
        inputs, thai = self.inputs, thai_parameters()
        huge, dem = inputs.blobs(1, vertices=200_000), inputs.dem()
        yield (
            "Elevation, one polygon of 200,000 vertices on 64 million cells",
            self._time("elevation", INPUT=huge, RASTER=dem),
        )
        yield (
            "Water, the same polygon",
            self._time("waterdistance", INPUT=huge, WATER=[inputs.rivers(10_000)]),
        )
        yield (
            "Elevation, four far-apart provinces on the country's 90 m DEM",
            self._time("elevation", INPUT=thai["INPUT"], RASTER=inputs.country_dem()),
        )
        yield (
            "Elevation, the whole country on that DEM",
            self._time("elevation", **inputs.tambons(), RASTER=inputs.country_dem()),
        )
        lampang = f"/vsizip/{reference_data()}/thailand/tambon_full_Lampang.zip"
        yield (
            "Elevation, Lampang at full resolution",
            self._time("elevation", INPUT=lampang, RASTER=inputs.country_dem()),
        )
        yield (
            "Water, Lampang at full resolution",
            self._time("waterdistance", INPUT=lampang, WATER=thai["WATER"]),
        )
        yield (
            "Hot spots, Lampang at full resolution",
            self._time("hotspots", INPUT=lampang, FIELD="Shape_Area"),
        )
        far = [inputs.rivers(10_000, shift=500_000)]
        yield (
            "Water, 260 km or more from all of 780 districts",
            self._time("waterdistance", INPUT=inputs.blobs(780, vertices=100), WATER=far),
        )
        for method, name in enumerate(("inverse distance", "nearest", "kriging")):
            yield (
                f"Climate, 3,000 stations, 7,425 districts, {name}",
                self._time(
                    "stationclimate", 1, **inputs.tambons(), **inputs.stations(3000), METHOD=method
                ),
            )

    def country(self):
        names = ("rates", "smoothed", "residuals", "observed", "metrics")
        outputs = {name: str(self.inputs.folder / f"{name}.gpkg") for name in names}
        files = {
            "report": str(self.inputs.folder / "country.html"),
            "model_file": self._model_file("country"),
        }
        yield (
            "Whole study, 7,425 districts in 5 regions",
            self._time("study", 1, **self.inputs.country(), **outputs, **files, REGION="zone"),
        )

    def provinces(self):
        files = {"report": str(self.inputs.folder / "r.html"), "model_file": self._model_file(77)}
        yield (
            "Whole study, 7,425 districts in 77 regions",
            self._time("study", 1, **self.inputs.country(), **files, REGION="ADM1_EN"),
        )

    def interfaces(self):
        with tempfile.TemporaryDirectory() as folder:
            profile = Profile(folder)
            (profile.plugins / "cca_incidence").symlink_to(ROOT)
            listing = ["qgis_process", "list"]
            yield (
                "qgis_process list, without the plugin",
                min(measure(listing, 1, profile.environment) for _ in range(3)),
            )
            profile.enable()
            yield (
                "qgis_process list, with the plugin",
                min(measure(listing, 1, profile.environment) for _ in range(3)),
            )
            for step in ("elevation", "waterdistance", "stationclimate", "asr", "study"):
                command = command_line(f"cca:{step}", thai_parameters() | self._outputs)
                yield (
                    f"qgis_process, {step}, 554 districts",
                    measure(command, 1, profile.environment),
                )
        for part in ("report", "dialog"):
            command = [sys.executable, "-m", "benchmarks.viewing", part, self._rates(7425)]
            yield f"The {part}, 7,425 districts", measure(command, 2)
