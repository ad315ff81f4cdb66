"""Proteins with the same sequence, taken as one."""

import numpy as np

from fuseloc.data.proteins import Proteins, digest


class Distinct:
    """The distinct sequences of some proteins, in an order that does not depend on the input's.

    Proteins without a sequence stay apart from each other.

    >>> from fuseloc.data.proteins import Protein
    >>> distinct = Distinct(Proteins([Protein("a", "MK"), Protein("b", "MK"), Protein("c", ""), Protein("d", "")]))
    >>> len(distinct), [distinct.sequences[index] for index in distinct.of]
    (3, ['MK', 'MK', '', ''])
    """

    def __init__(self, proteins: Proteins) -> None:
        keys = [key if p.sequence else digest(f">{p.id}") for p, key in zip(proteins, proteins.digests, strict=True)]
        self.digests = sorted(set(keys))
        index = {key: place for place, key in enumerate(self.digests)}
        self.of = np.array([index[key] for key in keys], dtype=np.intp)  # each protein's sequence
        self.rows = np.unique(self.of, return_index=True)[1]  # a protein for each sequence
        self.sequences = [proteins.sequences[row] for row in self.rows]

    def __len__(self) -> int:
        return len(self.digests)
