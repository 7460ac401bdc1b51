"""One study saved in many forms, by path and as loaded layers."""

import numpy as np
import pandas as pd
import pytest
from qgis.core import (
    QgsFeature,
    QgsProcessingFeatureSourceDefinition,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
)
from qgis.PyQt.QtCore import QUrl

from tests.support.frames import Log, run, to_frame, to_layer
from tests.support.helpers import close, forms_parameters, output, refused

CASES = [
    f"cases{kind}.csv"
    for kind in (
        "",
        "_birth_dates",
        "_blank_rows",
        "_canreg",
        "_semicolon",
        "_sep_line",
        "_spellings",
        "_thai_cp874",
        "_title",
    )
] + ["cases_title.xlsx", "cases_utf16.txt"]
POPULATIONS = [
    f"population_{kind}.csv"
    for kind in ("excel_bands", "shuffled", "thai", "thousands", "totals", "wide")
] + ["population_excel_bands.xlsx"]
BANDS = [*(f"{age}-{age + 4}" for age in range(0, 85, 5)), "85+"]


def load(path, provider):
    if provider == "delimitedtext" and not path.endswith(".xlsx"):
        return QgsVectorLayer(
            f"{QUrl.fromLocalFile(path).toString()}?type=csv&geomType=none",
            "table",
            provider,
        )
    layer = QgsVectorLayer(path, "table")
    return layer if layer.isValid() else path


@pytest.fixture
def check(data):
    expected = pd.read_csv(data / "forms/expected.csv")
    return lambda **parameters: close(
        output("asr", **forms_parameters(data) | parameters)[list(expected)], expected
    )


@pytest.mark.parametrize("provider", [None, "ogr", "delimitedtext"])
@pytest.mark.parametrize(("cases", "population"), list(zip(CASES, POPULATIONS * 2)))
def test_every_form(data, check, cases, population, provider):
    parameters = forms_parameters(data, cases, population)
    if "birth" in cases:
        parameters |= {"CASE_AGE": None, "CASE_BIRTH": "born"}
    if "wide" in population:
        parameters |= {"POP_AGE": None, "POP_COUNT": None, "POP_COLUMNS": BANDS}
    if provider:
        parameters |= {name: load(parameters[name], provider) for name in ("CASES", "POPULATION")}
    check(**parameters)


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("missing_band", ["'age'", "60-64", "Add one"]),
        ("negative", ["'population'", "-12", "Correct"]),
        ("pasted_twice", ["400101", "appears twice", "Remove"]),
    ],
)
def test_refused_forms(data, kind, words):
    with refused(*words):
        run("asr", **forms_parameters(data, population=f"refuse_population_{kind}.csv"))


@pytest.mark.parametrize("seed", range(24))
def test_mixtures(data, check, tmp_path, seed):
    random = np.random.default_rng(seed)

    def pick(*options):
        return options[random.integers(len(options))]

    cases = pd.read_csv(data / "forms/cases_birth_dates.csv", parse_dates=["born", "diagnosed"])
    for name in ("born", "diagnosed"):
        cases[name] = cases[name].map(
            pick(
                lambda d: f"{d.day}/{d.month}/{d.year + 543 * pick(0, 1)}",
                lambda d: f"{d:%m/%d/%Y} 9:30 AM",
                lambda d: f"{d:%B} {d.day}, {d.year}",
                lambda d: f"{d:%d.%m.%Y}",
                lambda d: (d - pd.Timestamp("1899-12-30")).days,
            )
        )
    cases["sex"] = cases["sex"].map(dict(zip(("male", "female"), pick("MF", "12", ("ชาย", "หญิง")))))
    cases["address"] = cases["address"].map(pick("{}03".format, "TH{}".format, "{}.0".format))
    people = pd.read_csv(data / "forms/population.csv")
    people["population"] = people["population"].map(
        pick("{:,}".format, lambda n: f"{n:,}".replace(",", " "), "{},0".format)
    )
    paths = {}
    for name, table in (("CASES", cases), ("POPULATION", people)):
        table = table.rename(columns=pick(str.upper, str.title, " {} ".format))
        text = table.to_csv(
            index=False, sep=pick(*",;\t|"), lineterminator=pick("\n", "\r\n", "\r")
        )
        text = (
            pick("", "ทะเบียนมะเร็ง, 2564\n\n")
            + text
            + pick("", "\n\nSource: registry, 2022\n", "* provisional\n")
        )
        paths[name] = tmp_path / f"ข้อมูล {name}.csv"
        paths[name].write_bytes(text.encode(pick("utf-8", "utf-8-sig", "utf-16", "cp874")))
    check(**{name: str(path) for name, path in paths.items()}, CASE_AGE=None, CASE_BIRTH="born")


def test_a_wide_table_with_the_sex_in_its_headers(data, check, tmp_path):
    people = pd.read_csv(data / "forms/population_totals.csv")
    people["header"] = (
        people["sex"].str.lower().replace({"male": "ชาย", "female": "F"}) + "_" + people["age"]
    )
    wide = people[people["sex"] != "Total"].pivot(
        index=["year", "code"], columns="header", values="population"
    )
    wide.to_csv(tmp_path / "p.csv")
    check(POPULATION=str(tmp_path / "p.csv"), POP_AGE=None, POP_SEX=None, POP_COLUMNS=list(wide))


def test_the_sheet_with_the_columns_is_read_and_logged(data, tmp_path):
    cases, parameters = (
        pd.read_csv(data / "forms/cases.csv"),
        forms_parameters(data, tmp_path / "c.xlsx"),
    )
    with pd.ExcelWriter(tmp_path / "c.xlsx") as book:
        pd.DataFrame({"About": ["A registry"]}).to_excel(book, sheet_name="Notes")
        cases.to_excel(book, sheet_name="2012-21", startrow=3, startcol=1, index=False)
    log = Log()
    assert run("asr", log, **parameters)["CASES_COUNTED"] == 33
    assert "read sheet '2012-21'" in log
    with pd.ExcelWriter(tmp_path / "c.xlsx", mode="a") as book:
        cases.to_excel(book, sheet_name="more")
    with refused("several sheets"):
        run("asr", **parameters)


def test_a_stray_separator_is_refused(data, tmp_path):
    text = (data / "forms/population.csv").read_text().replace("2156", "2,156")
    (tmp_path / "p.csv").write_text(text)
    with refused("p.csv", "row 1", "more cells"):
        run("asr", **forms_parameters(data, population=tmp_path / "p.csv"))


def test_the_names_that_qgis_shows_stand_for_positions(data, check):
    names = dict(
        zip(
            ("CASE_AREA", "CASE_SEX", "CASE_AGE", "CASE_DATE", "CASE_SITE"),
            (f"Field{n}" for n in range(1, 6)),
        )
    )
    check(CASES=str(data / "forms/cases_title.xlsx"), **names)


@pytest.mark.parametrize("name", ["cases_utf16.txt", "cases_title.csv", "cases_title.xlsx"])
def test_open_a_table(data, check, name):
    table = run("readtable", TABLE=str(data / "forms" / name))["OUTPUT"]
    assert table.fields().names() == ["address", "sex", "age", "diagnosed", "site"]
    check(CASES=table)


@pytest.mark.parametrize("provider", ["ogr", "delimitedtext"])
@pytest.mark.parametrize("name", ["cases_thai_cp874.csv", "cases_blank_rows.csv"])
@pytest.mark.parametrize("how", ["filter", "selection"])
def test_filters_and_selections_of_a_misread_file(data, project, provider, name, how):
    layer = project.addMapLayer(load(str(data / "forms" / name), provider))
    condition, source = "\"address\" = '400102'", layer
    if how == "filter":
        assert layer.setSubsetString(condition)
    else:
        layer.selectByExpression(condition)
        source = QgsProcessingFeatureSourceDefinition(layer.id(), True)
    result = output("asr", **forms_parameters(data) | {"CASES": source})
    close(result["asr"], [0, 1.0851145721833548, 0])


def test_unsaved_edits(data, project, tmp_path):
    (tmp_path / "c.csv").write_bytes((data / "forms/cases_thai_cp874.csv").read_bytes())
    layer = project.addMapLayer(QgsVectorLayer(str(tmp_path / "c.csv")))
    layer.startEditing()
    layer.deleteFeature(1)  # a man in 520101
    layer.changeAttributeValue(2, 1, "female")  # a man in 400101
    added = QgsFeature(layer.fields())
    added.setAttributes(["400102", "m", "70", "2015-01-01", "C22.1"])
    layer.addFeature(added)
    result = output("asr", **forms_parameters(data) | {"CASES": layer})
    close(result[["cases_m", "cases_f"]], [[6, 8], [4, 5], [4, 6]])
    layer.rollBack()


def test_a_joined_field(data, project, check):
    layer = project.addMapLayer(QgsVectorLayer(str(data / "forms/cases_thai_cp874.csv")))
    codes = ["400101", "400102", "520101"]
    join = QgsVectorLayerJoinInfo()
    join.setJoinLayer(
        project.addMapLayer(to_layer({"key": codes, "code": [f"TH{c}" for c in codes]}))
    )
    join.setJoinFieldName("key")
    join.setTargetFieldName("address")
    join.setPrefix("j_")
    assert layer.addJoin(join)
    check(CASES=layer, CASE_AREA="j_code")


def test_typed_fields_of_a_geopackage(data, check, tmp_path):
    import processing

    typed = load(str(data / "forms/cases.csv"), "delimitedtext")
    assert "date" in [field.typeName() for field in typed.fields()]
    processing.run("native:savefeatures", {"INPUT": typed, "OUTPUT": str(tmp_path / "c.gpkg")})
    assert len(to_frame(tmp_path / "c.gpkg")) == 40
    check(CASES=str(tmp_path / "c.gpkg"))


@pytest.mark.parametrize("first", ["#{}", "HN: {}", "*** {}"])
def test_a_case_is_never_taken_for_a_note(data, check, tmp_path, first):
    cases = pd.read_csv(data / "forms/cases.csv")
    cases.insert(0, "hn", cases.index.map(first.format))
    cases.assign(remark=["two\nlines", *[""] * 39]).to_csv(tmp_path / "c.csv", index=False)
    check(CASES=str(tmp_path / "c.csv"))


def test_ditto_marks_cannot_swallow_rows(data, tmp_path):
    lines = (data / "forms/cases.csv").read_text().splitlines()
    marks = ["remark", *['"' if n in (5, 15) else "" for n in range(40)]]
    (tmp_path / "c.csv").write_text("\n".join(map(",".join, zip(lines, marks))))
    with refused("line 7", "quotation mark"):
        run("asr", **forms_parameters(data, tmp_path / "c.csv"))


def test_thai_age_bands_in_windows_874(data, check, tmp_path):
    text = (data / "forms/population_thai.csv").read_text("utf-8")
    (tmp_path / "p.csv").write_bytes(text.encode("cp874"))
    check(POPULATION=str(tmp_path / "p.csv"))


def test_western_names_stay_western_and_an_encoding_can_be_given(tmp_path):
    (tmp_path / "t.csv").write_bytes("town,n\nOrléans,1\nBesançon,2\n".encode("cp1252"))
    assert output("readtable", TABLE=str(tmp_path / "t.csv"))["town"][0] == "Orléans"
    assert (
        output("readtable", TABLE=str(tmp_path / "t.csv"), ENCODING="cp874")["town"][0] == "Orl้ans"
    )


def test_text_that_will_not_parse_names_its_encoding(data):
    with refused("read as cp1252", "ENCODING"):
        run("asr", **forms_parameters(data, "cases_thai_cp874.csv"), ENCODING="cp1252")


def test_western_names_in_windows_1252(data, check, tmp_path):
    text = (data / "forms/population.csv").read_text().replace("year", "año")
    (tmp_path / "p.csv").write_bytes(text.encode("cp1252"))
    check(POPULATION=str(tmp_path / "p.csv"), POP_YEAR="año")


def test_a_file_without_a_header_keeps_its_first_rows(data, check, tmp_path):
    cases = pd.read_csv(data / "forms/cases.csv").assign(died=[""] * 25 + ["yes"] * 15)
    cases.to_csv(tmp_path / "c.csv", index=False, header=False)
    names = ("CASE_AREA", "CASE_SEX", "CASE_AGE", "CASE_DATE", "CASE_SITE")
    check(CASES=str(tmp_path / "c.csv"), **{name: f"field_{n}" for n, name in enumerate(names, 1)})


def test_a_workbook_that_counts_from_1904_is_not_read_four_years_early(data, check, tmp_path):
    from openpyxl.utils.datetime import CALENDAR_MAC_1904

    cases = pd.read_csv(data / "forms/cases.csv", parse_dates=["diagnosed"])
    with pd.ExcelWriter(tmp_path / "c.xlsx") as writer:
        writer.book.epoch = CALENDAR_MAC_1904
        cases.to_excel(writer, index=False)
    with refused("1904", "as CSV"):
        check(CASES=str(tmp_path / "c.xlsx"))
    pd.read_excel(tmp_path / "c.xlsx").to_csv(tmp_path / "c.csv", index=False)
    check(CASES=str(tmp_path / "c.csv"))


def test_accents_in_utf8_are_not_taken_for_thai(data, tmp_path):
    text = (data / "forms/population.csv").read_text().replace("male", "Rië Bälé-Seçvôdä", 1)
    (tmp_path / "T.CSV").write_text(text, "utf-8")
    assert output("readtable", TABLE=str(tmp_path / "T.CSV"))["sex"][0] == "Rië Bälé-Seçvôdä"
