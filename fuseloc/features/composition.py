"""How often each residue, and each pair of residues, occurs in a sequence."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RESIDUES = "ARNDCQEGHILKMFPSTWYV"
UNKNOWN = len(RESIDUES)  # the code of every other letter
_CODES = np.full(256, UNKNOWN, dtype=np.uint8)
_CODES[list(RESIDUES.encode())] = np.arange(UNKNOWN)


def encode(sequence: str) -> NDArray[np.uint8]:
    """Each residue's place in `RESIDUES`.

    >>> encode("ARX").tolist()
    [0, 1, 20]
    """
    return _CODES[np.frombuffer(sequence.encode("ascii", "replace"), dtype=np.uint8)]


def residue_composition(sequences: Sequence[str]) -> NDArray[np.float32]:
    """The share of each of the 20 residues."""
    counts = np.zeros((len(sequences), UNKNOWN), dtype=np.float32)
    for row, sequence in enumerate(sequences):
        counts[row] = np.bincount(encode(sequence), minlength=UNKNOWN)[:UNKNOWN]
    return _shares(counts)


def pair_composition(sequences: Sequence[str], gap: int = 0) -> NDArray[np.float32]:
    """The share of each of the 400 ordered pairs of residues that have `gap` others between them.

    >>> pair_composition(["ARAR"], gap=1)[0, [0, 21]].tolist()  # A.A and R.R
    [0.5, 0.5]
    """
    counts = np.zeros((len(sequences), UNKNOWN**2), dtype=np.float32)
    for row, sequence in enumerate(sequences):
        codes = encode(sequence).astype(np.intp)
        left, right = codes[: -gap - 1], codes[gap + 1 :]
        counts[row] = np.bincount((left * UNKNOWN + right)[np.maximum(left, right) < UNKNOWN], minlength=UNKNOWN**2)
    return _shares(counts)


def _shares(counts: NDArray[np.float32]) -> NDArray[np.float32]:
    counts /= np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return counts
