"""The report's maps. Areas that lie far apart get a panel each, so that all stay legible."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely
from markupsafe import Markup

from ..core.geometry.panels import far_apart
from ..core.geometry.shapes import simple_parts
from ..core.i18n import tr
from ..figures.charts import round_step
from ..figures.maps import Map
from .svg import element, picture

_SIDE = 1000  # drawing units; whole numbers of them are finer than a printed line
_KM_PER_DEGREE = 111.2


class Panel(NamedTuple):
    title: str
    rows: np.ndarray
    width: float
    height: float
    units_per_km: float
    outlines: Markup  # defined once, and used by every map


def make_panels(polygons: np.ndarray, region: np.ndarray, names: list[str]) -> list[Panel]:
    return [
        _panel(title, rows, polygons[rows])
        for title, rows in far_apart(shapely.bounds(polygons), region, names)
    ]


def _panel(title: str, rows: np.ndarray, polygons: np.ndarray) -> Panel:
    west, south, east, north = shapely.total_bounds(polygons)
    squeeze = np.cos(np.radians((south + north) / 2))
    scale = _SIDE / max((east - west) * squeeze, north - south)
    parts, owner = simple_parts(polygons)
    rings, part = shapely.get_rings(parts, return_index=True)
    lonlat, ring = shapely.get_coordinates(rings, return_index=True)
    points = ((lonlat - (west, north)) * (scale * squeeze, -scale)).round().astype(int)
    starts = np.diff(ring, prepend=-1) != 0
    keep = starts | np.diff(points, axis=0, prepend=0).any(axis=1)
    steps = [
        f"{'M' if start else ' '}{x} {y}"
        for start, (x, y) in zip(starts[keep].tolist(), points[keep].tolist())
    ]
    ends = np.searchsorted(owner[part][ring][keep], np.arange(len(rows) + 1))
    paths = "".join(
        f'<path id="d{row}" d="{"".join(steps[a:b])}"/>' for row, a, b in zip(rows, ends, ends[1:])
    )
    outlines = Markup(paths)  # numbers only  # nosec B704
    return Panel(
        title,
        rows,
        (east - west) * squeeze * scale,
        (north - south) * scale,
        scale / _KM_PER_DEGREE,
        outlines,
    )


def _districts(rows: np.ndarray, **attributes: object) -> Markup:
    uses = (Markup('<use href="#d{}"/>') * len(rows)).format(*rows.tolist())
    return element("g", uses, **attributes)


def draw(panel: Panel, shown: Map, alone: bool) -> Markup:
    """A panel in a square frame or, if it is the only one, in a frame of its own shape."""
    colours, label = shown.colours[panel.rows], shown.heading
    layers = [_districts(panel.rows[colours == each], fill=each) for each in np.unique(colours)]
    layers.append(_districts(panel.rows[shown.hatched[panel.rows]], fill="url(#hatch)"))
    width, height = (max(panel.width, 500), panel.height) if alone else (_SIDE, _SIDE)
    shift = f"translate({(width - panel.width) / 2:.0f} {(height - panel.height) / 2:.0f})"
    km = round_step(width / 4 / panel.units_per_km)
    bar, text = km * panel.units_per_km, width / (32 if alone and width > 900 else 17)
    return picture(
        width,
        height + 1.6 * text,
        label,
        [
            element(
                "g",
                Markup("").join(layers),
                transform=shift,
                class_="land",
                stroke_width=1.5 if len(colours) < 1000 else 0.2,
            ),
            element(
                "path", d=f"M0 {height + text:.0f}h{bar:.0f}", stroke="#444", stroke_width=text / 8
            ),
            element(
                "text",
                tr("{km:g} km", km=km),
                x=bar + text / 3,
                y=height + 1.3 * text,
                style=f"font-size:{text:.0f}px;text-anchor:start",
            ),
        ],
    )
