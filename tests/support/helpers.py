import numpy as np
import processing
import pytest
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsProcessingException, QgsRenderContext

from tests.support.frames import run, to_frame, to_layer
from tools.headless import registry_parameters


def refused(*words):
    """The run must stop with a message that has all of `words`, and no traceback."""

    def check(error):
        assert "Traceback" not in str(error)
        assert all(word in str(error) for word in words), str(error)
        return True

    return pytest.raises(QgsProcessingException, check=check)


def output(algorithm, log=None, **parameters):
    return to_frame(run(algorithm, log, **parameters)["OUTPUT"])


def water(districts, log=None, **parameters):
    """The quickest step, for tests of what all steps share."""
    well = to_layer({}, ["Point(100.05 15.05)"], kind="Point")
    return run("waterdistance", log, INPUT=districts, WATER=[well], **parameters)["OUTPUT"]


def save(layer, path):
    return processing.run("native:savefeatures", {"INPUT": layer, "OUTPUT": str(path)})["OUTPUT"]


def close(actual, expected, rtol=1e-6, atol=1e-9):
    np.testing.assert_allclose(np.asarray(actual, float), np.asarray(expected, float), rtol, atol)


def write_raster(path, values, geotransform=(100, 0.1, 0, 16, 0, -0.1), crs="EPSG:4326"):
    """Returns the open dataset, so that a test can add a mask or a scale."""
    dataset = gdal.GetDriverByName("GTiff").Create(
        str(path), *values.shape[::-1], 1, gdal.GDT_Float32
    )
    dataset.SetGeoTransform(geotransform)
    if crs:
        dataset.SetProjection(QgsCoordinateReferenceSystem(crs).toWkt())
    dataset.GetRasterBand(1).WriteArray(values)
    return dataset


def forms_parameters(data, cases="cases.csv", population="population.csv"):
    folder = data / "forms"
    districts = {"INPUT": str(folder / "districts.geojson"), "AREA_FIELD": "code"}
    return districts | registry_parameters(folder / cases, folder / population)


def legend(layer):
    """The classes, without their heading."""
    return [rule.label() for rule in layer.renderer().rootRule().children()[1:]]


def drawn_colours(layer):
    """For each feature, the colours of the symbols that QGIS draws it with."""
    renderer, context = layer.renderer().clone(), QgsRenderContext()
    renderer.startRender(context, layer.fields())
    colours = []
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        colours.append([s.color().name() for s in renderer.symbolsForFeature(feature, context)])
    renderer.stopRender(context)
    return colours
