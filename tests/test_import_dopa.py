"""cca:importdopa on invented files in DOPA's layout."""

import numpy as np
import pandas as pd
import pytest

from tests.support.frames import Log, run, squares, to_frame, to_layer
from tests.support.helpers import close, forms_parameters, output, refused

FIELDS = {"AREA_FIELD": "code", "NAME_FIELD": "ADM3_TH", "PARENT_FIELD": "ADM2_TH"}
TAMBONS = [
    ("TH500101", "ศรีภูมิ", "เมือง"),
    ("TH500102", "สุเทพ", "เมือง"),
    ("TH501501", "หางดง", "หางดง"),
    ("TH501502", "หนองแก๋ว", "หางดง"),
    ("TH501601", "หางดง", "ฮอด"),
]
# For each office, its tambons' people of each sex and single age.
OFFICES = {
    "อำเภอเมืองเชียงใหม่": {"สุเทพ": 1},
    "อำเภอหางดง": {"หางดง": 2, "หนองแก๋ว": 4},
    "อำเภอฮอด": {"หางดง": 8},
    "เทศบาลนครเชียงใหม่ ": {"ศรีภูมิ": 16, "สุเทพ": 32},
    "เทศบาลตำบลหางดง": {"หางดง": 64},
    "เทศบาลตำบลท่าข้าม": {"หางดง": 128},
}
RIGHT = {"TH500101": 16, "TH500102": 33, "TH501501": 66, "TH501502": 4, "TH501601": 136}


def register(offices):
    def line(name, n):
        numbers = [n] * 204 + [0] * 6 + [n, n, 2 * n] + [0] * 3 + [103 * n, 103 * n, 206 * n]
        return "".join(f"{cell}|" for cell in (name, *numbers)) + "\r\n"

    text = line("จังหวัดเชียงใหม่", sum(n for rows in offices.values() for n in rows.values()))
    for office, rows in offices.items():
        text += line(office, sum(rows.values()))
        text += "".join(line(f"ตำบล{name}", n) for name, n in rows.items())
    return text


@pytest.fixture
def dopa(tmp_path):
    def go(text=None, tambons=TAMBONS, name="6812cc50.txt", log=None, **parameters):
        (tmp_path / name).write_bytes((text or register(OFFICES)).encode("cp874"))
        layer = to_layer(
            pd.DataFrame(tambons, columns=list(FIELDS.values())), squares(len(tambons))
        )
        given = {"FILES": [str(tmp_path / name)], "INPUT": layer, "UNMATCHED": "memory:"}
        results = run("importdopa", log, **given | FIELDS | parameters)
        people = to_frame(results["OUTPUT"]).groupby("code")["population"].sum() / 204
        return people.to_dict(), to_frame(results["UNMATCHED"])

    return go


def test_the_files_give_the_population_and_rates_of_the_same_study(data):
    folder = data / "sources/dopa"
    files = sorted(map(str, folder.glob("*.txt")))
    table = run("importdopa", FILES=files, INPUT=str(folder / "districts.geojson"), **FIELDS)
    expected = pd.read_csv(data / "forms/population.csv", dtype={"code": str})
    assert len(to_frame(table["OUTPUT"]).merge(expected)) == len(expected) == 216
    rates = output("asr", **forms_parameters(data) | {"POPULATION": table["OUTPUT"]})
    close(rates["asr"], pd.read_csv(data / "forms/expected.csv")["asr"])


def test_namesakes_get_no_population_until_the_form_is_filled_in(dopa, tmp_path):
    log, path = Log(), tmp_path / "links.csv"
    people, _ = dopa(log=log, UNMATCHED=str(path))
    assert people == {"TH500101": 16, "TH500102": 33, "TH501502": 4}
    assert "TH501501, TH501601" in log
    form = pd.read_csv(path)
    assert list(form["office"]) == ["เทศบาลตำบลหางดง", "เทศบาลตำบลท่าข้าม"]
    assert "TH501601 หางดง (ฮอด)" in form["could_be"][0]

    def filled(*codes):
        form.assign(code=codes).to_csv(path, index=False)
        return dopa(LINKS=str(path))

    assert filled(501501, None)[0] == people
    people, unmatched = filled(501501, "TH501601")
    assert (people, len(unmatched)) == (RIGHT, 0)
    assert filled(501501, 0)[0] == RIGHT | {"TH501601": 8}
    with refused("row 2", "'501699'", "write 0"):
        filled(501501, 501699)


@pytest.mark.parametrize("seed", range(60))
def test_a_tambon_is_right_or_absent_whatever_the_layer_lacks_or_misspells(dopa, seed):
    random = np.random.default_rng(seed)

    def spelt(name):
        return name + "์" * (random.random() < 0.15)

    def mistyped(name):
        return spelt(name) + "ร" * (random.random() < 0.1)

    tambons = [(code, mistyped(a), mistyped(b)) for code, a, b in TAMBONS if random.random() < 0.85]
    offices = {o: {spelt(name): n for name, n in rows.items()} for o, rows in OFFICES.items()}
    people, unmatched = dopa(register(offices), tambons)
    assert people.items() <= RIGHT.items()
    assert len(people) == len(tambons) or len(unmatched)


def test_a_municipality_may_mean_a_namesake_outside_the_layer(dopa):
    assert "TH501501" not in dopa(tambons=TAMBONS[:4])[0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"name": "chiang mai.txt"}, ["chiang mai.txt", "6412cc40.txt"]),
        ({"name": "6812cc40.txt"}, ["No file", "50"]),
        ({"text": register(OFFICES)[:-300]}, ["line 15", "219 numbers"]),
        ({"text": register(OFFICES).rsplit("ตำบลหางดง", 1)[0]}, ["lost or repeated"]),
        ({"text": register(OFFICES) * 2}, ["lost or repeated"]),
        ({"NAME_FIELD": "code"}, ["no Thai names"]),
        ({"AREA_FIELD": "ADM3_TH"}, ["like 400101"]),
    ],
)
def test_refusals(dopa, change, words):
    with refused(*words):
        dopa(**change)


def test_two_months_of_a_year_are_not_added_up(dopa, tmp_path):
    (tmp_path / "6806cc50.txt").write_text(register(OFFICES), "utf-8-sig")
    with refused("6806cc50.txt", "Keep one"):
        dopa(FILES=[str(tmp_path / name) for name in ("6806cc50.txt", "6812cc50.txt")])
