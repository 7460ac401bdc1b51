"""Codes that nest within the districts', and place names with their prefixes."""

import numpy as np
import pandas as pd
import pytest

from cca_incidence.cca_qgis_plugin.core.audit.parts import in_unpeopled_parts
from cca_incidence.cca_qgis_plugin.core.errors import InputError
from cca_incidence.cca_qgis_plugin.core.tables.codes import AreaCodes
from tests.core.test_tables import column
from tests.support.frames import squares, to_layer
from tests.support.helpers import close, forms_parameters, output, refused


def matched(districts, written):
    return list(AreaCodes(column(*districts)).match(column(*written)).district)


@pytest.mark.parametrize(
    ("districts", "written", "expected"),
    [
        (["TH4001", "TH4002"], ["TH400101", 400201, "40010105", "400301", "40"], [0, 1, 0, -1, -1]),
        (["TH40", "TH52"], ["TH400101", "5201", "40010105", "52-01-01 Name"], [0, 1, 0, 1]),
        (["40010000", "40020000"], ["4001", "400201", "40020105"], [0, 1, 1]),
        (["01", "10", "42"], [1001, 10001, 42003, "42003010300"], [0, 1, 2, 2]),
        ([1, 6, 10], ["01001", "06037", "10001"], [0, 1, 2]),
        (["10"], [1001, 10001, 42003], [-1, 0, -1]),
        (["06037", "42003"], [6037101110, 42003010300], [0, 1]),
        # Coincidences: row numbers, postcodes, a digit too many, an identity number, a country.
        (range(1, 78), ["400101"], [-1]),
        (["10", "11"], ["10270", "10100"], [-1, -1]),
        (["400101"], ["4001011", "4001011234567"], [-1, -1]),
        (["400", "401"], ["400101"], [-1]),
        (["TH40"], ["LA400101"], [-1]),
    ],
)
def test_nested_codes(districts, written, expected):
    assert matched(districts, written) == expected


def test_a_code_that_may_have_lost_its_zero_is_refused():
    with pytest.raises(InputError, match="several districts"):
        matched(["01", "10"], [1001, 1003])


@pytest.mark.parametrize("digits", [2, 4, 6])
def test_random_villages_lie_in_the_district_that_begins_their_code(digits):
    pairs = np.random.default_rng(digits).integers((10, 1, 1, 0), (20, 4, 4, 12), (400, 4))
    villages = ["".join(f"{n:02}" for n in row) for row in pairs]
    districts = sorted({code[:digits] for code in villages})[1:]
    expected = pd.Index(districts).get_indexer([code[:digits] for code in villages])
    assert matched([f"TH{code}" for code in districts], villages) == list(expected)


def test_cases_in_a_part_that_the_population_lacks():
    codes = AreaCodes(column("40", "52", "53"))
    people = pd.DataFrame(codes.match(column("400101", "4002", "52"))._asdict())
    fine = ["40", "4001", "400101", "40010105", "400209", "520101", "530101", "99"]
    cases = codes.match(column(*fine, "400102", "4003", "400101"))
    assert list(np.flatnonzero(in_unpeopled_parts(cases, people))) == [8, 9]


def test_names_with_prefixes():
    written = ["ต.ในเมือง", "ตำบล ในเมือง", "ตําบลศิลา", "ศิลา", "อำเภอศิลา", "ไม่ทราบ"]
    assert matched(["ในเมือง", "ต.ศิลา"], written) == [0, 0, 1, 1, -1, -2]


@pytest.mark.parametrize("codes", [["TH4001", "TH5201"], ["40", "52"]])
def test_the_same_files_give_a_map_at_each_level(data, codes):
    tambons = output("asr", **forms_parameters(data))
    districts = {"INPUT": to_layer({"code": codes}, squares(2))}
    result = output("asr", **forms_parameters(data) | districts)
    close(result["cases"], [22, 11])
    close(result["pyears"], [tambons["pyears"][:2].sum(), tambons["pyears"][2]])
    close(result["asr"][1], 1.3031212765320443)


@pytest.mark.parametrize("whole", ["40", "4001", "400100", "40010100", "40010105"])
def test_an_area_and_its_parts_are_never_added_up(data, tmp_path, whole):
    people = pd.read_csv(data / "forms/population.csv")
    more = people[people["code"] == 400101].assign(code=whole)
    pd.concat([people, more]).to_csv(tmp_path / "p.csv", index=False)
    provinces = {"INPUT": to_layer({"code": ["40", "52"]}, squares(2))}
    with refused("appears twice"):
        output("asr", **forms_parameters(data, population=tmp_path / "p.csv") | provinces)
