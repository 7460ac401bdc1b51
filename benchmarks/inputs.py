"""Synthetic inputs of any size, written once under a folder and then reused."""

from pathlib import Path

import numpy as np
import pandas as pd
import processing
import shapely
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem

from tests.support.frames import to_frame, to_layer
from tools.headless import reference_data, registry_parameters

UTM, WEST, NORTH, CELL = "EPSG:32647", 380_000, 1_900_000, 30
COUNTRY = (97.3, 5.6, 105.7, 20.5)


class Inputs:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)

    def _cached(self, name, write):
        path = self.folder / name
        if not path.exists():
            write(partial := str(path.with_name(f"partial{path.suffix}")))
            Path(partial).rename(path)
        return str(path)

    def layer(self, name, make, crs=UTM, kind="MultiPolygon"):
        """`make` returns a frame and its geometries."""

        def write(path):
            layer = to_layer(*make(), crs, kind)
            processing.run(
                "native:savefeatures", {"INPUT": layer, "OUTPUT": path, "LAYER_NAME": name}
            )

        return self._cached(f"{name}.gpkg", write)

    def blobs(self, count, cells=8000, vertices=500):
        """Wavy polygons that fill a square of `cells` raster cells a side."""

        def make():
            rng, across = np.random.default_rng(1), int(np.ceil(count**0.5))
            step, angle = cells * CELL / across, np.linspace(0, 2 * np.pi, vertices, endpoint=False)
            centres = (np.column_stack(np.divmod(np.arange(count), across)) + 0.5) * (step, -step)
            waves = sum(
                np.sin(k * angle + rng.uniform(0, 7, (count, 1))) / k**0.5 for k in (3, 7, 19, 47)
            )
            rings = (step * (0.44 + 0.04 * waves))[..., None] * np.column_stack(
                [np.cos(angle), np.sin(angle)]
            )
            return {"code": np.arange(count)}, shapely.polygons(
                centres[:, None] + rings + np.array([WEST, NORTH])
            )

        return self.layer(f"blobs_{count}_{cells}_{vertices}", make)

    def dem(self, cells=8000):
        return self._dem(f"dem_{cells}.tif", cells, cells, (WEST, CELL, 0, NORTH, 0, -CELL), UTM)

    def country_dem(self):
        west, south, east, north = COUNTRY
        size = round((east - west) * 1200), round((north - south) * 1200)
        return self._dem(
            "dem_country.tif", *size, (west, 1 / 1200, 0, north, 0, -1 / 1200), "EPSG:4326"
        )

    def _dem(self, name, width, height, geotransform, crs):
        def write(path):
            options = ["TILED=YES", "COMPRESS=DEFLATE", "PREDICTOR=2"]
            with gdal.GetDriverByName("GTiff").Create(
                path, width, height, 1, gdal.GDT_Int16, options
            ) as raster:
                raster.SetGeoTransform(geotransform)
                raster.SetProjection(QgsCoordinateReferenceSystem(crs).toWkt())
                rng, x = np.random.default_rng(1), np.arange(width)
                for top in range(0, height, 256):
                    y = np.arange(top, min(top + 256, height))[:, None]
                    hills = (
                        500
                        + 300 * np.sin(x / 700) * np.cos(y / 900)
                        + 90 * np.sin(x / 45) * np.sin(y / 60)
                    )
                    raster.GetRasterBand(1).WriteArray(
                        hills + rng.integers(4, size=hills.shape), 0, top
                    )

        return self._cached(name, write)

    def rivers(self, count, country=False, shift=0):
        """Wandering lines of 50 vertices, about 100 m apart."""

        def make():
            rng, side = np.random.default_rng(2), 8000 * CELL
            box = COUNTRY if country else (WEST + shift, NORTH - side, WEST + side + shift, NORTH)
            heading = rng.uniform(0, 7, (count, 1)) + rng.normal(0, 0.3, (count, 50)).cumsum(axis=1)
            steps = np.stack([np.cos(heading), np.sin(heading)], axis=2) * (
                0.0009 if country else 100
            )
            return {}, shapely.linestrings(
                rng.uniform(box[:2], box[2:], (count, 1, 2)) + steps.cumsum(axis=1)
            )

        return self.layer(
            f"rivers_{count}_{country}_{shift}", make, "EPSG:4326" if country else UTM, "LineString"
        )

    def stations(self, count):
        def write(path):
            lon, lat = np.random.default_rng(3).uniform(COUNTRY[:2], COUNTRY[2:], (count, 2)).T
            values = {"rain": 1500 + 400 * np.sin(lon) * np.cos(lat), "temp": 30 - lat / 5}
            pd.DataFrame({"lon": lon, "lat": lat, **values}).round(4).to_csv(path, index=False)

        fields = {"X_FIELD": "lon", "Y_FIELD": "lat", "RAIN_FIELD": "rain", "TEMP_FIELD": "temp"}
        return {"STATIONS": self._cached(f"stations_{count}.csv", write), **fields}

    def tambons(self, count=7425):
        """The first `count` real tambons, in provinces and in five groups of provinces."""

        def make():
            archive = reference_data() / "thailand/tha_admbnda_adm3_rtsd_20220121.zip"
            table = to_frame(f"/vsizip/{archive}", geometry=True).sort_values("ADM3_PCODE")[:count]
            zone = np.arange(count) * 5 // count
            return table[["ADM3_PCODE", "ADM3_EN", "ADM1_EN"]].assign(zone=zone), table["geometry"]

        return {
            "INPUT": self.layer(f"tambons_{count}", make, "EPSG:4326"),
            "AREA_FIELD": "ADM3_PCODE",
        }

    def registry(self, count=7425):
        """About 135 cases a tambon, and its population by sex and age in each of ten years."""
        rng, bands = np.random.default_rng(4), [*(f"{a}-{a + 4}" for a in range(0, 85, 5)), "85+"]

        def codes():
            return to_frame(self.tambons(count)["INPUT"])["ADM3_PCODE"].str[2:].to_numpy()

        def population(path):
            levels = [range(2012, 2022), codes(), ("male", "female"), bands]
            index = pd.MultiIndex.from_product(levels, names=["year", "code", "sex", "age"])
            pd.DataFrame({"population": rng.integers(50, 500, len(index))}, index).to_csv(path)

        def cases(path):
            total, risk = (
                round(count * 1e6 / 7425),
                np.exp(np.sin(np.arange(count) / 90) / 2 + rng.normal(0, 0.1, count)),
            )
            days = np.datetime64("2012-01-01") + rng.integers(3653, size=total).astype(
                "timedelta64[D]"
            )
            table = {
                "address": rng.choice(codes(), total, p=risk / risk.sum()),
                "sex": rng.integers(1, 3, total),
                "age": rng.integers(30, 95, total),
                "diagnosed": days,
                "site": rng.choice(["C22.1", "C24.0", "C24.9", "C22.0"], total),
            }
            pd.DataFrame(table).to_csv(path, index_label="case_id")

        files = (
            self._cached(f"cases_{count}.csv", cases),
            self._cached(f"population_{count}.csv", population),
        )
        return self.tambons(count) | registry_parameters(*files)

    def country(self, count=7425):
        surroundings = {"RASTER": self.country_dem(), "WATER": [self.rivers(200_000, country=True)]}
        return self.registry(count) | self.stations(120) | surroundings

    def prepared(self, name, parameters):
        """The rates layer of a study, with its covariates."""

        def write(path):
            processing.run("cca:study", parameters | {"MODELS": [0], "MIN_COVER": 0, "rates": path})

        return self._cached(f"{name}.gpkg", write)
