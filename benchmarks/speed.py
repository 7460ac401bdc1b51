"""Print the tables of docs/speed.md. Arguments: the folder of environments, then any parts."""

import sys
from pathlib import Path

from tools import headless

RACES = (
    "elevation",
    "water",
    "climate",
    "rates",
    "series",
    "scan",
    "trends",
    "forest",
    "network",
    "counts",
    "study",
)
SCALE = ("tenfold", "awkward", "country", "provinces", "interfaces")


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def main(home, *parts):
    headless.start()
    from .inputs import Inputs
    from .races import Races
    from .scale import Scale

    inputs, parts = Inputs(Path(home, "bench")), parts or RACES + SCALE
    races, scale = Races(inputs, Path(home, "peers")), Scale(inputs)
    header(
        "Step",
        "Peer",
        "Ours (s)",
        "Peer (s)",
        "Ratio",
        "Goal",
        "Ratio from cold",
        "Ours (MB)",
        "Peer (MB)",
    )
    for part in (part for part in parts if part in RACES):
        for label, ours, peer, theirs, goal in getattr(races, part)():
            ratio = theirs.warm / ours.warm
            verdict = f"{goal}, {'met' if ratio >= goal else 'missed'}" if goal else "none"
            times = (f"{ours.warm:.2f}", f"{theirs.warm:.2f}", f"{ratio:.1f}", verdict)
            row(
                label,
                peer,
                *times,
                f"{theirs.cold / ours.cold:.1f}",
                f"{ours.megabytes:.0f}",
                f"{theirs.megabytes:.0f}",
            )
    for part in (part for part in parts if part not in RACES):
        header(part.capitalize(), "Seconds", "Peak MB")
        for label, timing in getattr(scale, part)():
            row(label, f"{timing.warm:.2f}", f"{timing.megabytes:.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
