import numpy as np
import pytest
import shapely

from tests.support.frames import squares, to_layer
from tests.support.helpers import close, output, refused

UTM = "EPSG:32647"
ORIGIN = np.array([500_000, 1_700_000])  # on the central meridian, where the scale is 0.9996


@pytest.mark.parametrize("seed", range(4))
def test_random_water_agrees_with_geos(seed):
    random = np.random.default_rng(seed)

    def points(*shape):
        return ORIGIN + random.uniform(-15_000, 15_000, (*shape, 2))

    districts = shapely.convex_hull(
        shapely.multipoints(points(8, 1) + random.normal(0, 2500, (8, 7, 2)))
    )
    water = {
        "LineString": shapely.linestrings(
            points(3 + 20 * seed, 1) + random.normal(0, 900, (3 + 20 * seed, 8, 2)).cumsum(1)
        ),
        "Point": shapely.points(points(5)),
        "Polygon": shapely.difference(
            *(shapely.buffer(shapely.points(ORIGIN), [r]) for r in (6000, 3000))
        ),
    }
    layers = [to_layer({}, shapes, UTM, kind) for kind, shapes in water.items()]
    result = output("waterdistance", INPUT=to_layer({}, districts, UTM), WATER=layers)

    tree = shapely.STRtree(np.concatenate(list(water.values())))

    def km(shapes):
        return tree.query_nearest(shapes, return_distance=True, all_matches=False)[1] / 999.6

    close(result["water_ctr"], km(shapely.centroid(districts)), 0.003, 0.003)
    for district, mean in zip(districts, result["water_km"]):
        west, south, east, north = district.bounds
        x, y = np.meshgrid(np.linspace(west, east, 80), np.linspace(south, north, 80))
        inside = shapely.contains_xy(district, x, y)
        close(mean, km(shapely.points(x[inside], y[inside])).mean(), 0.02, 0.025)


def test_a_sliver_beside_a_long_straight_river():
    sliver = shapely.box(500_100, 1_700_000, 500_101, 1_720_000)
    river = shapely.LineString([(500_000, 1_610_000), (500_000, 1_790_000)])
    result = output(
        "waterdistance",
        INPUT=to_layer({}, [sliver], UTM),
        WATER=[to_layer({}, [river], UTM, "LineString")],
    )
    close(result[["water_km", "water_ctr"]], [[0.1005, 0.1005]], atol=0.002)


@pytest.mark.parametrize(
    ("water", "words"), [([None], "no geometry"), (["Point(0 50)"], "nearest water")]
)
def test_unusable_water(water, words):
    with refused(words):
        output(
            "waterdistance",
            INPUT=to_layer({}, squares(2)),
            WATER=[to_layer({}, water, kind="Point")],
        )
