"""How much of the best possible yield a screening plan gets, where the true risks are known."""

from functools import cache

import numpy as np
import pandas as pd

from tools import headless


def yields(seed, total=None):
    """True cases among a tenth of the people, by our plan and by raw rate, over the most possible.

    The truth is the Thai reference's. Each seed draws the cases again; `total` thins them.
    """
    from tests.support.frames import run, to_frame, to_layer

    rates = _rates()
    truth = pd.read_csv(headless.reference_data() / "thailand/simulated/truth.csv")["true_asr"]
    expected = rates["expected"] * (total or rates["cases"].sum()) / rates["cases"].sum()
    risk = truth * expected.sum() / (truth * expected).sum()
    cases = np.random.default_rng(seed).poisson(risk * expected)
    frame = rates[["ADM1_EN", "pop_scr", "exp_scr"]].assign(cases=cases, expected=expected)
    smoothed = run("smoothrates", INPUT=to_layer(frame, rates["geometry"]), REGION="ADM1_EN")
    plan = to_frame(run("priorities", INPUT=smoothed["OUTPUT"])["OUTPUT"])
    true = risk * rates["exp_scr"]

    def of(order):
        ranked = np.argsort(-np.asarray(order))
        people = rates["pop_scr"][ranked].cumsum()
        return np.interp(people.max() / 10, people, true[ranked].cumsum())

    best = of(true / rates["pop_scr"])
    return of(-plan["priority"]) / best, of(cases / expected) / best


@cache
def _rates():
    from tests.support.frames import run, to_frame

    return to_frame(run("asr", **headless.thai_parameters())["OUTPUT"], geometry=True)


def main():
    headless.start()
    print("| Cases | Plan: mean | Plan: least | By raw rate: mean |\n| --- | --- | --- | --- |")
    for total in (1600, 6400, 25_600):
        ours, raw = np.transpose([yields(seed, total) for seed in range(20)])
        print(
            f"| {total:,} | {ours.mean():.3f} | {ours.min():.3f} | {raw.mean():.3f} |", flush=True
        )


if __name__ == "__main__":
    main()
