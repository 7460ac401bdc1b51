"""Each way of installing, in a new profile outside the checkout."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from cca_incidence.cca_qgis_plugin import installer
from tests.support.frames import run, to_frame
from tests.support.helpers import forms_parameters
from tests.support.profiles import Profile
from tools.headless import ROOT, sample_parameters
from tools.package import version, write_zip


@pytest.fixture
def profile(tmp_path):
    return Profile(tmp_path / "profile")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository") / "source"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", "*_cache", "__pycache__"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "test"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder.as_uri()


@pytest.mark.parametrize("way", ["zip", "clone"])
def test_the_study_runs_through_qgis_process(profile, repository, tmp_path, way):
    if way == "zip":
        shutil.unpack_archive(write_zip(tmp_path), profile.plugins)
    else:
        profile.call("git", "clone", "-q", repository, profile.plugins / "cca_incidence")
    profile.enable()
    log = profile.run_sample_study(**{"MODELS": 0} if way == "clone" else {})
    assert "baseline" in log
    assert "Traceback" not in log
    assert to_frame(profile.folder / "predictions.gpkg")["pred"].notna().sum() == 554


def test_the_zip_is_clean(profile, tmp_path):
    shutil.unpack_archive(path := write_zip(tmp_path), tmp_path / "unpacked")
    with zipfile.ZipFile(path) as archive:
        assert not [name for name in archive.namelist() if "test" in name or "cache" in name]
    assert "No issues identified" in profile.call("bandit", "-r", tmp_path / "unpacked")


SCRIPT = """
import sys
sys.path.insert(0, "site")
from qgis.core import QgsApplication
application = QgsApplication([], False)
application.initQgis()
import processing, cca_incidence
plugin = cca_incidence.classFactory(None)
plugin.initProcessing()
print(processing.run("cca:study", {parameters})["report"], cca_incidence.__file__)
"""


def test_the_wheel_runs_the_study_from_a_script(profile, repository, sample):
    pip = [sys.executable, "-m", "pip"]
    profile.call(*pip, "wheel", "--no-index", "--no-build-isolation", f"git+{repository}")
    wheel = profile.folder / f"cca_incidence-{version()}-py3-none-any.whl"
    profile.call(*pip, "install", "--no-index", "--target", "site", wheel)
    parameters = sample_parameters(sample) | {
        "MODELS": [0],
        "predictions": "memory:",
        "report": "r.html",
    }
    assert "site/cca_incidence" in profile.call(
        sys.executable, "-c", SCRIPT.format(parameters=parameters)
    )
    assert "<svg" in (profile.folder / "r.html").read_text("utf-8")
    with zipfile.ZipFile(wheel) as built, zipfile.ZipFile(write_zip(profile.folder)) as plugin:
        assert {n for n in plugin.namelist() if not n.endswith((".md", "LICENSE"))} <= set(
            built.namelist()
        )


def write_wheel(folder, name, version, requires=()):
    info = f"{name}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {other}\n" for other in requires)
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(
            f"{name}.py",
            f"import {', '.join(['sys', *(r.split('>')[0] for r in requires)])}\n__version__ = "
            f"'{version}'",
        )
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}"
        )
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr(f"{info}/RECORD", "")


def test_libraries_go_into_the_profile_without_a_second_numpy(profile, tmp_path):
    """The plugin's copy asks for a small local library, since the real ones are present here."""
    shutil.unpack_archive(write_zip(tmp_path), profile.plugins)
    table = profile.plugins / "cca_incidence/cca_qgis_plugin/core/libraries.py"
    table.write_text(table.read_text("utf-8").replace('"pyqtgraph"', '"tinyplot"'), "utf-8")
    (tmp_path / "site").mkdir()
    profile.environment["PYTHONPATH"] += f":{tmp_path / 'site'}"
    profile.enable()
    write_wheel(tmp_path, "numpy", "99.0")
    write_wheel(tmp_path, "tinyplot", "2.0", ["numpy>=99"])
    with pytest.raises(AssertionError, match="pip failed"):
        profile.run("environment", INSTALL="true", WHEELS=tmp_path)

    write_wheel(tmp_path, "tinyplot", "1.0", ["numpy", "tinycolour"])
    write_wheel(tmp_path, "tinycolour", "1.0")
    asked = profile.run("environment", WHEELS=tmp_path)
    assert "downloads up to 5 MB" in asked
    assert "not installed" in asked
    profile.run("environment", INSTALL="true", WHEELS=tmp_path)
    assert "tinyplot 1.0 is present" in profile.run("environment")
    installed = (profile.plugins.parent / "cca_libraries").rglob("*.py")
    assert sorted(file.name for file in installed) == ["tinycolour.py", "tinyplot.py"]

    # A broken copy elsewhere on the path hides the profile's, until it is installed again.
    (tmp_path / "site/tinyplot.py").write_text("raise OSError('libomp is absent')")
    assert "failed to load (OSError: libomp is absent)" in profile.run("environment")
    profile.run("environment", INSTALL="true", WHEELS=tmp_path)
    assert "tinyplot 1.0 is present" in profile.run("environment")


def test_missing_and_old_essentials_are_named_without_a_traceback(profile, sample, tmp_path):
    (profile.plugins / "cca_incidence").symlink_to(ROOT)
    (tmp_path / "site").mkdir()
    for name in ("pandas", "scipy"):
        absent = f"raise ModuleNotFoundError(name={name!r})"
        (tmp_path / f"site/{name}.py").write_text(absent)
    (tmp_path / "site/shapely.py").write_text("__version__ = '1.8.5'")
    profile.environment["PYTHONPATH"] += f":{tmp_path / 'site'}"
    profile.enable()
    with pytest.raises(AssertionError) as refusal:
        profile.run("asr", **sample_parameters(sample), OUTPUT=tmp_path / "r.gpkg")
    for told in (profile.run("environment"), str(refusal.value)):
        assert "pandas is needed for every tool, and it is not installed" in told
        assert "version 2.0 or later, and this is 1.8.5. Update it" in told
        assert "Traceback" not in told


def test_the_python_that_starts_is_the_one_chosen(tmp_path, monkeypatch):
    """As in the macOS bundle, where only the wrapper beside QGIS sets PYTHONHOME."""
    scripts = {
        "python": f'exec "{sys.executable}" "$@"',
        f"python3.{sys.version_info[1]}": "exit 1",
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "QGIS"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "Frameworks"))
    assert installer.find_python() == str(tmp_path / "python")


def test_workbooks_need_no_openpyxl(data, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert run("asr", **forms_parameters(data, "cases_title.xlsx"))["CASES_COUNTED"] == 33
