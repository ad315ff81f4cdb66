"""The `sequence` predictor's heads: perceptrons on the language model's vectors, one for each fold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuseloc.compiled import compiled
from fuseloc.data.known import Labels
from fuseloc.runtime import SERIAL, Runtime

Floats = NDArray[np.float32]
Gradient = Callable[[Floats, Floats], Floats]  # log odds and labels, a column for each protein, to the gradient
NO_FOLD = -1


class Recipe(NamedTuple):
    hidden: int = 512
    epochs: int = 12
    least_steps: int = 400  # small training sets need more passes
    batch: int = 256
    rate: float = 3e-3
    decay: float = 3.2  # over the whole of training, however many steps that takes
    input_dropout: float = 0.2
    dropout: float = 0.3


class Perceptron(NamedTuple):
    hidden: NDArray
    hidden_bias: NDArray
    output: NDArray
    output_bias: NDArray

    def odds(self, vectors: NDArray) -> NDArray[np.float64]:
        # In float64, so that a protein's place in the batch cannot show in its rounded result.
        return np.maximum(vectors.astype(float) @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias


@compiled
def _adamw(weights: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float, kept: float) -> None:
    step, shrink = np.float32(rate), np.float32(kept)
    for i in range(len(weights)):
        mean[i] += np.float32(0.1) * (gradient[i] - mean[i])
        square[i] += np.float32(0.01) * (gradient[i] * gradient[i] - square[i])
        weights[i] = weights[i] * shrink - step * mean[i] / (np.sqrt(square[i]) + np.float32(1e-6))


def _batches(rows: NDArray[np.intp], size: int, random: np.random.Generator) -> Iterator[NDArray[np.int64]]:
    while True:
        yield from np.array_split(random.permutation(rows), max(1, len(rows) // size))


def _dropout(shape: tuple[int, ...], share: float, random: np.random.Generator) -> Floats:
    return (random.integers(256, size=shape, dtype=np.uint8) >= 256 * share) * np.float32(1 / (1 - share))


def _rounded(weights: Floats) -> NDArray[np.float16]:
    """To about a twentieth of their spread, which changes no result and halves the file."""
    step = 2.0 ** np.floor(np.log2(weights.std() / 12 + 1e-9))
    return (np.round(weights / step) * step if weights.ndim > 1 else weights).astype(np.float16)


def _train(
    vectors: Floats,
    labels: Labels,
    shown: NDArray[np.intp],
    gradient_of: Gradient,
    start: NDArray,
    recipe: Recipe,
    seed: int,
) -> Perceptron:
    random, width = np.random.default_rng(seed), vectors.shape[1]
    net = Perceptron(
        random.standard_normal((width, recipe.hidden), np.float32) / np.float32(np.sqrt(width)),
        np.zeros(recipe.hidden, np.float32),
        np.zeros((recipe.hidden, len(start)), np.float32),
        start.astype(np.float32),
    )
    moments = [(np.zeros(part.size, np.float32), np.zeros(part.size, np.float32)) for part in net]
    steps = max(recipe.least_steps, recipe.epochs * len(shown) // recipe.batch)
    size = min(recipe.batch, max(16, 2 * recipe.epochs * len(shown) // steps))
    for step, rows in zip(range(steps), _batches(shown, size, random), strict=False):
        x = vectors[rows] * _dropout((len(rows), width), recipe.input_dropout, random)
        hidden = x @ net.hidden + net.hidden_bias
        passed = (hidden > 0) * _dropout(hidden.shape, recipe.dropout, random)
        hidden *= passed
        odds = net.output.T @ hidden.T + net.output_bias[:, None]
        slope = gradient_of(odds, np.ascontiguousarray(labels[rows].T))
        back = (slope.T @ net.output.T) * passed
        gradients = (x.T @ back, back.sum(axis=0), hidden.T @ slope.T, slope.sum(axis=1))
        pace = min((step + 1) / (0.1 * steps), (steps - step) / (0.9 * steps))
        for part, gradient, (mean, square) in zip(net, gradients, moments, strict=True):
            kept = 1 - 2 * pace * recipe.decay / steps if part.ndim > 1 else 1.0
            _adamw(part.reshape(-1), gradient.reshape(-1), mean, square, pace * recipe.rate, kept)
    return Perceptron(*map(_rounded, net))


@dataclass(frozen=True)
class FoldHeads:
    """Head `k` never saw fold `k`, so a training protein can be scored as if it were new."""

    heads: list[Perceptron]

    @classmethod
    def fit(
        cls,
        vectors: NDArray,
        labels: Labels,
        folds: NDArray[np.int64],
        gradient_of: Gradient,
        start: NDArray,
        recipe: Recipe,
        runtime: Runtime = SERIAL,
        count: int = 0,
    ) -> "FoldHeads":
        """`folds` counts from 0, and `start` has each output's log odds before anything is seen."""
        vectors, count = vectors.astype(np.float32, copy=False), count or int(folds.max()) + 1

        def without(fold: int) -> Perceptron:
            return _train(vectors, labels, np.flatnonzero(folds != fold), gradient_of, start, recipe, fold)

        return cls(list(runtime.map(without, range(count), "Training the sequence heads")))

    def predict(self, vectors: NDArray, folds: NDArray[np.int64]) -> NDArray[np.float64]:
        """Log odds from each protein's own head, or the mean of all heads where its fold is `NO_FOLD`."""
        odds = np.zeros((len(vectors), len(self.heads[0].output_bias)))
        for fold, head in enumerate(self.heads):
            rows = np.flatnonzero((folds == fold) | (folds == NO_FOLD))
            odds[rows] += head.odds(vectors[rows])
        odds[folds == NO_FOLD] /= len(self.heads)
        return odds
