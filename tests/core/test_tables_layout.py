"""Finding the header and the rows when no column is asked for by name."""

import numpy as np
import pandas as pd
import pytest

from cca_incidence.cca_qgis_plugin.core.errors import InputError
from cca_incidence.cca_qgis_plugin.core.feedback import Feedback
from cca_incidence.cca_qgis_plugin.core.tables.files import read_sheets, read_text
from cca_incidence.cca_qgis_plugin.core.tables.headers import Request

ROWS = "400101,12,15\n400102,7,130\n400103,9,21\n"


def read(text, *names):
    return read_text(text.encode(), Request("t", names, others=True), Feedback()).frame


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("code,a,b\n", ["code", "a", "b"]),
        ("Cases, 2020\n\ncode,a,b\n", ["code", "a", "b"]),
        ("code,2012,2021\n", ["code", "2012", "2021"]),
        (",2012,2021\n", ["field_1", "2012", "2021"]),
        ("Title\n,a,b\n", ["field_1", "a", "b"]),
        ("code,People,\n,male,female\n", ["code", "People male", "People female"]),
        ("code,a,b\n#adm3+code,#x,#y\n", ["code", "a", "b"]),
        ("code,a,b\n,mm,°C\n", ["code", "a", "b"]),
        ("", ["field_1", "field_2", "field_3"]),
        ("A title\n", ["field_1", "field_2", "field_3"]),
    ],
)
@pytest.mark.parametrize("end", ["", "Fonte: IBGE\n", "---\nDataset: x\nCaveats\n1.\n"])
def test_headers_and_closing_notes(top, names, end):
    table = read(top + ROWS + end)
    assert list(table) == names
    assert list(table.iloc[:, 0]) == ["400101", "400102", "400103"]


def test_merged_cells_name_each_column_under_them():
    text = "code,Male,,Female,\n,0-39,40+,0-39,40+\n400101,1,2,3,4\n400102,5,6,7,8\n"
    assert list(read(text + text)) == ["code", "Male 0-39", "Male 40+", "Female 0-39", "Female 40+"]
    assert list(read(text + text, "code", "female 40+")["female 40+"]) == ["4", "8", "4", "8"]
    assert list(read("code,Age,\n,0-39,40+\n" + ROWS, "40+")["40+"]) == ["15", "130", "21"]


def test_single_ages_are_a_header():
    table = read("name,0,1,2,3,4\nBan A,5,3,8,2,1\nBan B,7,4,4,9,3\n")
    assert (list(table), len(table)) == (["name", *"01234"], 2)


@pytest.mark.parametrize("seed", range(60))
def test_a_patient_is_never_the_header(seed):
    random = np.random.default_rng(seed)
    count = random.integers(2, 80)
    cases = pd.DataFrame(
        {
            "hn": [f"HN{n}" for n in random.permutation(count)],
            "name": ["".join(random.choice(list("กขคงจฉ"), 6)) for _ in range(count)],
            "sex": random.choice(["m", "f"], count),
            "age": random.choice(["7", "64", "80", "unknown", ""], count),
            "date": random.choice(["2016-02-29", "2020-01-13"], count),
            "site": random.choice(["C22.1", "C24.0"], count),
        }
    ).sample(frac=1, axis=1, random_state=seed)
    for header in (True, False):
        text = cases.to_csv(index=False, header=header, sep=random.choice(list(",;\t")))
        table = read(random.choice(["", "Registry\n\n"]) + text)
        assert table.to_numpy().tolist() == cases.to_numpy().tolist()
        assert (list(table) == list(cases)) == header


def test_the_largest_sheet_is_read_unless_another_could_be_meant():
    def sheet(rows, *names):
        return pd.DataFrame([names, *[["1", "2"]] * rows], dtype=object)

    request = Request("t", [], others=True)
    sheets = {"codes": sheet(3, "code", "label"), "cases": sheet(30, "age", "sex")}
    assert len(read_sheets(sheets, request, Feedback())) == 30
    for other in (sheet(2, "age", "sex"), sheet(25, "a", "b")):
        with pytest.raises(InputError, match="cases, more"):
            read_sheets(sheets | {"more": other}, request, Feedback())
