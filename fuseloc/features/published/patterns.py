"""PROSITE's pattern language, and a search of a whole proteome at once."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuseloc.features.signals.physics import residues

_ELEMENT = re.compile(r"(?:([A-Zx<>])|\[([A-Z<>]+)\]|\{([A-Z]+)\})(?:\((\d{1,4})(?:,(\d{1,4}))?\))?-?")


class Element(NamedTuple):
    letters: frozenset[str]  # `<` and `>` stand for the two ends
    fewest: int
    most: int


def parse_pattern(text: str) -> list[Element] | None:
    """The elements of a pattern such as `<M-x(2,4)-[ST]-{P}.`, or None if it is not one."""
    text = text.removesuffix(".")
    if not text or _ELEMENT.sub("", text):
        return None
    elements = []
    for single, allowed, barred, fewest, most in _ELEMENT.findall(text):
        letters = set(ascii_uppercase) - set(barred) if barred or single in ("x", "X") else set(single or allowed)
        elements.append(Element(frozenset(letters), int(fewest or 1), int(most or fewest or 1)))
    return elements


class PatternSearch:
    """Each residue is one bit of a long integer, so one step of a pattern moves all its partial matches.

    It is some ten times as fast as regular expressions, and no pattern can make it backtrack.

    >>> PatternSearch(["MKDEL", "MKDELA"]).matches([parse_pattern("[KH]-D-E-L>.")]).tolist()
    [True, False]
    """

    def __init__(self, sequences: Sequence[str]) -> None:
        text = residues("".join(f"<{sequence}> " for sequence in sequences))
        self._size = len(text)
        self._starts = np.flatnonzero(text == ord("<"))
        self._bits = {
            letter: int.from_bytes(np.packbits(text == ord(letter), bitorder="little").tobytes(), "little")
            for letter in f"{ascii_uppercase}<>"
        }
        self._any_residue = reduce(or_, map(self._bits.__getitem__, ascii_uppercase))

    def _where(self, letters: frozenset[str]) -> int:
        if len(letters) == len(ascii_uppercase):
            return self._any_residue
        return reduce(or_, map(self._bits.__getitem__, letters), 0)

    def _ends(self, pattern: Sequence[Element]) -> int:
        reached = (1 << self._size) - 1
        for letters, fewest, most in pattern:
            allowed = self._where(letters)
            for repeat in range(most):
                moved = (reached & allowed) << 1
                reached = moved if repeat < fewest else moved | reached
            if not reached:
                break
        return reached

    def matches(self, alternatives: Iterable[Sequence[Element]]) -> NDArray[np.bool_]:
        """Which sequences have any of these patterns."""
        ends = reduce(or_, map(self._ends, alternatives), 0).to_bytes(self._size // 8 + 1, "little")
        bits = np.unpackbits(np.frombuffer(ends, np.uint8), bitorder="little").view(bool)
        return np.logical_or.reduceat(bits, self._starts)
