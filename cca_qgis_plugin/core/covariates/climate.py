"""Station values interpolated and averaged over districts."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..errors import MAX_KRIGING_STATIONS, MAX_STATIONS, InputError, check_limit
from ..feedback import Feedback
from ..geometry.area_means import Points, area_means
from ..geometry.ground import arc_km, to_xyz
from ..i18n import tr
from .fills import looks_like_code
from .interpolation import InverseDistance, Kriging, Nearest, Surface, fit_variogram
from .quantities import RAIN
from .stations import Readings

INVERSE_DISTANCE, NEAREST, KRIGING = range(3)

_FEWEST_FOR_KRIGING = 8
_MOST_TO_COMPARE = 1500  # past this, methods that were not chosen cost too much to score
_TOO_FAR_KM = 1000


def _km_to_nearest(centres: np.ndarray, lonlat: np.ndarray) -> float:
    """From the typical district to its nearest station; infinite if these are no coordinates."""
    lonlat = lonlat[np.isfinite(lonlat).all(axis=1)]
    if not len(lonlat) or (np.abs(lonlat) > (360, 90)).any():
        return np.inf
    return float(np.median(arc_km(KDTree(to_xyz(lonlat)).query(to_xyz(centres))[0])))


def in_degrees(lonlat: np.ndarray, table: str) -> tuple[np.ndarray, np.ndarray]:
    """The coordinates with NaN for codes, and the rows that were plainly swapped."""
    # A latitude past 90 can only be a longitude, even if only some rows are swapped.
    swapped = (np.abs(lonlat[:, 1]) > 90) & (np.abs(lonlat[:, 0]) <= 90)
    lonlat = np.where(swapped[:, None], lonlat[:, ::-1], lonlat)
    codes = list(filter(looks_like_code, np.unique(lonlat)))
    unknown = (np.isin(lonlat, codes) & (np.abs(lonlat) > (360, 90))).any(axis=1)
    lonlat[unknown | (lonlat == 0).all(axis=1)] = np.nan
    if np.isnan(lonlat).any(axis=1).all():
        raise InputError(
            tr("No station of '{table}' has a place. Add their coordinates.", table=table)
        )
    impossible = (np.abs(lonlat) > (360, 90)).any(axis=1)
    if 0 < impossible.mean() < 0.5:
        raise InputError(
            tr(
                "'{table}', row {row} has no possible longitude and latitude. Correct it, or "
                "remove it if it is a total.",
                table=table,
                row=impossible.argmax() + 1,
            )
        )
    return lonlat, swapped


def place_stations(
    lonlat: np.ndarray, centres: np.ndarray, table: str, feedback: Feedback
) -> np.ndarray:
    """Check that stations are near the districts, undoing swapped longitude and latitude."""
    centres = centres[np.isfinite(centres[:, 0])]
    lonlat, swapped = in_degrees(lonlat, table)
    places = pd.DataFrame(lonlat).drop_duplicates().to_numpy()
    as_given, reversed_ = (_km_to_nearest(centres, p) for p in (places, places[:, ::-1]))
    if min(as_given, reversed_) > _TOO_FAR_KM:
        raise InputError(
            tr(
                "The stations of '{table}' are nowhere near the districts. Check its CRS, or that "
                "the X and Y fields hold longitude and latitude in degrees.",
                table=table,
            )
        )
    if as_given > max(200, 4 * reversed_):
        lonlat, swapped = lonlat[:, ::-1], ~swapped
    if swapped.any():
        feedback.info(
            tr(
                "'{table}': longitude and latitude were swapped in {count} rows, and are read "
                "the right way round.",
                table=table,
                count=swapped.sum(),
            )
        )
    return lonlat


def _surface(
    name: str, readings: Readings, method: int, power: float, feedback: Feedback
) -> Surface:
    places, values, count = to_xyz(readings.lonlat), readings.values, len(readings.values)
    check_limit(
        count, MAX_KRIGING_STATIONS if method == KRIGING else MAX_STATIONS, name, tr("stations")
    )
    if method == KRIGING and count < _FEWEST_FOR_KRIGING:
        raise InputError(
            tr(
                "'{name}' has {count} stations, and a variogram needs {fewest}. Add stations, or "
                "use inverse distance.",
                name=name,
                count=count,
                fewest=_FEWEST_FOR_KRIGING,
            )
        )
    surfaces = {
        INVERSE_DISTANCE: InverseDistance(places, values, power),
        NEAREST: Nearest(places, values),
    }
    if method == KRIGING or _FEWEST_FOR_KRIGING <= count <= _MOST_TO_COMPARE:
        variogram = fit_variogram(places, values)
        feedback.check()
        surfaces[KRIGING] = Kriging(places, values, variogram)
        feedback.info(
            tr(
                "{name}: exponential variogram with nugget {v.nugget:.6g}, partial sill "
                "{v.partial_sill:.6g} and range {v.range_km:.6g} km.",
                name=name,
                v=variogram,
            )
        )
    if count > 1:
        labels = [tr("inverse distance"), tr("nearest"), tr("kriging")]
        errors = [
            f"{labels[key]} {np.sqrt(np.mean(surface.left_out_errors() ** 2)):.4g}"
            for key, surface in surfaces.items()
        ]
        feedback.info(
            tr("{name}: leave-one-out RMSE is {errors}.", name=name, errors=", ".join(errors))
        )
    return surfaces[method]


def climate_means(
    polygons: np.ndarray,
    variables: dict[str, Readings],
    method: int,
    power: float,
    feedback: Feedback,
) -> pd.DataFrame:
    surfaces = {name: _surface(name, v, method, power, feedback) for name, v in variables.items()}

    def values(spread: Points) -> np.ndarray:
        points = to_xyz(spread.lonlat)
        columns = []
        for name, surface in surfaces.items():
            feedback.check()
            # Kriging weights can be negative; rain cannot.
            columns.append(surface.at(points).clip(0 if name == RAIN.name else -np.inf))
        return np.column_stack(columns)

    # The steps of a nearest-station surface need more points than a smooth one.
    count = 400 if method == NEAREST else 49
    return pd.DataFrame(area_means(polygons, values, count, feedback), columns=list(surfaces))
