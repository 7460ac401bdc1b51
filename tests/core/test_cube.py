import numpy as np
import pytest

from cca_incidence.cca_qgis_plugin.core.registry.cube import Cube
from cca_incidence.cca_qgis_plugin.core.registry.period import Period
from tests.support.helpers import close


@pytest.mark.parametrize("seed", range(4))
def test_sums_agree_with_loops(seed):
    random = np.random.default_rng(seed)
    cube = Cube(
        random.poisson(1, (9, 5, 3, 19)), random.random((9, 5, 3, 18)), np.ones((9, 18), bool)
    )
    cube.person_years[4] = 0
    group = random.integers(-1, 2, 9)
    totals = cube.grouped(group, 2).in_periods((0, 3))
    for number in range(2):
        members = [area for area in range(9) if group[area] == number and area != 4]
        close(totals.cases[number, 1], cube.cases[members, 3:].sum(axis=(0, 1)))
        close(totals.person_years[number, 0], cube.person_years[members, :3].sum(axis=(0, 1)))


def test_populations_are_interpolated_and_person_years_shared():
    given = np.array([2011, 2013])
    close([100, 200] @ Period(range(2010, 2015), False).weights(given), [100, 100, 150, 200, 200])
    close([100, 200] @ Period(range(2011, 2015), True).weights(given), [50, 50, 100, 100])
