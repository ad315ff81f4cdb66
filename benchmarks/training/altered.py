"""Library proteins made into fragments or shuffled, from which the models learn about such input."""

import random
from functools import cache
from typing import NamedTuple

from fuseloc.data.library import load_library
from fuseloc.data.proteins import digest

CUT = 60  # residues: a presequence or a signal peptide, and some more


class Sample(NamedTuple):
    name: str
    count: int
    curated: bool


FRAGMENTS, SHUFFLED = Sample("fragment", 3000, curated=True), Sample("shuffled", 1500, curated=False)


@cache
def sample(which: Sample) -> list[int]:
    """Rows of the library, drawn by digest."""
    sequences, curated = load_library().sequences, (load_library().table["compartments"] != "").tolist()
    usable = [row for row, own in enumerate(sequences) if len(own) >= 2 * CUT and (curated[row] or not which.curated)]
    return sorted(sorted(usable, key=lambda row: digest(which.name + sequences[row]))[: which.count])


def shuffled(sequence: str) -> str:
    """The same residues in another order, after the same first one."""
    return sequence[0] + "".join(random.Random(sequence).sample(sequence[1:], len(sequence) - 1))


def fragment(sequence: str) -> str:
    return sequence[CUT:]
