"""A small convolutional network that scores each residue, from the letters and the language model's states."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuseloc.compiled import compiled
from fuseloc.features.signals.physics import AMINO_ACIDS, Residues, residues

Floats = NDArray[np.float32]
LETTER_ROWS = np.full(256, len(AMINO_ACIDS))  # all rare letters share the last row
LETTER_ROWS[residues(AMINO_ACIDS)] = np.arange(len(AMINO_ACIDS))


@compiled
def residual_block(features: Floats, kernel: Floats, bias: Floats, dilation: int) -> None:
    """Adds to `features`, in place, their rectified convolution over three residues `dilation` apart."""
    length, width = features.shape
    taps = features @ kernel
    zeros = np.zeros(width, np.float32)
    for place in range(length):
        before = taps[place - dilation, :width] if place >= dilation else zeros
        after = taps[place + dilation, 2 * width :] if place + dilation < length else zeros
        here, row = taps[place, width : 2 * width], features[place]
        for channel in range(width):
            row[channel] += max(before[channel] + here[channel] + after[channel] + bias[channel], np.float32(0))


class ConvolutionalNetwork(NamedTuple):
    """Residual blocks whose dilation doubles from 1. A residue that has no state enters by its letter alone."""

    letters: Floats  # letter by channel
    from_states: Floats  # state by channel
    state_bias: Floats
    kernels: Floats  # block by channel by the channels of three taps
    biases: Floats  # block by channel
    outputs: Floats  # channel by score

    def inputs(self, codes: Residues, states: Floats, first: int) -> Floats:
        """The features before the first block. The arguments are those of `scores`."""
        features = self.letters.take(LETTER_ROWS[codes], axis=0)
        seen = states @ self.from_states + self.state_bias
        head, tail = seen[:first], seen[first:]
        features[: len(head)] += head
        features[len(codes) - len(tail) :] += tail
        return features

    def scores(self, codes: Residues, states: Floats, first: int) -> Floats:
        """Scores each residue.

        Args:
            codes: The residues.
            states: A row for each of the first `first` residues; any further rows are those of the last residues.
            first: Where the backbone's cut leaves the N terminus.

        Returns:
            A row for each residue, and a column for each output.
        """
        features = self.inputs(codes, states, first)
        for block, (kernel, bias) in enumerate(zip(self.kernels, self.biases, strict=True)):
            residual_block(features, kernel, bias, 2**block)
        return features @ self.outputs
