import numpy as np
import pytest
import shapely
from osgeo import gdal

from tests.support.frames import to_layer
from tests.support.helpers import close, output, refused, write_raster

FIELDS = ["elev_mean", "elev_sd", "elev_min", "elev_max", "elev_cover"]


def by_clipping(polygon, values, geotransform):
    """The statistics from GEOS's intersection of the polygon with every cell."""
    row, column = np.indices(values.shape).reshape(2, -1)
    cells = shapely.transform(
        shapely.box(column, row, column + 1, row + 1),
        lambda p: p @ np.array([geotransform[1:3], geotransform[4:6]]).T + geotransform[::3],
    )
    weight, values = (
        shapely.area(shapely.intersection(cells, polygon)),
        values.ravel().astype(float),
    )
    used = (weight > 1e-13) & np.isfinite(values)
    if not used.any():
        return [np.nan] * 4 + [0]
    weight, values = weight[used], values[used]
    mean = np.average(values, weights=weight)
    sd = np.sqrt(np.average((values - mean) ** 2, weights=weight))
    return [mean, sd, values.min(), values.max(), weight.sum() / polygon.area]


def random_polygon(random):
    angle = np.sort(random.uniform(0, 2 * np.pi, 12))
    centre, size = random.uniform((99.8, 14), (102, 16.2)), 10 ** random.uniform(-2.5, 0.2)
    ring = centre + size * random.uniform(0.3, 1, (12, 1)) * np.column_stack(
        [np.cos(angle), np.sin(angle)]
    )
    shape = shapely.Polygon(ring).buffer(0)
    return shape.difference(shapely.Point(centre).buffer(size / 4, 2))


@pytest.mark.parametrize(
    "geotransform",
    [(100, 0.1, 0, 16, 0, -0.1), (100, 0.1, 0, 14, 0, 0.1), (100, 0.09, 0.03, 16, 0.02, -0.1)],
    ids=["north-up", "south-up", "rotated"],
)
@pytest.mark.parametrize("seed", range(4))
def test_random_polygons_agree_with_clipping(tmp_path, geotransform, seed):
    random = np.random.default_rng(seed)
    values = random.uniform(0, 900, (20, 20)).astype(np.float32)
    values[random.random(values.shape) < 0.1] = np.nan
    write_raster(tmp_path / "r.tif", values, geotransform)
    polygons = [random_polygon(random) for _ in range(60)] + [shapely.box(100.25, 15, 100.75, 15.5)]
    result = output(
        "elevation", INPUT=to_layer({}, polygons), RASTER=str(tmp_path / "r.tif"), MIN_COVER=0
    )
    close(result[FIELDS], [by_clipping(p, values, geotransform) for p in polygons], 1e-6, 1e-4)


def test_a_polygon_across_many_strips_and_tiles(tmp_path):
    values = np.random.default_rng(2).integers(0, 999, (700, 4500))
    write_raster(tmp_path / "r.tif", values, (100, 2**-12, 0, 16, 0, -(2**-12)))
    box = shapely.box(100 + 3 * 2**-12, 16 - 690 * 2**-12, 100 + 4400 * 2**-12, 16 - 5 * 2**-12)
    result = output("elevation", INPUT=to_layer({}, [box]), RASTER=str(tmp_path / "r.tif"))
    inside = values[5:690, 3:4400]
    close(result[FIELDS], [[inside.mean(), inside.std(), inside.min(), inside.max(), 1]])


WHOLE = shapely.box(100, 15.8, 100.2, 16)


@pytest.mark.parametrize("kind", ["declared", "undeclared", "mask", "vrt"])
def test_missing_cells_scale_and_offset(tmp_path, kind):
    absent = {"declared": -3.4e38, "undeclared": -9999, "mask": 777, "vrt": -32768}[kind]
    path = str(tmp_path / "r.tif")
    dataset = write_raster(path, np.array([[1, 2], [6, absent]]))
    band = dataset.GetRasterBand(1)
    band.SetScale(-10)
    band.SetOffset(100)
    if kind == "declared":
        band.SetNoDataValue(absent)
    if kind == "mask":
        dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
        band.GetMaskBand().WriteArray(np.array([[255, 255], [255, 0]]))
    dataset.Close()
    if kind == "vrt":
        gdal.BuildVRT(path := str(tmp_path / "r.vrt"), [str(tmp_path / "r.tif")]).Close()
    result = output("elevation", INPUT=to_layer({}, [WHOLE]), RASTER=path)
    close(result[FIELDS], [[70, np.std([90, 80, 40]), 40, 90, 0.75]])


def test_a_mosaic_with_a_lost_tile_fails(tmp_path):
    for name, west in (("a", 100), ("b", 100.1)):
        write_raster(tmp_path / f"{name}.tif", np.full((2, 1), west), (west, 0.1, 0, 16, 0, -0.1))
    gdal.BuildVRT(
        str(tmp_path / "m.vrt"), [str(tmp_path / "a.tif"), str(tmp_path / "b.tif")]
    ).Close()
    parameters = {"INPUT": to_layer({}, [WHOLE]), "RASTER": str(tmp_path / "m.vrt")}
    close(output("elevation", **parameters)["elev_mean"], [100.05])
    (tmp_path / "b.tif").unlink()
    with refused("cannot be read"):
        output("elevation", **parameters)


def test_districts_across_the_date_line(tmp_path):
    write_raster(tmp_path / "r.tif", np.array([[10, 30]]), (179, 1, 0, -16, 0, -1))
    fiji = "Polygon((179.9 -16.6, -179.9 -16.6, -179.9 -16.5, 179.9 -16.5, 179.9 -16.6))"
    close(
        output("elevation", INPUT=to_layer({}, [fiji]), RASTER=str(tmp_path / "r.tif"))[
            "elev_mean"
        ],
        [20],
    )


@pytest.mark.parametrize(
    ("raster", "words"),
    [({"geotransform": (10, 1, 0, 50, 0, -1)}, "overlap"), ({"crs": ""}, "no CRS")],
)
def test_unusable_rasters(tmp_path, raster, words):
    write_raster(tmp_path / "dem.tif", np.ones((2, 2)), **raster)
    with refused("dem", words):
        output("elevation", INPUT=to_layer({}, [WHOLE]), RASTER=str(tmp_path / "dem.tif"))
