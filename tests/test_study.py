"""cca:study into a folder, and its report."""

import re
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from qgis.core import QgsProject

from tests.support.frames import Log, run, to_frame, to_layer
from tests.support.helpers import close, output
from tools.headless import sample_parameters, thai_parameters

LAYERS = "CASES RASTER WATER STATIONS".split()


def layers_alone(given):
    return {name: given[name] for name in ("INPUT", "POPULATION", *LAYERS)}


def study(log=None, **parameters):
    return run("study", log, predictions=None, MODELS=[0], **parameters)


def text_of(report):
    page = Path(report).read_text("utf-8")
    return re.sub(r"(?s)<style.*?</style>|<svg.*?</svg>|<[^>]*>", " ", page)


@pytest.fixture(scope="module")
def with_kalasin(data, tmp_path_factory):
    """The parameters and the results. Kalasin borrows the people of Khon Kaen's tambons."""
    thai, folder = thai_parameters(), tmp_path_factory.mktemp("kalasin")
    country = to_frame(f"/vsizip/{data}/thailand/tha_admbnda_adm3_rtsd_20220121.zip", True)
    kalasin, people = country.query("ADM1_EN == 'Kalasin'"), pd.read_csv(thai["POPULATION"])
    districts = pd.concat([to_frame(thai["INPUT"], True), kalasin], join="inner", ignore_index=True)
    codes = dict(
        zip(people.query("code // 10000 == 40")["code"].unique(), kalasin["ADM3_PCODE"].str[2:])
    )
    added = people[people["code"].isin(list(codes))].replace({"code": codes})
    pd.concat([people, added]).to_csv(folder / "people.csv", index=False)
    parameters = layers_alone(thai) | {
        "INPUT": to_layer(districts.drop(columns="geometry"), districts["geometry"]),
        "POPULATION": str(folder / "people.csv"),
        "FOLDER": str(folder / "results"),
    }
    return parameters, study(**parameters)


def test_a_province_without_a_registry_is_one_run(with_kalasin):
    results = with_kalasin[1]
    predicted = to_frame(results["predictions"])
    kalasin = predicted[predicted["ADM1_EN"] == "Kalasin"]
    assert kalasin["asr"].isna().all()
    assert kalasin["pred"].notna().all()
    close(to_frame(results["summary"])["asr"].iloc[-1], 9.042262)
    assert to_frame(results["priorities"])["chosen"].sum() == 30
    assert to_frame(results["trends"])["apc"].notna().sum() == 554


def test_the_folder_holds_everything_and_a_rerun_keeps_the_users_project(with_kalasin, project):
    parameters, results = with_kalasin
    folder = Path(results["FOLDER"])
    files = {"study.gpkg", "study.qgz", "report.html", "incidence.html", "model.ccamodel"}
    assert {file.name for file in folder.iterdir()} == files
    assert project.read(str(folder / "study.qgz"))
    nodes = project.layerTreeRoot().findLayers()
    assert all(node.layer().isValid() for node in nodes)
    assert [node.name() for node in nodes if node.isVisible()] == ["Smoothed rates"]
    assert project.mapLayersByName("Smoothed risk by period")[0].temporalProperties().isActive()
    project.setTitle("Mine")
    assert project.write()
    study(**parameters, SEX=2)
    heading = project.mapLayersByName("Smoothed rates")[0].renderer().rootRule().children()[0]
    assert heading.label() == "Smoothed ASR (per 100,000) – females, 2012–2021"
    reopened = QgsProject()
    assert reopened.read(str(folder / "study.qgz"))
    assert reopened.title() == "Mine"
    reopened.clear()


def test_the_report_opens_on_incidence_and_its_tables_can_be_read_back(sample, tmp_path):
    results = study(**layers_alone(sample_parameters(sample)), FOLDER=str(tmp_path))
    page = Path(results["report"]).read_text("utf-8")
    assert (
        re.findall("<h2>(\\w+)", page) == "Cases Where Clusters Whom Quality Models Methods".split()
    )
    first = re.findall("<tr>(.*?)</tr>", page.split("<table")[1], re.S)
    rows = [re.findall("<t[hd]>(.*?)</t", row) for row in first]
    summary = to_frame(results["summary"])
    assert rows[-1][:3] == ["Total", "554", f"{summary['cases'].iloc[-1]:,.0f}"]
    assert [row[4].split()[0] for row in rows[1:]] == [f"{asr:.1f}" for asr in summary["asr"]]
    assert "Smoothed ASR (per 100,000) – both sexes, 2012–2021" in page
    assert re.search('<g fill="url\\(#hatch\\)"><use', page)
    assert "Models" not in text_of(results["incidence_report"])


def test_a_rare_cancer_leaves_no_small_count_in_a_report_or_model_file(sample, tmp_path):
    cases = pd.read_csv(sample / "cases.csv", dtype=str).query("site == 'C22.1'")
    kept = [
        cases[cases["address"].str[1] == str(n + 1)][:count]
        for n, count in enumerate((37, 53, 24, 7))
    ]
    pd.concat(kept).to_csv(tmp_path / "rare.csv", index=False)
    parameters = layers_alone(sample_parameters(sample)) | {"CASES": str(tmp_path / "rare.csv")}
    results = study(**parameters, START_YEAR=2012, END_YEAR=2021, FOLDER=str(tmp_path / "out"))
    south = to_frame(results["summary"]).query("region == 'Synthetic South'").iloc[0]
    assert south["cases"] == 7
    table = " ".join(text_of(results["report"]).split())
    assert "Synthetic South 131 × × ×" in table
    assert "Synthetic Central 124 × × ×" in table  # or the total would give the South's
    assert "Synthetic North 100 37" in table
    assert "lowest in" not in table  # it is the South, which is withheld
    assert "are taken as covered: Synthetic South." in table
    scores = to_frame(results["metrics"]).groupby("region")["rmse"].count()
    assert list(scores.index[scores == 0]) == ["Synthetic South"]
    with zipfile.ZipFile(results["model_file"]) as archive:
        notes = re.search('"notes": "(.*?)"', archive.read("model.json").decode()).group(1)
    assert "Synthetic South" not in notes
    assert output("suppress", INPUT=results["smoothed"])["asr_class"].notna().all()


def test_the_report_of_very_few_cases_has_no_map_and_names_no_district(sample, tmp_path):
    cases = pd.read_csv(sample / "cases.csv", dtype=str).query("site == 'C22.1'")
    cases = cases.query("'2012' < diagnosed < '2022'")
    cases = cases[cases["address"].str[1] != "4"].sample(11, random_state=1)
    cases.assign(age=["", *cases["age"][1:]]).to_csv(tmp_path / "few.csv", index=False)
    parameters = layers_alone(sample_parameters(sample)) | {"CASES": str(tmp_path / "few.csv")}
    log = Log()
    results = study(log, **parameters, START_YEAR=2012, END_YEAR=2021, FOLDER=str(tmp_path / "o"))
    assert "These regions have no case" in log
    assert "<use" not in Path(results["report"]).read_text("utf-8")
    text = text_of(results["report"])
    assert "no case of known age" in text
    assert not any(name in text for name in to_frame(results["rates"])["name"])


def test_without_dates_the_series_are_left_empty_and_the_rest_is_made(sample, tmp_path):
    pd.read_csv(sample / "cases.csv", dtype=str).drop(columns="diagnosed").to_csv(
        tmp_path / "c.csv", index=False
    )
    parameters = layers_alone(sample_parameters(sample)) | {"FOLDER": str(tmp_path / "out")}
    assert len(to_frame(study(**parameters)["trends"])) == 554
    log = Log()
    results = study(
        log, **parameters | {"CASES": str(tmp_path / "c.csv")}, START_YEAR=2012, END_YEAR=2021
    )
    assert "This step is left out. The cases have no dates." in log
    assert [len(to_frame(results[name])) for name in ("series", "trends", "clusters")] == [
        0,
        0,
        554,
    ]
