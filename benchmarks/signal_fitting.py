"""Fits a `ConvolutionalNetwork` by backpropagation, one protein at a time."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuseloc.compiled import compiled
from fuseloc.features.signals.convolution import LETTER_ROWS, ConvolutionalNetwork, Floats, residual_block
from fuseloc.features.signals.physics import Residues

_STEPS_PER_DEVIATION = 24  # of the int8 states, which so reach five standard deviations


class Example(NamedTuple):
    codes: Residues
    states: NDArray[np.int8]  # from `StateScale.packed`
    gradient: Callable[[Floats, np.random.Generator], Floats]  # of the loss, by the network's scores


class Schedule(NamedTuple):
    width: int
    blocks: int
    epochs: int
    rate: float = 4e-3
    decay: float = 0.05
    dropout: float = 0.3  # of the states' channels
    blind: float = 0.1  # the share of proteins that are shown without states
    batch: int = 32


class StateScale(NamedTuple):
    """Each channel's mean and deviation, to hold the states of all training proteins in a byte each."""

    centre: Floats
    spread: Floats

    def packed(self, states: NDArray) -> NDArray[np.int8]:
        standard = (states.astype(np.float32) - self.centre) * (_STEPS_PER_DEVIATION / self.spread)
        return standard.round().clip(-127, 127).astype(np.int8)

    def unpacked(self, packed: NDArray[np.int8]) -> Floats:
        return packed * (self.spread / _STEPS_PER_DEVIATION) + self.centre


class AdamW:
    """Loshchilov and Hutter's optimiser, with a short warm-up and then a linear decay. It works in place."""

    def __init__(self, weights: Sequence[Floats], steps: int, rate: float, decay: float) -> None:
        self.weights, self.steps, self.rate, self.decay, self.done = weights, steps, rate, decay, 0
        self.moments = [(np.zeros_like(array), np.zeros_like(array)) for array in weights]

    def step(self, gradients: Sequence[Floats]) -> None:
        self.done += 1
        rate = self.rate * min(20 * self.done / self.steps, 1 - self.done / self.steps)
        for array, gradient, (mean, square) in zip(self.weights, gradients, self.moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            array -= rate * (mean / (np.sqrt(square / (1 - 0.99**self.done)) + 1e-6) + self.decay * array)


@compiled
def _back_through_block(before: Floats, after: Floats, gradient: Floats, dilation: int) -> Floats:
    """The gradient by a block's three taps, from that by its output."""
    length, width = before.shape
    by_taps = np.zeros((length, 3 * width), np.float32)
    for place in range(length):
        for channel in range(width):
            by_taps[place, width + channel] = gradient[place, channel] * (
                after[place, channel] > before[place, channel]
            )
    for place in range(dilation, length):
        for channel in range(width):
            by_taps[place - dilation, channel] = by_taps[place, width + channel]
            by_taps[place, 2 * width + channel] = by_taps[place - dilation, width + channel]
    return by_taps


def _add_gradients(
    network: ConvolutionalNetwork,
    sums: ConvolutionalNetwork,
    example: Example,
    first: int,
    schedule: Schedule,
    random: np.random.Generator,
) -> None:
    packed = example.states[:0] if random.random() < schedule.blind else example.states
    kept = random.random(packed.shape[1], np.float32) >= schedule.dropout
    states = packed.astype(np.float32)
    states *= kept * np.float32(1 / (1 - schedule.dropout) / _STEPS_PER_DEVIATION / packed.shape[1] ** 0.5)
    layers = [network.inputs(example.codes, states, first)]
    for block, (kernel, bias) in enumerate(zip(network.kernels, network.biases, strict=True)):
        layers.append(layers[-1].copy())
        residual_block(layers[-1], kernel, bias, 2**block)

    by_scores = example.gradient(layers[-1] @ network.outputs, random)
    sums.outputs[:] += layers[-1].T @ by_scores
    gradient, width, ones = by_scores @ network.outputs.T, schedule.width, np.ones(len(example.codes), np.float32)
    for block in reversed(range(schedule.blocks)):
        by_taps = _back_through_block(layers[block], layers[block + 1], gradient, 2**block)
        sums.kernels[block] += layers[block].T @ by_taps
        sums.biases[block] += ones @ by_taps[:, width : 2 * width]
        gradient += by_taps @ network.kernels[block].T
    sums.letters[:] += np.eye(len(network.letters), dtype=np.float32).take(LETTER_ROWS[example.codes], 0).T @ gradient
    head = min(first, len(states))
    seen = np.concatenate([gradient[:head], gradient[len(gradient) - len(states) + head :]])
    sums.from_states[:] += states.T @ seen
    sums.state_bias[:] += ones[: len(seen)] @ seen


def fit_network(
    examples: Sequence[Example], outputs: int, first: int, scale: StateScale, schedule: Schedule
) -> ConvolutionalNetwork:
    """A network for states as the backbone gives them. `first` is where its cut leaves the N terminus."""
    random, width, blocks = np.random.default_rng(0), schedule.width, schedule.blocks
    starts = [
        ((LETTER_ROWS.max() + 1, width), 0.3),
        ((len(scale.centre), width), 0.1),
        (width, 0),
        ((blocks, width, 3 * width), 0.5 * (3 * width) ** -0.5),
        ((blocks, width), 0),
        ((width, outputs), 0.02),
    ]
    network = ConvolutionalNetwork(*(random.normal(0, size, shape).astype(np.float32) for shape, size in starts))
    batches = len(examples) // schedule.batch
    optimiser = AdamW(network, schedule.epochs * batches, schedule.rate, schedule.decay)
    for _ in range(schedule.epochs):
        for batch in np.array_split(random.permutation(len(examples)), batches):
            sums = ConvolutionalNetwork(*map(np.zeros_like, network))
            for row in batch:
                _add_gradients(network, sums, examples[row], first, schedule, random)
            optimiser.step(sums)
    from_states = network.from_states / (scale.spread[:, None] * np.float32(len(scale.spread) ** 0.5))
    return network._replace(from_states=from_states, state_bias=network.state_bias - scale.centre @ from_states)
