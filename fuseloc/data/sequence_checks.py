"""What a record's header and letters say about whether it is a whole protein."""

import re

from fuseloc.data.proteins import Protein

_LACKS_START = re.compile(r"5prime_partial|type:internal|\bpartial=1[01]|\bpartial start\b|cds_start_NF", re.IGNORECASE)
_LACKS_END = re.compile(r"3prime_partial|type:internal|\bpartial=[01]1|cds_end_NF", re.IGNORECASE)
_PARTIAL = re.compile(r"\(fragments?\)|, partial\b", re.IGNORECASE)  # UniProt and NCBI do not say at which end
_LEAST_KNOWN_SHARE = 0.5


def lacks_start(protein: Protein) -> bool:
    """Whether the sequence starts after the protein's N terminus, by its header or by its first residue.

    >>> [lacks_start(Protein("p", *record)) for record in (("MK", ""), ("GK", ""), ("MK", "type:internal"))]
    [False, True, True]
    """
    header = protein.description
    says_so = _LACKS_START.search(header) or _PARTIAL.search(header)
    return bool(protein.sequence) and bool(says_so or protein.sequence[0] != "M")


def lacks_end(protein: Protein) -> bool:
    """Whether the header says that the sequence may stop before the protein's C terminus."""
    return bool(_LACKS_END.search(protein.description) or _PARTIAL.search(protein.description))


def mostly_unknown(sequence: str) -> bool:
    return sequence.count("X") > (1 - _LEAST_KNOWN_SHARE) * len(sequence)
