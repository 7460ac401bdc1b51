"""The study's network under every scheme, as a plain torch loop for each fold."""

import copy
import sys

import numpy as np
import pandas as pd
import torch
from sklearn.cluster import KMeans
from torch import nn

from benchmarks.timing import repeat

PREDICTORS = ["elev_mean", "water_km", "rain_mm", "temp_c", "pop_dens"]


def fit(x, y):
    model = nn.Sequential(
        nn.Linear(5, 15), nn.ReLU(), nn.Linear(15, 10), nn.ReLU(), nn.Linear(10, 1)
    )
    adam = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=0.0001)
    held, kept = torch.randperm(len(y)).tensor_split([len(y) // 5])
    lowest, best, waited = np.inf, None, 0
    for _ in range(200):
        for batch in kept[torch.randperm(len(kept))].split(32):
            adam.zero_grad()
            nn.functional.mse_loss(model(x[batch])[:, 0], y[batch]).backward()
            adam.step()
        with torch.no_grad():
            error = nn.functional.mse_loss(model(x[held])[:, 0], y[held]).item()
        waited += 1
        if error < lowest:
            lowest, best, waited = error, copy.deepcopy(model), 0
        if waited == 20:
            break
    return best


def all_schemes(output, path):
    torch.manual_seed(1)
    table, rng = pd.read_csv(path), np.random.default_rng(1)
    x, y = np.log1p(table[PREDICTORS].to_numpy()), table["asr"].to_numpy()
    x, scaled = (torch.tensor((v - v.mean(0)) / v.std(0)).float() for v in (x, y))
    fold, predicted = rng.permutation(len(y)) % 5, np.zeros(len(y))
    blocks = KMeans(5, random_state=1).fit_predict(table[["x", "y"]])
    for group in (blocks, pd.factorize(table["ADM1_EN"])[0], fold):
        for test in (group == value for value in np.unique(group)):
            predicted[test] = fit(x[~test], scaled[~test])(x[test]).detach()[:, 0]
    for rows in (rng.random(len(y)) < 0.7, slice(None)):
        fit(x[rows], scaled[rows])
    pd.DataFrame({"r2": [1 - np.mean((predicted - scaled.numpy()) ** 2)]}).to_csv(output)


if __name__ == "__main__":
    torch.set_num_threads(1)  # quicker than more, on a network this small
    repeat(lambda: all_schemes(*sys.argv[1:]))
