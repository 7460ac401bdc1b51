"""Covariates by exactextract, GEOS and gdal_grid. Arguments: step, output CSV, inputs."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from exactextract import exact_extract
from osgeo import gdal, ogr

from benchmarks.timing import repeat

gdal.UseExceptions()


def read(path):
    with ogr.Open(path) as source:
        layer = source.GetLayer(0)
        return shapely.from_wkb(np.concatenate([b["geom"] for b in layer.GetArrowStreamAsNumPy()]))


def zonal(districts, raster, statistics):
    return exact_extract(raster, ogr.Open(districts), statistics, output="pandas")


def elevation(districts, raster):
    return zonal(districts, raster, ["mean", "stdev", "min", "max"])


def spread_points(polygons):
    """About 256 points of a grid in each polygon, and the polygon of each."""
    points = []
    for polygon in polygons:
        step, (west, south, east, north) = (polygon.area / 256) ** 0.5, polygon.bounds
        x, y = np.meshgrid(
            np.arange(west + step / 2, east, step), np.arange(south + step / 2, north, step)
        )
        inside = shapely.contains_xy(polygon, x, y)
        points.append(np.column_stack([x[inside], y[inside]]))
    return np.vstack(points), np.repeat(np.arange(len(points)), list(map(len, points)))


def water(districts, lines):
    points, owner = spread_points(read(districts))
    _, metres = shapely.STRtree(read(lines)).query_nearest(
        shapely.points(points), return_distance=True, all_matches=False
    )
    return pd.DataFrame({"mean": np.bincount(owner, metres) / np.bincount(owner) / 1000})


def climate(districts, stations):
    """A grid of 1 km over the districts, which are in the stations' projected CRS."""
    west, south, east, north = shapely.total_bounds(read(districts))
    size = {"width": round((east - west) / 1000), "height": round((north - south) / 1000)}
    means = {}
    for field in ("prcp_annual_mm", "tavg_annual_c"):
        grid = gdal.Grid(
            "",
            stations,
            format="MEM",
            algorithm="invdist:power=2",
            zfield=field,
            outputBounds=(west, north, east, south),
            outputType=gdal.GDT_Float32,
            **size,
        )
        means[field] = zonal(districts, grid, ["mean"])["mean"]
    return pd.DataFrame(means)


def save(table, output, districts):
    """The districts with their new fields, as the plugin writes them; and a CSV to compare."""
    table.to_csv(output, index=False)
    path = Path(output).with_suffix(".gpkg")
    path.unlink(missing_ok=True)
    with (
        ogr.Open(districts) as source,
        ogr.GetDriverByName("GPKG").CreateDataSource(path) as target,
    ):
        given = source.GetLayer(0)
        layer = target.CreateLayer("districts", given.GetSpatialRef(), given.GetGeomType())
        layer.CreateFields([*given.schema, *(ogr.FieldDefn(name, ogr.OFTReal) for name in table)])
        layer.StartTransaction()
        for district, values in zip(given, table.to_dict("records")):
            feature = ogr.Feature(layer.GetLayerDefn())
            feature.SetFrom(district)
            for name, value in values.items():
                feature.SetField(name, value)
            layer.CreateFeature(feature)
        layer.CommitTransaction()


if __name__ == "__main__":
    step = {"elevation": elevation, "water": water, "climate": climate}[sys.argv[1]]
    repeat(lambda: save(step(*sys.argv[3:]), *sys.argv[2:4]))
