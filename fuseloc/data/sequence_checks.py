"""What a record's header and letters say about whether it is a whole protein."""

import re

from fuseloc.data.proteins import Protein

# The marks of TransDecoder, Prodigal and Ensembl. UniProt's and NCBI's do not say which end is missing.
_LACKS_START = re.compile(r"5prime_partial|type:internal|\bpartial=1[01]|cds_start_nf")
_LACKS_END = re.compile(r"3prime_partial|type:internal|\bpartial=[01]1|cds_end_nf")
_LACKS_EITHER = re.compile(r"\(fragments?\)(?= os=|$)|(^|, )partial(?= \[|$)")
_WORDS = ("partial", "internal", "fragment", "_nf")  # a quick test before the patterns


def _marked(protein: Protein, pattern: re.Pattern[str]) -> bool:
    header = protein.description.lower()
    return any(word in header for word in _WORDS) and bool(pattern.search(header) or _LACKS_EITHER.search(header))


def lacks_start(protein: Protein) -> bool:
    """Whether the sequence starts after the protein's N terminus, by its header or by its first residue.

    >>> [lacks_start(Protein("p", *record)) for record in (("MK", ""), ("GK", ""), ("MK", "type:internal"))]
    [False, True, True]
    """
    return bool(protein.sequence) and (protein.sequence[0] != "M" or _marked(protein, _LACKS_START))


def lacks_end(protein: Protein) -> bool:
    """Whether the header says that the sequence may stop before the protein's C terminus."""
    return _marked(protein, _LACKS_END)


def mostly_unknown(sequence: str) -> bool:
    return 2 * sequence.count("X") > len(sequence)
