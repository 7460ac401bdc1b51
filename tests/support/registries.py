"""Sound synthetic registries on the Thai reference's districts and people."""

from functools import cache

import numpy as np
import pandas as pd
from qgis.core import QgsProcessingException, QgsVectorLayer

from tests.support.frames import run, to_frame
from tools.headless import thai_parameters

SOUND = (
    "Plain",
    "A trend of 5% a year",
    "A year that dips by a fifth",
    "Tenfold differences between regions",
    "A childhood cancer",
    "Identical rows without an id",
    "One province of a national file",
    "One year of ten, with a trend and maybe the year that dips",
)


@cache
def _people():
    """The first census, by stratum."""
    table = pd.read_csv(thai_parameters()["POPULATION"]).query("year == 2012")
    return table.assign(first=table["age"].str.extract(r"(\d+)")[0].astype(int))


def sound_cases(kind, seed):
    """From 20 to 60,000 cases, with risk that varies between amphoes and between tambons."""
    random, people = np.random.default_rng([seed, SOUND.index(kind)]), _people()
    count, code, age = round(20 * 3000 ** random.random()), people["code"], people["first"]

    def effect(unit, values):
        group = pd.factorize(code // unit)[0]
        return values(group.max() + 1)[group]

    risk = effect(100, lambda n: random.lognormal(0, 0.3, n))
    risk = risk * effect(1, lambda n: random.lognormal(0, 0.25, n))
    if "Tenfold" in kind:
        risk = risk * effect(
            10_000, lambda n: random.permutation([1, 10, *random.uniform(1, 10, 2)])
        )
    by_age = np.exp(-age / 12) * (age < 20) if "child" in kind else 1 / (1 + np.exp((60 - age) / 6))
    share = people["population"] * risk * by_age * np.where(people["sex"] == "male", 2, 1)
    rows = people.iloc[random.choice(len(people), count, p=share / share.sum())]
    by_year = random.choice([0.95, 1.05]) ** np.arange(10) if "trend" in kind else np.ones(10)
    by_year[random.integers(10)] *= 0.8 if "dips" in kind else 1
    year = 2012 + random.choice(10, count, p=by_year / by_year.sum())
    cases = pd.DataFrame({"address": rows["code"], "sex": rows["sex"]})
    if "Identical" in kind:
        return cases.assign(age=rows["age"], year=year).sort_values(["year", "address"])
    day = (year - 1970).astype("datetime64[Y]") + random.integers(365, size=count).astype("m8[D]")
    return cases.assign(age=rows["first"] + random.integers(5, size=count), diagnosed=day)


def alarm(kind, seed, folder):
    """What the audit said against a sound study, or None."""
    thai, cases = thai_parameters(), sound_cases(kind, seed)
    cases.to_csv(folder / "cases.csv", index=False)
    districts, people = QgsVectorLayer(thai["INPUT"]), thai["POPULATION"]
    if "One province" in kind:
        province = cases["address"].iloc[0] // 10_000
        districts.setSubsetString(f"ADM1_PCODE = 'TH{province}'")
        if seed % 2:
            table, people = pd.read_csv(people), str(folder / "people.csv")
            table[table["code"] // 10_000 == province].to_csv(people, index=False)
    given = {"CASES": str(folder / "cases.csv"), "START_YEAR": 2012, "END_YEAR": 2021}
    if "One year" in kind:
        given |= dict.fromkeys(("START_YEAR", "END_YEAR"), int(cases["diagnosed"].iloc[0].year))
    try:
        rates = to_frame(run("asr", INPUT=districts, POPULATION=people, **given)["OUTPUT"])
    except QgsProcessingException as error:
        return f"{kind}, seed {seed}, {len(cases)} cases: {error}"
    uncovered = rates["cases"].isna().sum()
    return f"{kind}, seed {seed}, {len(cases)} cases: {uncovered} uncovered" if uncovered else None
