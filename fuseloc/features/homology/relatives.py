"""Recognises a training protein, or an isoform or near copy of one, without keeping any sequence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fuseloc.data.proteins import digest

_WORD = 10  # residues; unrelated proteins almost never share a word this long
_KEPT, _SOUGHT = 10, 32  # words in a stored sketch and in a query's, which may be the longer isoform
_LEAST_SHARED = 2
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, power + 1, 2**64) for power in range(_WORD)], np.uint64)


def _sketch(sequence: str, size: int) -> NDArray[np.uint32]:
    """A MinHash sketch: the `size` words with the lowest hashes, each stored as its hash's low 32 bits."""
    if len(sequence) < _WORD:
        return np.empty(0, np.uint32)
    hashes = np.correlate(np.frombuffer(sequence.encode(), np.uint8).astype(np.uint64), _MULTIPLIERS)
    hashes = (hashes ^ (hashes >> np.uint64(29))) * _MULTIPLIERS[0]
    hashes.sort()
    return hashes[np.r_[True, hashes[1:] != hashes[:-1]]][:size].astype(np.uint32)


def _short_digests(sequences: Sequence[str]) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(digest(sequence)[:8] for sequence in sequences), "<u8")


def _look_up(keys: NDArray, values: NDArray[np.int8], wanted: NDArray) -> NDArray[np.int64]:
    if not len(keys):
        return np.full(len(wanted), -1)
    rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[rows] == wanted, values[rows], -1).astype(np.int64)


@dataclass(frozen=True)
class Relatives:
    """Sorted sequence digests and sketch words, each with the fold of the protein that it came from."""

    digests: NDArray[np.uint64]
    digest_folds: NDArray[np.int8]
    words: NDArray[np.uint32]
    word_folds: NDArray[np.int8]

    @classmethod
    def of(cls, sequences: Sequence[str], folds: NDArray[np.int64]) -> "Relatives":
        digests, first = np.unique(_short_digests(sequences), return_index=True)
        sketches = [_sketch(sequence, _KEPT) for sequence in sequences]
        pairs = np.unique(np.concatenate(sketches).astype(np.int64) << 8 | np.repeat(folds, list(map(len, sketches))))
        words, rows, counts = np.unique(pairs >> 8, return_index=True, return_counts=True)
        alone = counts == 1  # a word that occurs in several folds, such as a repeat, is dropped
        return cls(
            digests,
            folds[first].astype(np.int8),
            words[alone].astype(np.uint32),
            (pairs[rows[alone]] & 255).astype(np.int8),
        )

    def folds(self, sequences: Sequence[str]) -> NDArray[np.int64]:
        """The fold of each sequence or of its nearest relative, or -1 if it has neither."""
        folds = _look_up(self.digests, self.digest_folds, _short_digests(sequences))
        for row in np.flatnonzero(folds < 0).tolist():
            found = _look_up(self.words, self.word_folds, _sketch(sequences[row], _SOUGHT))
            for fold, shared in Counter(found[found >= 0].tolist()).most_common(1):
                folds[row] = fold if shared >= _LEAST_SHARED else -1
        return folds
