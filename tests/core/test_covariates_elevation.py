import numpy as np
import pytest
import shapely
from osgeo import gdal
from qgis.core import QgsRasterLayer, QgsRasterRange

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


def elevation(path, **parameters):
    return output("elevation", INPUT=to_layer({}, [WHOLE]), RASTER=str(path), **parameters)


@pytest.mark.parametrize("fill", [-99999, 32767, 65535, 1e20, -3.4e38, -999, 9999, -(2**31)])
def test_undeclared_fill_values(tmp_path, fill):
    write_raster(tmp_path / "r.tif", np.array([[100, 999], [701, fill]]))
    close(elevation(tmp_path / "r.tif")[["elev_mean", "elev_cover"]], [[600, 0.75]])


def test_nines_among_their_like_are_measurements(tmp_path):
    write_raster(tmp_path / "r.tif", np.array([[-999, -701], [701, 999]]))
    close(elevation(tmp_path / "r.tif")[["elev_min", "elev_max", "elev_cover"]], [[-999, 999, 1]])


def test_feet_become_metres(tmp_path):
    with write_raster(tmp_path / "r.tif", np.full((2, 2), 1000)) as dataset:
        dataset.GetRasterBand(1).SetUnitType("ft")
    close(elevation(tmp_path / "r.tif")["elev_mean"], [304.8])
    close(elevation(tmp_path / "r.tif", PREFIX="h")["h_mean"], [1000])


def test_an_impossible_height_stops_the_run_and_both_remedies_work(tmp_path):
    write_raster(tmp_path / "r.tif", np.array([[1, 2], [3, 25_000]]))
    with refused("25000", "NoData", "PREFIX"):
        elevation(tmp_path / "r.tif")
    close(elevation(tmp_path / "r.tif", PREFIX="pop")["pop_max"], [25_000])
    layer = QgsRasterLayer(str(tmp_path / "r.tif"))
    layer.dataProvider().setUserNoDataValue(1, [QgsRasterRange(25_000, 25_000)])
    close(output("elevation", INPUT=to_layer({}, [WHOLE]), RASTER=layer)["elev_mean"], [2])


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_tiles_with_a_gap_equal_the_whole(tmp_path, seed):
    random = np.random.default_rng(seed)
    values = random.uniform(0, 900, (20, 20)).astype(np.float32)
    values[11:, 11:] = np.nan  # no tile lies here
    paths = []
    for top, left in ((0, 0), (0, 10), (10, 0)):
        paths.append(str(tmp_path / f"{top}-{left}.tif"))
        cells = values[top : top + 11, left : left + 11].copy()
        cells[0, 0] = -7 if top or left else cells[0, 0]  # the first tile has this cell too
        corner = (100 + left / 10, 0.1, 0, 16 - top / 10, 0, -0.1)
        with write_raster(paths[-1], cells, corner) as dataset:
            dataset.GetRasterBand(1).SetNoDataValue(-7)
    polygons = [random_polygon(random) for _ in range(40)]
    result = output(
        "elevation", INPUT=to_layer({}, polygons), RASTER=paths[0], TILES=paths[1:], MIN_COVER=0
    )
    whole = (100, 0.1, 0, 16, 0, -0.1)
    close(result[FIELDS], [by_clipping(p, values, whole) for p in polygons], 1e-6, 1e-4)


def test_a_tile_keeps_its_mask_and_scale(tmp_path):
    for name, west in (("a", 100), ("b", 100.1)):
        cells, corner = np.array([[10], [70]]), (west, 0.1, 0, 16, 0, -0.1)
        with write_raster(tmp_path / f"{name}.tif", cells, corner) as dataset:
            dataset.GetRasterBand(1).SetScale(2)
            if name == "b":
                dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
                dataset.GetRasterBand(1).GetMaskBand().WriteArray(np.array([[255], [0]]))
    result = elevation(tmp_path / "a.tif", TILES=[str(tmp_path / "b.tif")])
    close(result[["elev_mean", "elev_cover"]], [[60, 0.75]])


def test_unusable_tiles(tmp_path):
    write_raster(tmp_path / "a.tif", np.ones((2, 2)))
    write_raster(tmp_path / "b.tif", np.ones((2, 2)), (5e5, 30, 0, 17e5, 0, -30), "EPSG:32647")
    with refused("'b", "another CRS"):
        elevation(tmp_path / "a.tif", TILES=[str(tmp_path / "b.tif")])
    with refused("TILES"):
        elevation(tmp_path / "a.tif", TILES=[str(tmp_path / "lost.tif")])
