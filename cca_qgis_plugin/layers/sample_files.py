"""Write the synthetic study to a folder, with a project that opens it."""

from __future__ import annotations

import tempfile
from pathlib import Path

import pandas as pd
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFillSymbol,
    QgsGeometry,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsProject,
    QgsRasterLayer,
    QgsReferencedRectangle,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ..core.errors import InputError
from ..core.feedback import Feedback
from ..core.i18n import tr
from ..core.sample.landscape import CELL, EPSG, SIDE, SOUTH, WEST
from ..core.sample.study import FIRST_YEAR, LAST_YEAR, SyntheticStudy
from .fields import make_field

PROJECT = "synthetic_study.qgz"

_NOTICE = "SYNTHETIC.txt"
_CRS = f"EPSG:{EPSG}"
_SYMBOLS = {  # from the bottom of the map up
    "districts": (
        "MultiPolygon",
        QgsFillSymbol,
        {"color": "255,250,235,120", "outline_color": "#555", "outline_width": "0.1"},
    ),
    "lakes": ("Polygon", QgsFillSymbol, {"color": "#6baed6", "outline_style": "no"}),
    "rivers": ("LineString", QgsLineSymbol, {"color": "#3182bd", "width": "0.35"}),
    "stations": ("Point", QgsMarkerSymbol, {"name": "triangle", "color": "#e69f00", "size": "2.4"}),
}


def write_sample(study: SyntheticStudy, folder: Path, feedback: Feedback) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
        staging = Path(scratch)
        for name, frame in study.layers.items():
            _write_layer(frame, _SYMBOLS[name][0], staging / f"{name}.gpkg")
        for name, frame in study.tables.items():
            frame.to_csv(staging / f"{name}.csv", index=False)
        _write_elevation(study, staging / "elevation.tif")
        notice = tr(
            "These data are synthetic: every place and patient is invented, and they say nothing "
            "about real risk. Cases run from {first} to {last}.",
            first=FIRST_YEAR,
            last=LAST_YEAR,
        )
        (staging / _NOTICE).write_text(notice + "\n", "utf-8")
        _write_project(study, staging)
        feedback.check()
        _move(staging, folder)
    return folder / PROJECT


def _move(staging: Path, folder: Path) -> None:
    """A cases.csv that is already there may be a real registry's."""
    files = sorted(staging.iterdir())
    taken = [file.name for file in files if (folder / file.name).exists()]
    if taken and not (folder / _NOTICE).exists():
        raise InputError(
            tr(
                "'{folder}' already holds {name}. Choose an empty folder.",
                folder=folder,
                name=taken[0],
            )
        )
    for file in files:
        file.replace(folder / file.name)


def _write_layer(frame: pd.DataFrame, kind: str, path: Path) -> None:
    layer, values = (
        QgsVectorLayer(f"{kind}?crs={_CRS}", path.stem, "memory"),
        frame.drop(columns="geometry"),
    )
    layer.dataProvider().addAttributes(
        [make_field(n, n, text=c.dtype.kind != "f") for n, c in values.items()]
    )
    layer.updateFields()
    for shape, attributes in zip(frame["geometry"], values.to_numpy(object).tolist()):
        feature, geometry = QgsFeature(layer.fields()), QgsGeometry()
        geometry.fromWkb(shape.wkb)
        feature.setGeometry(geometry)
        feature.setAttributes(attributes)
        layer.dataProvider().addFeature(feature)
    options = QgsVectorFileWriter.SaveVectorOptions()
    error, message, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, str(path), QgsCoordinateTransformContext(), options
    )
    if error != QgsVectorFileWriter.WriterError.NoError:
        raise OSError(message)


def _write_elevation(study: SyntheticStudy, path: Path) -> None:
    height, width = study.elevation.shape
    dataset = gdal.GetDriverByName("GTiff").Create(
        str(path), width, height, 1, gdal.GDT_Int16, ["COMPRESS=DEFLATE", "PREDICTOR=2"]
    )
    dataset.SetGeoTransform((WEST, CELL, 0, SOUTH + SIDE, 0, -CELL))
    dataset.SetProjection(QgsCoordinateReferenceSystem(_CRS).toWkt())
    dataset.GetRasterBand(1).WriteArray(study.elevation)


def _write_project(study: SyntheticStudy, folder: Path) -> None:
    project = QgsProject()
    project.setTitle(tr("Synthetic study"))
    project.setCrs(QgsCoordinateReferenceSystem(_CRS))

    def title(name: str) -> str:
        return tr("{name} (synthetic)", name=name)

    layers = [QgsVectorLayer(str(folder / f"{name}.csv"), title(name)) for name in study.tables]
    terrain = QgsRasterLayer(str(folder / "elevation.tif"), title("elevation"))
    terrain.renderer().setGradient(type(terrain.renderer()).Gradient.WhiteToBlack)
    terrain.setOpacity(0.6)
    layers.append(terrain)
    for name, (_, kind, symbol) in _SYMBOLS.items():
        layers.append(QgsVectorLayer(str(folder / f"{name}.gpkg"), title(name)))
        layers[-1].renderer().setSymbol(kind.createSimple(symbol))
    for layer in layers:
        project.addMapLayer(layer, addToLegend=False)
        project.layerTreeRoot().insertLayer(0, layer).setExpanded(False)
    project.viewSettings().setDefaultViewExtent(
        QgsReferencedRectangle(terrain.extent(), project.crs())
    )
    if not project.write(str(folder / PROJECT)):
        raise OSError(project.error())
    project.clear()  # closes the files before they move
