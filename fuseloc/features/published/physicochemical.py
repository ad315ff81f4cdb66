"""Physicochemical and secondary-structure descriptors of a whole sequence (docs/features.md lists them)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from fuseloc.features.signals.physics import AMINO_ACIDS, CHARGE, HYDROPATHY, residues, scale


def _by_letter(values: str) -> NDArray[np.float64]:
    return scale(dict(zip(AMINO_ACIDS, map(float, values.split()), strict=True)))


# Each is averaged over the sequence. The last three are the propensities of Chou and Fasman (1978).
_SCALES = {
    "hydropathy": HYDROPATHY,
    "charge": CHARGE,
    "residue mass": _by_letter("71 103 115 129 147 57 137 113 128 113 131 114 97 128 156 87 101 99 186 163"),
    "aliphatic index": scale({"A": 1, "V": 2.9, "IL": 3.9}),
    "aromaticity": scale({"FWY": 1}),
    "disorder-promoting": scale({"ARGQSPEK": 1}),
    "helix": _by_letter("142 70 101 151 113 57 100 108 116 121 145 67 57 111 98 77 83 106 108 69"),
    "sheet": _by_letter("83 119 54 37 138 75 87 160 74 130 105 89 55 110 93 75 119 170 137 147"),
    "turn": _by_letter("66 119 146 74 60 156 95 47 101 59 60 156 152 98 95 143 96 50 96 114"),
}
_STRUCTURES = ("helix", "sheet", "turn")
# Three classes of residue for each property, after Dubchak et al. (1995).
_CLASSES = {
    "hydrophobicity": ("RKEDQN", "GASTPHY", "CLVIMFW"),
    "volume": ("GASTPDC", "NVEQIL", "MHKFRYW"),
    "polarity": ("LIFWCMVY", "PATGS", "HQRKNED"),
    "polarizability": ("GASDT", "CPNVEQIL", "KMHFRYW"),
    "charge": ("KR", "ANCQGHILMFPSTWYV", "DE"),
    "structure": ("EALMQKRH", "VIYCWFT", "GNPSD"),
    "accessibility": ("ALFCGIVW", "RKQEND", "MSPTHY"),
}
_LAGS = (1, 2, 3, 4, 7)
_WINDOW = np.ones(6)

PHYSICOCHEMICAL_FEATURES = (
    *(f"mean {name}" for name in _SCALES),
    *(f"share in {name}" for name in _STRUCTURES),
    *(f"{name} share {letters}" for name, classes in _CLASSES.items() for letters in classes),
    *(f"{name} steps {a} to {b}" for name, classes in _CLASSES.items() for a, b in combinations(classes, 2)),
    *(f"{name} autocovariance {lag}" for name in ("hydropathy", "charge") for lag in _LAGS),
    "isoelectric point",
    "entropy",
)

_INDEX = (scale({letter: place - 20 for place, letter in enumerate(AMINO_ACIDS)}) + 20).astype(np.intp)
_LETTERS = residues(AMINO_ACIDS + "X")
_MEANS = np.array([table[_LETTERS] for table in _SCALES.values()])
_MEMBERS = np.array([[scale({letters: 1})[_LETTERS] for letters in classes] for classes in _CLASSES.values()])
_STEPS = np.array([(np.outer(a, b) + np.outer(b, a)).ravel() for each in _MEMBERS for a, b in combinations(each, 2)])
_PH = np.arange(2, 13, 0.02)
_CHARGE_AT_PH = sum(  # with the pK values of EMBOSS
    np.outer(sign / (1 + 10 ** (sign * (_PH - pk))), scale({letter: 1})[_LETTERS])
    for sign, pks in ((1, {"K": 10.8, "R": 12.5, "H": 6.5}), (-1, {"D": 3.9, "E": 4.1, "C": 8.5, "Y": 10.1}))
    for letter, pk in pks.items()
)
_ENDS_AT_PH = 1 / (1 + 10 ** (_PH - 8.6)) - 1 / (1 + 10 ** (3.6 - _PH))


def _describe(sequence: str) -> NDArray[np.float64]:
    codes, length = residues(sequence), len(sequence)
    index = _INDEX[codes]
    counts = np.bincount(index, minlength=21)
    likeliest = np.argmax([np.convolve(_SCALES[name][codes], _WINDOW, "valid") for name in _STRUCTURES], axis=0)
    centred = [values - values.mean() for values in (HYDROPATHY[codes], CHARGE[codes])]
    return np.concatenate(
        [
            _MEANS @ counts / length,
            np.bincount(likeliest, minlength=3) / len(likeliest),
            (_MEMBERS @ counts).ravel() / length,
            _STEPS @ np.bincount(21 * index[:-1] + index[1:], minlength=441) / length,
            [values[lag:] @ values[:-lag] / length for values in centred for lag in _LAGS],
            [_PH[np.abs(_CHARGE_AT_PH @ counts + _ENDS_AT_PH).argmin()], entr(counts / length).sum()],
        ]
    )


def physicochemical_features(sequences: Sequence[str]) -> NDArray[np.float32]:
    """A row of `PHYSICOCHEMICAL_FEATURES` for each sequence, unscaled. An empty sequence gets zeros."""
    features = np.zeros((len(sequences), len(PHYSICOCHEMICAL_FEATURES)), dtype=np.float32)
    for row, sequence in zip(features, sequences, strict=True):
        if sequence:
            row[:] = _describe(sequence)
    return features
