"""Run the whole study on synthetic data, and save a project with its maps and a print layout."""

import sys
from pathlib import Path

from tests.support.frames import Log, run

from . import headless


def main(folder):
    headless.start()
    run("sampledata", FOLDER=str(folder / "data"))
    given = headless.sample_parameters(folder / "data")
    print("Running the study on synthetic data…", flush=True)
    log = Log()
    results = run("study", log, **given, predictions=None, FOLDER=str(folder))
    told = ("overall ASR", "screening age", "R²")
    print(*(line for line in log.textLog().splitlines() if any(t in line for t in told)), sep="\n")
    run(
        "layout",
        LAYERS=[results[name] for name in ("smoothed", "trends", "priorities")],
        TITLE="Synthetic study: invented places and patients",
        SOURCE="Synthetic data, which say nothing about real risk.",
        OUTPUT=str(folder / "maps.png"),
    )
    print(f"\nReport:  {results['report']}\nMaps:    {folder}/maps.png")
    print(f"Project: {folder}/study.qgz (`make qgis` opens it)")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
