"""Start QGIS without a desktop, with this checkout loaded as the plugin `cca_incidence`."""

import importlib.util
import os
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def register_package():
    """The checkout may have any name, so give it the one that it is installed under."""
    if "cca_incidence" not in sys.modules:
        spec = importlib.util.spec_from_file_location("cca_incidence", ROOT / "__init__.py")
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
    return sys.modules["cca_incidence"]


@cache
def start():
    """The application and the plugin, which must stay referenced."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from qgis.core import QgsApplication

    application = QgsApplication([], True)
    application.initQgis()
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = register_package().classFactory(None)
    plugin.initProcessing()
    return application, plugin


def sample_parameters(folder):
    """The inputs of cca:study for the files of cca:sampledata."""
    folder = Path(folder)
    return {
        "INPUT": str(folder / "districts.gpkg"),
        "AREA_FIELD": "code",
        "REGION": "region",
        "RASTER": str(folder / "elevation.tif"),
        "WATER": [str(folder / "rivers.gpkg"), str(folder / "lakes.gpkg")],
        "STATIONS": str(folder / "stations.gpkg"),
        "RAIN_FIELD": "rain_mm",
        "TEMP_FIELD": "temp_c",
        **registry_parameters(folder / "cases.csv", folder / "population.csv"),
    }


def registry_parameters(cases, population):
    """The sample and the reference data name their columns alike."""
    return {
        "CASES": str(cases),
        "CASE_AREA": "address",
        "CASE_AGE": "age",
        "CASE_SEX": "sex",
        "CASE_DATE": "diagnosed",
        "CASE_SITE": "site",
        "POPULATION": str(population),
        "POP_AREA": "code",
        "POP_COUNT": "population",
        "POP_AGE": "age",
        "POP_SEX": "sex",
        "POP_YEAR": "year",
        "START_YEAR": 2012,
        "END_YEAR": 2021,
    }


def reference_data():
    return Path(os.environ.get("CCA_REFERENCE_DATA", ROOT.parent / "shared" / "data")).resolve()


def thai_parameters():
    """The inputs of cca:study for the real Thai geography and its simulated registry."""
    folder = reference_data() / "thailand"
    return {
        "INPUT": str(folder / "tambon_4prov.gpkg"),
        "AREA_FIELD": "ADM3_PCODE",
        "REGION": "ADM1_EN",
        "RASTER": str(folder / "dem_srtm30plus_2km.tif"),
        "WATER": [f"{folder / 'water.gpkg'}|layername={n}" for n in ("rivers", "waterbodies")],
        "STATIONS": str(folder / "stations_normals_1991_2020.csv"),
        "X_FIELD": "lon",
        "Y_FIELD": "lat",
        "RAIN_FIELD": "prcp_annual_mm",
        "TEMP_FIELD": "tavg_annual_c",
        **registry_parameters(folder / "simulated/cases.csv", folder / "simulated/population.csv"),
    }


def command_line(algorithm, parameters):
    """The qgis_process command for a run."""
    pairs = [
        f"{name}={value}"
        for name, values in parameters.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    return ["qgis_process", "run", algorithm, "--", *pairs]
