"""The plain arrays against each library's own predictions."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from cca_incidence.cca_qgis_plugin.core.feedback import Feedback
from cca_incidence.cca_qgis_plugin.core.learners import boosting, forest, network
from cca_incidence.cca_qgis_plugin.core.learners.catalogue import Options
from cca_incidence.cca_qgis_plugin.core.learners.regression import ScaledRows
from cca_incidence.cca_qgis_plugin.core.rows import TrainingRows
from tests.support.helpers import close


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(1)
    x = random.normal(size=(300, 4)).round(1)  # ties fall exactly on XGBoost's thresholds
    y = np.sin(2 * x[:, 0]) + x[:, 1] + random.normal(0, 0.3, 300)
    return TrainingRows(x, np.zeros((300, 3)), np.full(300, -1), y, y, y)


@pytest.mark.parametrize("learner", [forest, boosting])
def test_trees(rows, learner):
    (fitted,) = learner.fit([rows], Options(), Feedback())
    trees = fitted.predictor.function
    z = np.vstack([ScaledRows(rows, Options()).x, np.random.default_rng(2).normal(size=(200, 4))])
    close(replace(trees, native=None)(z), trees.native(z.astype(np.float32)), atol=1e-5)
    assert len(trees.roots) == (500 if learner is forest else fitted.curve[:, 1].argmin() + 1)


def plain_torch(data, epochs):
    """The textbook loop, from the same starting weights and the same order of rows."""
    layers = [torch.nn.Linear(4, 15), torch.nn.Linear(15, 10), torch.nn.Linear(10, 1)]
    stack = network._Stack(1, 4, Options())
    (start,) = stack.networks(stack.parameters)
    for layer, weights, biases in zip(layers, start.weights, start.biases):
        layer.weight.data, layer.bias.data = (
            torch.tensor(weights.T).float(),
            torch.tensor(biases).float(),
        )
    model = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    adam = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=0.0001)
    x, y, random = (
        torch.tensor(data.x).float(),
        torch.tensor(data.y).float(),
        np.random.default_rng(1),
    )
    for _ in range(epochs):
        for batch in torch.tensor(random.permutation(data.kept)).split(32):
            adam.zero_grad()
            torch.nn.functional.mse_loss(model(x[batch])[:, 0], y[batch]).backward()
            adam.step()
    return model(x).detach()[:, 0]


def test_stacked_networks_train_as_separate_ones_do(rows):
    options = Options()
    options.settings["NN_EPOCHS"] = 4
    samples = [rows, rows.take(slice(130))]
    for sample, fitted in zip(samples, network.fit(samples, options, Feedback())):
        data = ScaledRows(sample, options)
        close(
            fitted.predictor.function(data.x),
            plain_torch(data, fitted.curve[:, 1].argmin() + 1),
            atol=1e-4,  # single-precision rounding builds up over the steps
        )
