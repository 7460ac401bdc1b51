"""Print the figures of docs/accuracy.md. Arguments: any of its tables, by name."""

import sys

import pandas as pd

from tools import headless

SEEDS = range(6)


def show(title, rows):
    table = pd.DataFrame(rows).T
    print(f"\n| {title} | {' | '.join(table)} |\n|{' --- |' * (table.shape[1] + 1)}")
    for name, row in table.iterrows():
        cells = ("" if pd.isna(v) else f"{v:.3f}" if v < 10 else f"{v:,.1f}" for v in row)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


class Tables:
    """Each yields titles with their rows."""

    NAMES = ("models", "halves", "exact", "national", "series", "changes")

    def __init__(self):
        from . import count_accuracy, count_studies, simulations

        self._measures, self._studies, self._drawn = count_accuracy, count_studies, simulations
        self._thai = simulations.thai_study()

    def models(self):
        s, thai = self._drawn, self._thai
        runs = {"reference": [s.measure(thai, SEED=seed + 1) for seed in SEEDS]}
        for shape in s.SHAPES:
            runs[shape] = [s.measure(s.simulate(thai, shape, seed)) for seed in SEEDS]
        figures = {name: pd.DataFrame(map(s.figures, each)) for name, each in runs.items()}
        yield "Shape", {name: table.mean() for name, table in figures.items()}
        yield "Seed of the folds", figures["reference"][["count / forest"]].T

    def halves(self):
        s = self._drawn
        yield (
            "Data",
            {name: s.split_half_deviance(*at, 100) for name, at in s.real_counts().items()},
        )

    def exact(self):
        measure = self._measures.against_exact
        yield "Shape", {each: measure(self._thai, each, range(20)) for each in self._drawn.SHAPES}

    def national(self):
        places, sizes = self._studies.country(), self._thai["expected"].to_numpy()
        rows = {
            f"{km} km, ν {nu}": self._measures.on_matern_field(places, sizes, km, nu, range(3))
            for km, nu in ((10, 1.5), (20, 0.5), (50, 1.5))
        }
        yield "Matérn field", rows

    def series(self):
        every = {name: self._studies.series(name) for name in self._studies.SERIES}
        rows = {name: self._measures.on_real_series(each) for name, each in every.items()}
        yield "Series", rows
        sums = sum(each.peers["forecast"] for each in every.values()).dropna().nsmallest(3)
        sums["cca:trends"] = sum(row["forecast"] for row in rows.values())
        yield "Model", {name: {"sum of forecast deviances": total} for name, total in sums.items()}

    def changes(self):
        measure = self._measures.on_trends
        yield "Shape", {each: measure(self._thai, each, range(20)) for each in self._drawn.SHAPES}


def main(*names):
    headless.start()
    tables = Tables()
    for name in names or Tables.NAMES:
        for title, rows in getattr(tables, name)():
            show(title, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
