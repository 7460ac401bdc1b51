"""Time a contestant in a process of its own, for a fair start and a true peak of memory.

A contestant does its work from file to file a few times and prints the seconds of each. The first
is cold; the quickest is what an analyst who reruns a step waits for.
"""

import json
import os
import subprocess
import sys
import time
from typing import NamedTuple

from tools.headless import ROOT


class Timing(NamedTuple):
    warm: float  # seconds of the quickest run
    cold: float  # from the start of the process to the end of the first run
    megabytes: float


# A child's peak memory starts from its parent's, so a small process starts each contestant.
LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\nkilobytes", usage.ru_maxrss)
sys.exit(status != 0)
"""


def measure(command, runs=3, environment=None):
    options = {"env": {**(environment or os.environ), "RUNS": str(runs)}, "cwd": ROOT, "text": True}
    command, start = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)], time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    ) as process:
        lines = [(line, time.perf_counter() - start) for line in process.stdout]
    assert process.returncode == 0, "".join(line for line, _ in lines[-30:])
    last, total = lines[-1]
    marks = [(float(line.split()[1]), at) for line, at in lines if line.startswith("seconds ")]
    marks = marks or [(total, total)]
    return Timing(min(marks)[0], marks[0][1], int(last.split()[1]) / 1024)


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
