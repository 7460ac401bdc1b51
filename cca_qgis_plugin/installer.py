"""Add the optional libraries to the QGIS profile, leaving QGIS's own packages in charge."""

from __future__ import annotations

import importlib
import importlib.metadata
import importlib.util
import json
import shutil
import subprocess  # nosec B404
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path

from qgis.core import QgsApplication

from .core.errors import InputError
from .core.feedback import Feedback
from .core.i18n import tr
from .core.libraries import OPTIONAL, PYQTGRAPH, SCIKIT_LEARN, TORCH, XGBOOST, Library

# Upper estimates, with dependencies.
_MEGABYTES = {SCIKIT_LEARN: 15, XGBOOST: 10, TORCH: 250, PYQTGRAPH: 5}
# On Linux the usual torch is a CUDA build of several GB; its makers publish the CPU build here.
_TORCH_CPU_BUILDS = "https://download.pytorch.org/whl/cpu"


def folder() -> Path:
    """One for each Python, since compiled libraries do not survive an upgrade of it."""
    profile = Path(QgsApplication.qgisSettingsDirPath())
    return profile / "python" / "cca_libraries" / sys.implementation.cache_tag


def _installed() -> list[str]:
    return [str(path) for path in sorted(folder().glob("[!.]*"))]


def activate() -> None:
    """Last on the path, so that nothing in the profile can shadow what QGIS ships."""
    sys.path.extend(path for path in _installed() if path not in sys.path)
    importlib.invalidate_caches()


def deactivate() -> None:
    sys.path[:] = [path for path in sys.path if path not in _installed()]


def missing() -> list[Library]:
    return [library for library in OPTIONAL if importlib.util.find_spec(library.module) is None]


def megabytes(libraries: Sequence[Library]) -> int:
    return sum(_MEGABYTES[library] for library in libraries)


def install(library: Library, wheels: str, feedback: Feedback) -> None:
    """Install from the internet or, if `wheels` names a folder, from that alone.

    `pip install --target` ignores what is installed and would bring a second numpy. So pip first
    plans against this Python, with every present package pinned, and only the plan is installed.
    """
    folder().mkdir(parents=True, exist_ok=True)
    source = ["--no-index", "--find-links", wheels] if wheels else _index(library)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder()) as scratch:
        pins, plan, staged = (Path(scratch, name) for name in ("pins.txt", "plan.json", "files"))
        pins.write_text(_pins(), "utf-8")
        options = ["--only-binary=:all:", *source, "--target", str(staged)]
        planning = [
            "--dry-run",
            "--break-system-packages",
            "--report",
            str(plan),
            "--constraint",
            str(pins),
        ]
        _pip([*options[:-2], *planning, _distribution(library)], feedback)
        planned = [item["metadata"] for item in json.loads(plan.read_text("utf-8"))["install"]]
        _pip([*options, "--no-deps", *(f"{p['name']}=={p['version']}" for p in planned)], feedback)
        # Moved in whole and last, so that a stopped installation leaves nothing half done.
        shutil.rmtree(folder() / library.module, ignore_errors=True)
        staged.rename(folder() / library.module)
    activate()


def _distribution(library: Library) -> str:
    has_cpu_build = library == XGBOOST and sysconfig.get_platform() in ("linux-x86_64", "win-amd64")
    return "xgboost-cpu" if has_cpu_build else library.name


def _index(library: Library) -> list[str]:
    return (
        ["--index-url", _TORCH_CPU_BUILDS] if library == TORCH and sys.platform == "linux" else []
    )


def _pins() -> str:
    versions: dict[str, str] = {}
    for found in importlib.metadata.distributions():
        name, version = found.metadata["Name"], found.metadata["Version"]
        if name and version and version.replace(".", "").isdigit():
            versions.setdefault(name.lower().replace("_", "-"), version)
        elif name in ("numpy", "scipy", "pandas"):
            versions.setdefault(name, version)
    return "\n".join(f"{name}=={version}" for name, version in versions.items())


def _python() -> str:
    """Inside QGIS, sys.executable may be QGIS itself."""
    names = ("python.exe", f"python3.{sys.version_info.minor}", "python3")
    beside = Path(sys.executable).parent
    folders = (Path(sys.prefix), Path(sys.prefix, "bin"), beside, beside / "bin")
    for path in (place / name for place in folders for name in names):
        if path.is_file():
            return str(path)
    raise InputError(tr("QGIS's Python was not found. Install the libraries with its own pip."))


def _pip(arguments: list[str], feedback: Feedback) -> None:
    # pip must see what this QGIS sees, the profile's libraries included, and in the same order.
    start = (
        "import sys, json, runpy; sys.path[:] = json.loads(sys.argv.pop(1)); "
        "runpy.run_module('pip', run_name='__main__')"
    )
    command = [
        _python(),
        "-c",
        start,
        json.dumps([str(p) for p in sys.path]),
        "install",
        "--no-input",
        "--disable-pip-version-check",
        *arguments,
    ]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(  # nosec B603
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            while not _ends_soon(process):
                feedback.check()
        finally:
            process.kill()
            process.wait()
        log.seek(0)
        if process.returncode:
            raise InputError(
                tr(
                    "pip failed. Check the connection and that QGIS's Python has pip 23 or later, "
                    "or install from a folder of wheels. It said: {output}",
                    output=log.read()[-800:].strip(),
                )
            )


def _ends_soon(process: subprocess.Popen[bytes]) -> bool:
    try:
        process.wait(0.2)
    except subprocess.TimeoutExpired:
        return False
    return True
