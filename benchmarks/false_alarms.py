"""How often the audit stops a sound study, or takes covered districts for uncovered."""

import sys
import tempfile
from pathlib import Path

from tools import headless


def main(each=100):
    headless.start()
    from tests.support.registries import SOUND, alarm

    print("| Sound studies | Runs | Alarms |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for kind in SOUND:
            alarms = [a for seed in range(int(each)) if (a := alarm(kind, seed, Path(folder)))]
            print(f"| {kind} | {each} | {len(alarms)} |", flush=True)
            print(*alarms, sep="\n", end="\n" * bool(alarms), file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
