"""Print the figures of docs/accuracy.md."""

import pandas as pd

from tools import headless

SEEDS = range(6)


def main():
    headless.start()
    from . import simulations as s

    study = s.thai_study()
    rows = {"reference": [s.figures(s.measure(study, SEED=seed + 1)) for seed in SEEDS]}
    for shape in s.SHAPES:
        rows[shape] = [s.figures(s.measure(s.simulate(study, shape, seed))) for seed in SEEDS]
    table = pd.DataFrame({name: pd.DataFrame(runs).mean() for name, runs in rows.items()}).T
    print(table.round(3).to_string())
    print(
        "Count / forest on the reference, by seed:",
        [round(float(r["count / forest"]), 2) for r in rows["reference"]],
    )
    print("\nDeviance of the other half of the cases, over 100 random splits:")
    for name, (areas, crs) in s.real_counts().items():
        deviance = s.split_half_deviance(areas, crs, 100)
        print(f"{name}: count model {deviance['rr']:.1f}, empirical Bayes {deviance['rr_eb']:.1f}")


if __name__ == "__main__":
    main()
