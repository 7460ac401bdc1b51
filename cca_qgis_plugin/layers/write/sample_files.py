"""Write the synthetic study to a folder, with a project that opens it."""

from __future__ import annotations

from pathlib import Path

import pandas as pd
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsProject,
    QgsRasterLayer,
    QgsReferencedRectangle,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...core.errors import InputError
from ...core.feedback import Feedback
from ...core.fields import Field
from ...core.i18n import tr
from ...core.sample.landscape import CELL, EPSG, SIDE, SOUTH, WEST
from ...core.sample.synthetic import FIRST_YEAR, LAST_YEAR, SyntheticStudy
from ..features import Features
from ..locations import Location
from .layer_files import write_into_database

PROJECT = "synthetic_study.qgz"

_NOTICE = "SYNTHETIC.txt"
_ELEVATION = "elevation.tif"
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


def refuse_other_data(study: SyntheticStudy, folder: Path) -> None:
    """A cases.csv that is already there may be a real registry's."""
    names = [f"{name}.gpkg" for name in study.layers] + [f"{name}.csv" for name in study.tables]
    taken = [name for name in (*names, _ELEVATION, PROJECT) if (folder / name).exists()]
    if taken and not (folder / _NOTICE).exists():
        raise InputError(
            tr(
                "'{folder}' already holds {names}. Choose an empty folder.",
                folder=folder,
                names=", ".join(taken),
            )
        )


def write_sample(study: SyntheticStudy, folder: Path, feedback: Feedback) -> None:
    """`folder` is empty."""
    for name, frame in study.layers.items():
        at = Location(folder / f"{name}.gpkg", name)
        write_into_database(_features(frame, _SYMBOLS[name][0]), None, at, feedback)
    for name, frame in study.tables.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    _write_elevation(study, folder / _ELEVATION)
    notice = tr(
        "These data are synthetic: every place and patient is invented, and they say nothing "
        "about real risk. Cases run from {first} to {last}.",
        first=FIRST_YEAR,
        last=LAST_YEAR,
    )
    (folder / _NOTICE).write_text(notice + "\n", "utf-8")
    _write_project(study, folder)


def _features(frame: pd.DataFrame, kind: str) -> Features:
    values = frame.drop(columns="geometry")
    fields = [Field(n, n, kind=float if c.dtype.kind == "f" else str) for n, c in values.items()]
    return Features.of_table(values, tuple(fields)).drawn_as(
        frame["geometry"].to_numpy(),
        QgsWkbTypes.parseType(kind),
        QgsCoordinateReferenceSystem(_CRS),
    )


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
    terrain = QgsRasterLayer(str(folder / _ELEVATION), title("elevation"))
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
