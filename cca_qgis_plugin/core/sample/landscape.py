"""Invented geography, in metres of UTM zone 47N: districts, rivers, lakes and terrain."""

from __future__ import annotations

import numpy as np
import shapely
from scipy.ndimage import distance_transform_edt

from ..geometry.kmeans import kmeans

EPSG = 32647
WEST, SOUTH, SIDE, CELL = 400_000, 1_500_000, 320_000, 400


class Waves:
    """A smooth random field of variance 1, as a sum of plane waves."""

    def __init__(self, rng: np.random.Generator, length: float, count: int = 40) -> None:
        self._number = rng.normal(size=(2, count)) / length
        self._amplitude = np.exp(2j * np.pi * rng.random(count)) * np.sqrt(2 / count)

    def at(self, points: np.ndarray) -> np.ndarray:
        return (np.exp(1j * (points @ self._number)) @ self._amplitude).real

    def on_grid(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        across, down = (np.exp(1j * np.outer(axis, k)) for axis, k in zip((x, y), self._number))
        return ((down * self._amplitude) @ across.T).real


def _blob(centre: np.ndarray, radius: float, rng: np.random.Generator) -> shapely.Polygon:
    angle = np.linspace(0, 2 * np.pi, 80, endpoint=False)
    ring = np.column_stack([np.cos(angle), np.sin(angle)])
    reach = radius * (1 + 0.22 * np.tanh(Waves(rng, 0.45).at(ring)))
    return shapely.Polygon(centre + ring * reach[:, None])


def make_districts(centre: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """A region cut into cells that are smaller near its town and have winding borders."""
    outline = _blob(centre, 55_000, rng)
    town = centre + rng.normal(size=2) * 12_000
    people = np.vstack(
        [
            rng.uniform(-7e4, 7e4, (14 * count, 2)) + centre,
            rng.normal(town, 14_000, (2 * count, 2)),
        ]
    )
    people = people[shapely.contains_xy(outline.buffer(-1000), *people.T)]
    seeds = kmeans(people, count, rounds=8)[0]
    cells = shapely.get_parts(
        shapely.voronoi_polygons(shapely.multipoints(seeds), extend_to=outline)
    )
    cells = shapely.segmentize(shapely.intersection(cells, outline), 500)
    bends = [
        (size, Waves(rng, length), Waves(rng, length)) for size, length in ((700, 5000), (130, 900))
    ]

    def wind(points: np.ndarray) -> np.ndarray:
        for size, east, north in bends:
            points = points + size * np.column_stack([east.at(points), north.at(points)])
        return points.round(1)

    return shapely.transform(cells, wind)


def _meander(start: np.ndarray, end: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    length = float(np.hypot(*(end - start)))
    along = np.linspace(0, 1, int(length / 300))[:, None]
    straight = start + along * (end - start)
    sway = sum(Waves(rng, wave).at(straight) * wave / 2.5 for wave in (18_000, 5000, 1200))
    sideways = (end - start)[::-1] * (1, -1) / length
    return straight + sideways * np.sin(np.pi * along) ** 0.5 * np.reshape(sway, (-1, 1))


def make_water(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Two rivers that flow south, with tributaries; and lakes on them."""
    courses = []
    for east in (0.24, 0.76):
        main = _meander(
            np.array([WEST + east * SIDE, SOUTH + SIDE]),
            np.array([WEST + east * SIDE, SOUTH]),
            rng,
        )
        courses.append(main)
        for number, mouth in enumerate(main[100:-30:90]):
            offset = (
                (-1) ** number * rng.uniform(35_000, 65_000),
                rng.uniform(10_000, 35_000),
            )
            courses.append(_meander(mouth + offset, mouth, rng))
    lakes = [_blob(c[len(c) // 3], rng.uniform(1200, 4000), rng) for c in courses[1::2]]
    return np.array([shapely.LineString(course.round(1)) for course in courses]), np.array(lakes)


def cell_of(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cells = np.clip((points - (WEST, SOUTH + SIDE)) / (CELL, -CELL), 0, SIDE // CELL - 1).astype(
        int
    )
    return cells[:, 1], cells[:, 0]


def make_terrain(rivers: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Height in metres, rising from the valleys and northwards; and km to the nearest river."""
    steps = np.arange(CELL / 2, SIDE, CELL)
    x, y = WEST + steps, SOUTH + SIDE - steps
    dry = np.ones((len(y), len(x)), bool)
    dry[cell_of(shapely.get_coordinates(rivers))] = False
    river_km = distance_transform_edt(dry) * CELL / 1000
    rough = sum(
        size * Waves(rng, length).on_grid(x, y)
        for size, length in ((0.5, 30_000), (0.3, 6000), (0.15, 1500))
    )
    north = ((y - SOUTH) / SIDE)[:, None]
    height = 15 + 140 * north + (180 + 330 * north) * np.tanh(river_km / 16) ** 1.5 * np.exp(rough)
    return height.astype(np.int16), river_km
