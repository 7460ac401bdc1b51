"""The study's neural network. All sets train at once, as one stack of small networks.

A step on so small a network is nearly all overhead, so a stack costs little more than one. The
networks share nothing: each has its own rows, Adam state and stopping point.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch

from ..arrays import chunks
from ..feedback import Feedback
from ..rows import Fitted, TrainingRows
from .catalogue import Options
from .predictors import Network
from .regression import ScaledRows

_STACK = 24  # bounds memory where there are many regions to leave out


def fit(sets: Sequence[TrainingRows], options: Options, feedback: Feedback) -> Iterator[Fitted]:
    for group in chunks(len(sets), _STACK):
        data = [ScaledRows(training, options) for training in sets[group]]
        stage = feedback.part(group.start / len(sets), group.stop / len(sets))
        with _one_thread():
            results = _train(data, options, stage)
        for scaled, (network, curve) in zip(data, results):
            yield Fitted(scaled.stopped_early(network), curve)


@contextmanager
def _one_thread() -> Iterator[None]:
    """More threads only slow these small products, and can clash with XGBoost's on macOS."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _product(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """a @ b for each network.

    The spare row keeps torch from calling MKL's batched routine. In the QGIS desktop that name
    can resolve to OpenBLAS's routine instead, which crashes the program.
    """
    return torch.bmm(a, b, out=torch.empty(len(a), a.shape[1] + 1, b.shape[2])[:, :-1])


class _Stack:
    """Networks of one shape, each a row of `parameters`."""

    def __init__(self, count: int, inputs: int, options: Options) -> None:
        widths = [inputs, options.whole("NN_HIDDEN_1"), options.whole("NN_HIDDEN_2"), 1]
        self._shapes = [s for a, b in zip(widths, widths[1:]) for s in ((a, b), (1, b))]
        self._sizes = [a * b for a, b in self._shapes]
        limits = np.repeat(np.repeat(widths[:-1], 2) ** -0.5, self._sizes)  # as torch.nn.Linear
        start = np.random.default_rng(options.seed).uniform(-limits, limits)
        self.parameters = torch.tensor(start, dtype=torch.float32).repeat(count, 1)
        self._layers = self._split(self.parameters)
        self._rate, self._decay = (
            options.settings[f"NN_{n}"] for n in ("LEARNING_RATE", "WEIGHT_DECAY")
        )
        self._mean, self._square = (
            torch.zeros_like(self.parameters),
            torch.zeros_like(self.parameters),
        )
        self._steps = torch.zeros(count, 1)

    def _split(self, parameters: torch.Tensor) -> list[torch.Tensor]:
        return [
            p.unflatten(1, shape)
            for p, shape in zip(parameters.split(self._sizes, 1), self._shapes)
        ]

    def _activations(self, x: torch.Tensor) -> list[torch.Tensor]:
        w1, b1, w2, b2, w3, b3 = self._layers
        first = _product(x, w1).add_(b1).relu_()
        second = _product(first, w2).add_(b2).relu_()
        return [x, first, second, _product(second, w3).add_(b3)]

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        return self._activations(x)[-1].squeeze(2)

    def _gradient(self, x: torch.Tensor, y: torch.Tensor, share: torch.Tensor) -> torch.Tensor:
        """Backpropagation, written out because autograd's products would not be `_product`."""
        *inputs, output = self._activations(x)
        slope, parts = (2 * share * (output.squeeze(2) - y)).unsqueeze(2), []
        for layer in (2, 1, 0):
            parts += [slope.sum(1), _product(inputs[layer].mT, slope).flatten(1)]
            if layer:
                slope = _product(slope, self._layers[2 * layer].mT).mul_(inputs[layer].sign())
        return torch.cat(parts[::-1], 1)

    def step(self, x: torch.Tensor, y: torch.Tensor, share: torch.Tensor) -> None:
        """Adam (Kingma and Ba 2015) on mean squared error.

        torch.optim.Adam would also move a network that has run out of batches in this epoch.
        """
        gradient = self._gradient(x, y, share).add_(self.parameters, alpha=self._decay)
        active = share[:, :1].sign()
        self._steps += active
        self._mean.lerp_(gradient, 0.1 * active)
        self._square.lerp_(gradient.square_(), 0.001 * active)
        spread = (self._square / (1 - 0.999**self._steps)).sqrt_().add_(1e-8)
        self.parameters.addcdiv_(
            self._mean * (active / (1 - 0.9**self._steps)), spread, value=-self._rate
        )

    def networks(self, parameters: torch.Tensor) -> list[Network]:
        parts = [part.numpy().astype(float) for part in self._split(parameters)]
        return [
            Network([w[i] for w in parts[0::2]], [b[i, 0] for b in parts[1::2]])
            for i in range(len(parameters))
        ]


def _padded(arrays: Sequence[np.ndarray], length: int) -> torch.Tensor:
    stack = np.zeros((len(arrays), length, *arrays[0].shape[1:]), np.float32)
    for row, values in zip(stack, arrays):
        row[: len(values)] = values
    return torch.from_numpy(stack)


def _tensors(
    data: Sequence[ScaledRows], rows: Sequence[np.ndarray], batch: int
) -> list[torch.Tensor]:
    """x, y, and each row's share of its batch, padded with rows of no share to whole batches."""
    length = math.ceil(max(map(len, rows)) / batch) * batch
    x = _padded([d.x[r] for d, r in zip(data, rows)], length)
    y = _padded([d.y[r] for d, r in zip(data, rows)], length)
    real = _padded([np.ones(len(r)) for r in rows], length).unflatten(1, (-1, batch))
    return [x, y, (real / real.sum(2, keepdim=True).clamp(min=1)).flatten(1)]


def _train(
    data: Sequence[ScaledRows], options: Options, feedback: Feedback
) -> list[tuple[Network, np.ndarray]]:
    stack = _Stack(len(data), data[0].x.shape[1], options)
    shufflers = [np.random.default_rng(options.seed) for _ in data]
    scored = [
        _tensors(data, rows, max(map(len, rows)))
        for rows in ([d.kept for d in data], [d.held_back for d in data])
    ]
    best, lowest = stack.parameters.clone(), np.full(len(data), np.inf)
    waited, epochs, curves = np.zeros(len(data)), np.zeros(len(data), int), []
    batch = options.whole("NN_BATCH_SIZE")
    for _ in feedback.each(range(options.whole("NN_EPOCHS"))):
        running = waited < options.whole("NN_PATIENCE")
        if not running.any():
            break
        order = [shuffler.permutation(d.kept) for shuffler, d in zip(shufflers, data)]
        for x, y, share in zip(*(part.split(batch, 1) for part in _tensors(data, order, batch))):
            feedback.check()
            stack.step(x, y, share)
        squares = [((stack(x) - y) ** 2 * share).sum(1) for x, y, share in scored]
        errors = torch.stack(squares, 1).sqrt().numpy()
        improved = running & (errors[:, 1] < lowest)
        best[improved], lowest[improved] = stack.parameters[improved], errors[improved, 1]
        waited, epochs = np.where(improved, 0, waited + 1), epochs + running
        curves.append(errors)
    history = np.array(curves, float)
    return [(network, history[: epochs[i], i]) for i, network in enumerate(stack.networks(best))]
