"""A set of proteins, as read from a FASTA file."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_UNIPROT_ID = re.compile(r"(?:sp|tr)\|([^|]+)\|")


class Protein(NamedTuple):
    id: str  # the first word of the header, unchanged
    sequence: str  # upper-case letters only; empty if the record had none
    description: str = ""  # the rest of the header: a source of aliases, never of features
    note: str = ""  # what was odd about the record


def digest(sequence: str) -> bytes:
    """A sequence's identity, for caches and for recognising training proteins."""
    return hashlib.blake2b(sequence.encode(), digest_size=16).digest()


def accession(protein_id: str) -> str:
    """The bare accession of a UniProt id, or else the id.

    >>> accession("sp|P04637|P53_HUMAN"), accession("YAL001C")
    ('P04637', 'YAL001C')
    """
    found = _UNIPROT_ID.match(protein_id)
    return found[1] if found else protein_id


@dataclass(frozen=True)
class Proteins:
    """Proteins with distinct ids. Arrays elsewhere have one row for each, in this order."""

    records: Sequence[Protein]

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[Protein]:
        return iter(self.records)

    @cached_property
    def ids(self) -> list[str]:
        return [protein.id for protein in self.records]

    @cached_property
    def sequences(self) -> list[str]:
        return [protein.sequence for protein in self.records]

    @cached_property
    def has_sequence(self) -> NDArray[np.bool_]:
        return np.array([bool(sequence) for sequence in self.sequences], dtype=bool)

    @cached_property
    def digests(self) -> list[bytes]:
        return [digest(sequence) for sequence in self.sequences]

    @property
    def canonical_order(self) -> NDArray[np.int64]:
        """The rows, sorted by sequence, so that no sum or sample can depend on the order of the file."""
        keys = list(zip(self.digests, self.ids, strict=True))
        return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)

    def take(self, rows: Iterable[int]) -> "Proteins":
        return Proteins([self.records[row] for row in rows])
