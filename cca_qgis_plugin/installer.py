"""Add libraries to the QGIS profile, leaving QGIS's own packages in charge."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.metadata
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
from .core.libraries import TORCH, XGBOOST, Library

# On Linux the usual torch is a CUDA build of several GB; its makers publish the CPU build here.
_TORCH_CPU_BUILDS = "https://download.pytorch.org/whl/cpu"
_REPAIR = "-repair"  # ends the name of a folder that stands in for a faulty copy elsewhere


def folder() -> Path:
    """One for each Python, since compiled libraries do not survive an upgrade of it."""
    profile = Path(QgsApplication.qgisSettingsDirPath())
    return profile / "python" / "cca_libraries" / sys.implementation.cache_tag


def _installed() -> list[str]:
    return [str(path) for path in sorted(folder().glob("[!.]*"))]


def activate() -> None:
    """Last on the path, so that nothing but a repair can shadow what QGIS ships."""
    deactivate()
    for path in _installed():
        sys.path.insert(0 if path.endswith(_REPAIR) else len(sys.path), path)
    importlib.invalidate_caches()


def deactivate() -> None:
    sys.path[:] = [path for path in sys.path if path not in _installed()]


def megabytes(libraries: Sequence[Library]) -> int:
    return sum(library.megabytes for library in libraries)


def install(library: Library, wheels: str, feedback: Feedback) -> None:
    """Install from the internet or, if `wheels` names a folder, from that alone.

    `pip install --target` ignores what is installed and would bring a second numpy. So pip first
    plans against this Python, with every present package pinned, and only the plan is installed.
    """
    folder().mkdir(parents=True, exist_ok=True)
    source = ["--no-index", "--find-links", wheels] if wheels else _index(library)
    options, wanted = ["--only-binary=:all:", *source], f"{_distribution(library)}>={library.least}"
    earlier = [folder() / f"{library.module}{ending}" for ending in ("", _REPAIR)]
    others = [path for path in sys.path if Path(path) not in earlier]
    elsewhere = importlib.machinery.PathFinder.find_spec(library.module, others) is not None
    with tempfile.TemporaryDirectory(prefix=".", dir=folder()) as scratch:
        pins, plan, staged = (Path(scratch, name) for name in ("pins.txt", "plan.json", "files"))
        pins.write_text(_pins(others, without=library), "utf-8")
        planning = ["--dry-run", "--break-system-packages", "--report", plan, "--constraint", pins]
        _pip([*options, *planning, wanted], others, feedback)
        planned = [item["metadata"] for item in json.loads(plan.read_text("utf-8"))["install"]]
        exact = [f"{package['name']}=={package['version']}" for package in planned]
        _pip([*options, "--target", staged, "--no-deps", wanted, *exact], others, feedback)
        # Moved in whole and last, so that a stopped installation leaves nothing half done.
        for path in earlier:
            shutil.rmtree(path, ignore_errors=True)
        staged.rename(earlier[1] if elsewhere else earlier[0])
    for name in [name for name in sys.modules if name.split(".")[0] == library.module]:
        del sys.modules[name]
    activate()


def _distribution(library: Library) -> str:
    has_cpu_build = library == XGBOOST and sysconfig.get_platform() in ("linux-x86_64", "win-amd64")
    return "xgboost-cpu" if has_cpu_build else library.name


def _index(library: Library) -> list[str]:
    return (
        ["--index-url", _TORCH_CPU_BUILDS] if library == TORCH and sys.platform == "linux" else []
    )


def _pins(path: list[str], without: Library) -> str:
    versions: dict[str, str] = {}
    for found in importlib.metadata.distributions(path=path):
        name, version = found.metadata["Name"], found.metadata["Version"]
        if name and version and version.replace(".", "").isdigit():
            versions.setdefault(name.lower().replace("_", "-"), version)
        elif name in ("numpy", "scipy", "pandas"):
            versions.setdefault(name, version)
    free = (without.name.lower(), _distribution(without))
    return "\n".join(f"{name}=={version}" for name, version in versions.items() if name not in free)


def find_python() -> str:
    """A program that starts this Python. Inside QGIS, sys.executable may be QGIS itself.

    Each candidate is tried: in the macOS bundle only the wrapper named `python` can start.
    """
    names = ("python.exe", "python", f"python3.{sys.version_info.minor}", "python3")
    beside = Path(sys.executable).parent
    folders = (beside, beside / "bin", Path(sys.prefix), Path(sys.prefix, "bin"))
    same_version = f"import sys; sys.exit(sys.hexversion != {sys.hexversion})"
    for path in (place / name for place in folders for name in names):
        if shutil.which(str(path)) and not _call([path, "-c", same_version], Feedback())[0]:
            return str(path)
    raise InputError(tr("QGIS's Python was not found. Install the libraries with its own pip."))


def _pip(arguments: Sequence[object], path: list[str], feedback: Feedback) -> None:
    # pip must see what this QGIS sees, the profile's libraries included, and in the same order.
    start = (
        "import sys, json, runpy; sys.path[:] = json.loads(sys.argv.pop(1)); "
        "runpy.run_module('pip', run_name='__main__')"
    )
    quiet = ["--no-input", "--disable-pip-version-check"]
    status, output = _call(
        [find_python(), "-c", start, json.dumps(path, default=str), "install", *quiet, *arguments],
        feedback,
    )
    if status:
        raise InputError(
            tr(
                "pip failed. Check the connection and that QGIS's Python has pip 23 or later, "
                "or install from a folder of wheels. It said: {output}",
                output=output[-800:].strip(),
            )
        )


def _call(command: Sequence[object], feedback: Feedback) -> tuple[int, str]:
    """A program's exit status and output."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(  # nosec B603
            list(map(str, command)),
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
        return process.returncode, log.read()


def _ends_soon(process: subprocess.Popen[bytes]) -> bool:
    try:
        process.wait(0.2)
    except subprocess.TimeoutExpired:
        return False
    return True
