"""The steps of cca:study, and how each feeds the next."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..covariates.elevation import Elevation
from ..covariates.station_climate import StationClimate
from ..covariates.water_distance import WaterDistance
from ..framework.base import Algorithm
from ..models.train import STUDY_PREDICTORS, Train
from ..publish.priorities import Priorities
from ..rates.asr import Asr
from ..rates.scan import Scan
from ..rates.smooth_rates import SmoothRates
from ..rates.trends import Trends


class Step(NamedTuple):
    algorithm: type[Algorithm]
    asks: str  # the parameters that the study takes over
    outputs: dict[str, str] = {}  # the study's name for each
    fixed: dict[str, Any] = {}
    fed: dict[str, tuple[str, str]] = {}  # the earlier step and its output, for a parameter
    share: float = 1  # of the time
    optional: bool = False  # it runs only if its outputs are wanted, and the data allow it


# What an analyst must see. The other parameters are advanced.
MAIN = "INPUT CASES POPULATION SITES START_YEAR END_YEAR RASTER WATER STATIONS".split()

_PREDICTORS = {"PREDICTORS": STUDY_PREDICTORS}
_COUNTS = _PREDICTORS | {"CASES_FIELD": "cases", "EXPECTED_FIELD": "expected"}
_RATES = {"INPUT": ("asr", "OUTPUT"), "REGION": ("asr", "REGION_FIELD")}
_TABLES = "EXCLUDED SERIES REGION_SERIES SUMMARY REGIONS".split()
_TRAINED = "IMPORTANCE METRICS RESIDUALS OBSERVED PREDICTIONS MODEL_FILE".split()

STEPS = (
    Step(Elevation, "INPUT RASTER TILES MIN_COVER"),
    Step(WaterDistance, "WATER", fed={"INPUT": ("elevation", "OUTPUT")}),
    Step(
        StationClimate,
        "STATIONS X_FIELD Y_FIELD RAIN_FIELD TEMP_FIELD RAIN_UNIT TEMP_UNIT ALLOW_UNUSUAL METHOD "
        "STATION_FIELD DATE_FIELD YEAR_FIELD MONTH_FIELD DAY_FIELD DASH ENCODING",
        fixed={"NEED_BOTH": True},
        fed={"INPUT": ("waterdistance", "OUTPUT")},
    ),
    Step(
        Asr,
        "AREA_FIELD REGION START_YEAR END_YEAR SEX STANDARD ACCEPT COVER_FROM COVER_TO "
        "PERIOD_YEARS SCREEN_AGE PERSON_YEARS SITES CASES CASE_AREA CASE_AGE CASE_SEX CASE_DATE "
        "CASE_SITE CASE_BIRTH CASE_COUNT UNKNOWN_AGE CASE_MALE CASE_FEMALE POPULATION POP_AREA "
        "POP_COUNT POP_AGE POP_SEX POP_YEAR POP_COLUMNS POP_MALE POP_FEMALE SUM_REPEATED "
        "RECOGNISE ENCODING",
        {
            **{name: name.lower() for name in _TABLES},
            "OUTPUT": "rates",
            "REPORT": "incidence_report",
        },
        fed={"INPUT": ("stationclimate", "OUTPUT")},
    ),
    Step(SmoothRates, "", {"OUTPUT": "smoothed"}, _COUNTS, _RATES),
    Step(
        Trends,
        "FORECAST",
        {"SMOOTHED": "smoothed_series", "OUTPUT": "trends"},
        _PREDICTORS,
        _RATES | {"SERIES": ("asr", "SERIES"), "AREA_FIELD": ("asr", "CODE_FIELD")},
        share=3,
        optional=True,
    ),
    Step(
        Scan, "SEED", {"CLUSTERS": "cluster_table", "OUTPUT": "clusters"}, fed=_RATES, optional=True
    ),
    Step(
        Priorities,
        "COUNT BUDGET",
        {"OUTPUT": "priorities"},
        fed={"INPUT": ("smoothrates", "OUTPUT")},
        optional=True,
    ),
    Step(
        Train,
        "MODELS NAME_FIELD TEST_SHARE FOLDS TRANSFORM TUNE SEED",
        {name: name.lower() for name in _TRAINED},
        _COUNTS | {"TARGET": "asr", "SE_FIELD": "asr_se"},
        _RATES | {"NOTES": ("asr", "DESCRIPTION")},
        share=15,
    ),
)
