"""Time a contestant in a process of its own, for a fair start and a true peak of memory.

A contestant does its work from file to file a few times and prints the seconds of each. The first
is cold; the quickest is what an analyst who reruns a step waits for.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

from tools.headless import ROOT


class Timing(NamedTuple):
    warm: float  # seconds of the quickest run
    cold: float  # from the start of the process to the end of the first run
    megabytes: float


def measure(command, runs=3, environment=None):
    environment = {**(environment or os.environ), "RUNS": str(runs)}
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env=environment,
            cwd=ROOT,
        )
        marks = [
            (float(line.split()[1]), time.perf_counter())
            for line in process.stdout
            if line.startswith("seconds ")
        ]
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        errors.seek(0)
        assert status == 0, errors.read()[-3000:]
    marks = marks or [(time.perf_counter() - start, time.perf_counter())]
    return Timing(min(seconds for seconds, _ in marks), marks[0][1] - start, usage.ru_maxrss / 1024)


def repeat(work):
    for _ in range(int(os.environ["RUNS"])):
        start = time.perf_counter()
        work()
        print("seconds", time.perf_counter() - start, flush=True)


def in_qgis(algorithm, parameters, runs=3):
    return measure(
        [sys.executable, "-m", "benchmarks.timing", algorithm, json.dumps(parameters)], runs
    )


if __name__ == "__main__":
    from tools import headless

    headless.start()
    import processing
    from qgis.core import QgsProcessingFeedback

    repeat(
        lambda: processing.run(
            sys.argv[1], json.loads(sys.argv[2]), feedback=QgsProcessingFeedback(False)
        )
    )
    os._exit(0)
