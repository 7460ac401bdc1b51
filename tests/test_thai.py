"""The Thai translation is whole, and changes the words but no result."""

import gettext
import html
import re
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from string import Formatter

import pandas as pd
import pytest
from qgis.core import QgsApplication, QgsVectorLayer
from qgis.PyQt.QtCore import QSettings

from cca_incidence.cca_qgis_plugin.core import i18n
from tests.support import desktop
from tests.support.frames import Log, run, to_frame
from tests.support.profiles import Profile
from tools import generate
from tools.headless import ROOT, sample_parameters

CATALOGUE = generate.TEMPLATE.parent / "th/LC_MESSAGES/cca.po"
THAI = re.compile("[ก-๛]")
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# Symbols and names, which Thai writes as English does.
UNCHANGED = {
    *("ASR", "K-fold", "Moran's I", "RMSE", "R²", "WHO 2000-2025", "XGBoost"),
    *("{map}: {method}", "{model}, R² {r2:.2f}"),
}


@contextmanager
def language(code):
    i18n.set_language(code)
    try:
        yield
    finally:
        i18n.set_language("en")


@pytest.fixture(scope="module")
def translations():
    """Today's messages, with what the compiled catalogue gives for each."""
    with CATALOGUE.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    return {message: compiled.gettext(message) for message in generate.messages()}


def placeholders(text):
    return {parts[1:] for parts in Formatter().parse(text) if parts[1] is not None}


def test_the_catalogue_is_current():
    for path, content in generate.translation_files(CATALOGUE).items():
        assert path.read_bytes() == content, "Run make generate."


def test_every_message_is_in_thai(translations):
    assert {message for message, thai in translations.items() if not THAI.search(thai)} == UNCHANGED


def test_every_message_keeps_its_placeholders_and_paragraphs(translations):
    for message, thai in translations.items():
        assert placeholders(thai) == placeholders(message), message
        assert thai.count("\n") == message.count("\n"), message


def test_names_that_the_user_must_type_are_kept(translations):
    name = re.compile(r"\b(?:\w+_\w+|cca:\w+|C\d\d(?:\.\d)?|\w+\.(?:gpkg|txt)|layername=\w+)")
    for message, thai in translations.items():
        assert set(name.findall(message)) <= set(name.findall(thai)), message


def toolbox_texts():
    registry = QgsApplication.processingRegistry()
    for algorithm in (each.create() for each in registry.providerById("cca").algorithms()):
        yield from (algorithm.displayName(), algorithm.group(), algorithm.shortHelpString())
        for each in (*algorithm.parameterDefinitions(), *algorithm.outputDefinitions()):
            yield each.description()
            yield from getattr(each, "options", list)()
        yield from (field.alias for fields in algorithm.FIELDS.values() for field in fields)


def test_no_text_of_the_toolbox_is_fixed_at_import():
    assert not any(map(THAI.search, toolbox_texts()))
    with language("th"):
        latin = {text for text in toolbox_texts() if not THAI.search(text)}
    units_and_libraries = {"°C", "°F", "scikit-learn", "xgboost", "torch", "pyqtgraph"}
    assert latin - UNCHANGED == units_and_libraries


@pytest.fixture(scope="module")
def studies(sample, tmp_path_factory):
    """The results in English and then in Thai, so that every module is imported in English."""
    people = pd.read_csv(sample / "population.csv", dtype=str)
    gap = tmp_path_factory.mktemp("people") / "population.csv"  # so that a rate has a note
    people[people["code"] != people["code"][0]].to_csv(gap, index=False)
    parameters = sample_parameters(sample) | {"POPULATION": str(gap), "predictions": None}
    made = []
    for code in ("en", "th"):
        with language(code):
            log, folder = Log(), str(tmp_path_factory.mktemp(code))
            results = run("study", log, **parameters, MODELS=[0], FOLDER=folder)
            spots = run("hotspots", INPUT=results["rates"], FIELD="asr")["OUTPUT"]
            made.append(results | {"log": log.textLog().partition("Results: {")[0], "spots": spots})
    return made


def layers_of(results):
    return {
        name: QgsVectorLayer(path)
        for name, path in results.items()
        if isinstance(path, str) and "|layername=" in path and name != "log"
    }


def words_of(report):
    page = Path(report).read_text("utf-8")
    return html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", page))


def test_every_value_of_the_study_is_the_same_in_thai(studies):
    english, thai = (
        {name: to_frame(layer) for name, layer in (layers_of(s) | {"spots": s["spots"]}).items()}
        for s in studies
    )
    assert len(thai) == 18
    for name, frame in english.items():
        pd.testing.assert_frame_equal(thai[name], frame, check_exact=True, obj=name)
    assert "other site" in set(thai["excluded"]["reason"])
    assert "no population" in set(thai["rates"]["rate_note"])
    assert "Not significant" in set(thai["spots"]["cluster"])
    assert set(thai["metrics"]["model"]) == {"lm", "baseline"}


def test_the_thai_report_has_the_same_numbers(studies):
    english, thai = (Counter(NUMBER.findall(words_of(s["report"]))) for s in studies)
    del english["100,000"], thai["100,000"]  # which Thai often writes as a word
    assert english.total() > 500
    assert thai == english


def test_no_english_reaches_the_report_the_log_or_the_layers(studies, translations):
    """A word may stand if the translation itself uses it, or if it is a name in the data."""
    thai = studies[1]
    texts = [re.sub(r"'\S*'", "", text) for text in (words_of(thai["report"]), thai["log"])]
    for layer in (*layers_of(thai).values(), thai["spots"]):
        texts += [field.alias() for field in layer.fields()]
        if layer.isSpatial():
            texts += [item.label() for item in layer.renderer().legendSymbolItems()]
    word = re.compile(r"[A-Za-z_]{2,}")
    known = word.findall(re.sub("{.*?}", "", " ".join(translations.values())))
    data = "Synthetic North Northeast Central South rain_mm temp_c rivers lakes numpy scipy".split()
    assert set(word.findall(" ".join(texts))) - {*known, *data} == set()


def test_the_real_desktop_in_thai(needs, tmp_path):
    profile = Profile(tmp_path)
    (profile.plugins / "cca_incidence").symlink_to(ROOT)
    file = tmp_path / "profiles/default/QGIS/QGIS3.ini"
    settings = QSettings(str(file), QSettings.Format.IniFormat)
    # What docs/tutorial-th.md has the user set.
    settings.setValue("locale/overrideFlag", True)
    settings.setValue("locale/globalLocale", "th_TH")
    settings.setValue("locale/userLocale", "en_US")
    settings.sync()
    display = [needs("xvfb-run"), "-a", "-s", "-screen 0 1366x768x24"]
    assert "scenario passed" in desktop.launch(profile, "tests.support.thai_visit:visit", *display)
    profile.environment["QT_QPA_PLATFORM"] = "offscreen"
    assert "cca:study\tประมวลผลการศึกษาทั้งหมด" in profile.call("qgis_process", "list")
