"""Reads protein FASTA, and refuses what is not."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from fuseloc.data.limits import MAX_PROTEINS, MAX_SEQUENCE_LENGTH
from fuseloc.data.proteins import Protein, Proteins, digest
from fuseloc.data.readers.objects import is_path, opened, sequence_records
from fuseloc.data.readers.tables import is_missing
from fuseloc.data.storage.files import STANDARD_INPUT, Content, File, read_lines
from fuseloc.errors import FuselocError, InputError

_NOT_RESIDUE = re.compile(r"[^A-Za-z*.\-\s\d]")
_LAYOUT = re.compile(r"[\s\d]+")  # the spaces and numbers of pasted records
_ALIGNED = re.compile(r"-|^\.|\.\.\.|[a-z]\.*[A-Z]")  # in any other record, a dot is gffread's stop codon
_MESSAGE = re.compile("SEQUENCE|AVAILABLE|NOTFOUND|ANNOTATED|OBSOLETE|DELETED|^ERROR")  # in place of a sequence
_LONGEST_MESSAGE = 80
_NUCLEIC = "looks like DNA or RNA"
_NUCLEOTIDES = str.maketrans("", "", "ACGTUN")
_SHORTEST_DNA = 20  # a shorter run of A, C, G and T may well be a peptide


def _is_message(text: str) -> bool:
    """Whether a record has words, such as BioMart's "Sequence unavailable", where its sequence should be."""
    return len(text) < _LONGEST_MESSAGE and bool(_MESSAGE.search(text.upper().replace(" ", "")))


def _records(path: File, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str, str]]:
    """The line number, header and letters of each record."""
    start, length, header, first_stray = 0, 0, None, None
    parts: list[str] = []
    for number, raw in lines:
        if parts and raw.isascii() and raw.encode().isalpha() and length + len(raw) <= MAX_SEQUENCE_LENGTH:
            parts.append(raw)  # nearly every line is of this kind
            length += len(raw)
            continue
        line = raw.strip().lstrip("\ufeff")  # files joined with cat keep their byte-order marks
        if line.startswith(">"):
            if header is not None:
                yield start, header, "".join(parts)
            start, header, parts, length = number, line[1:].strip(), [], 0
        elif not line or line[0] in ";#":
            continue
        elif header is None:
            # A title above the first record is harmless; a sequence there would be lost.
            first_stray = first_stray or number
            if number - first_stray > 5 or (len(line) > _SHORTEST_DNA and line.rstrip("*").isalpha()):
                break
        else:
            if not (line.isascii() and line.isalpha()):
                if not parts and (is_missing(line) or _is_message(line)):
                    line = "UNAVAILABLE"
                if odd := _NOT_RESIDUE.search(line):
                    raise InputError(path, f"{odd[0]!r} is not an amino acid; is this protein FASTA?", number)
                line = _LAYOUT.sub("", line)
            parts.append(line)
            length += len(line)
            if length > MAX_SEQUENCE_LENGTH:
                problem = f"the sequence is over the limit of {MAX_SEQUENCE_LENGTH:,} residues; is it DNA?"
                raise InputError(path, problem, start)
    if header is not None:
        yield start, header, "".join(parts)
    elif first_stray:
        raise InputError(path, "is not FASTA: a record starts with '>' and an id", first_stray)
    else:
        raise InputError(path, "is empty")


def _looks_like_dna(sequence: str) -> bool:
    if len(sequence) < _SHORTEST_DNA or len(sequence.translate(_NUCLEOTIDES)) >= 0.05 * len(sequence):
        return False
    return sum(base in sequence for base in "ACGTU") > 2  # poly-alanine and glycine-alanine repeats are protein


def _protein(header: str, letters: str) -> Protein:
    name, *description = header.split(maxsplit=1)
    if "." in letters or "-" in letters:
        letters = re.sub("[.-]", "", letters) if _ALIGNED.search(letters) else letters.replace(".", "*")
    sequence, note = letters.upper().rstrip("*"), ""
    if "*" in sequence:
        sequence, note = sequence.replace("*", "X"), "inner stop codon, read as X"
    if not sequence:
        note = "no sequence"
    elif _is_message(sequence) or is_missing(sequence[:20]):
        sequence, note = "", "no sequence, but text in its place"
    elif _looks_like_dna(sequence):
        sequence, note = "", _NUCLEIC
    return Protein(name, sequence, "".join(description), note)


def stream_fasta(path: File) -> Iterator[Protein]:
    """The proteins of a file, one at a time. A record that is repeated exactly comes once."""
    return _proteins("standard input" if str(path) == STANDARD_INPUT else path, read_lines(path))


def _proteins(path: File, lines: Iterable[tuple[int, str]]) -> Iterator[Protein]:
    seen: dict[str, tuple[int, bytes]] = {}
    usable, nucleic = 0, []
    for number, header, letters in _records(path, lines):
        if not header:
            raise InputError(path, "the header has no id", number)
        protein = _protein(header, letters)
        identity = digest(protein.sequence)
        first_line, first_identity = seen.setdefault(protein.id, (number, identity))
        if identity != first_identity:
            problem = f"{protein.id} has another sequence on line {first_line}"
            advice = "; an id is the header's first word, so start each header with a name of its own"
            raise InputError(path, problem + advice * bool(protein.description), number)
        if first_line != number:
            continue
        if len(seen) > MAX_PROTEINS:
            raise InputError(path, f"has more than the limit of {MAX_PROTEINS:,} proteins; split it")
        usable += bool(protein.sequence)
        if protein.note == _NUCLEIC:
            nucleic.append(number)
            if len(nucleic) > usable + 100:
                break
        yield protein
    if len(nucleic) > usable:
        raise InputError(path, "holds DNA or RNA; translate it to protein first", nucleic[0])
    if not usable:
        raise InputError(path, "has headers but no sequences")


def read_fasta(path: File) -> Proteins:
    """All proteins of a FASTA file, which may be compressed."""
    return Proteins(list(stream_fasta(path)))


def as_proteins(given: Any) -> Proteins:
    """Proteins from a FASTA file, open or by its path, or from Python objects, which get the same checks.

    Args:
        given: A file or FASTA text; one sequence or Biopython record; a list of those, or of (id, sequence) pairs;
            a mapping or series by id; or a data frame with a `sequence` column.

    >>> as_proteins({"p1": "mskav*"}).sequences, as_proteins("MSKAV").ids
    (['MSKAV'], ['seq1'])
    """
    if isinstance(given, Proteins):
        return given
    if is_path(given):
        return read_fasta(given)
    if hasattr(given, "read"):
        return read_fasta(opened(given, "the open file"))
    if isinstance(given, str) and ">" in given:
        return read_fasta(Content("the FASTA text", given.encode()))
    records = list(sequence_records(given))
    if not records:
        raise FuselocError("no proteins were given")
    for name, text in records:
        if odd := _NOT_RESIDUE.search(text):
            raise FuselocError(f"the sequence of {name} has {odd[0]!r}, which is not an amino acid")
    lines = ((number, line) for number, (name, text) in enumerate(records, 1) for line in (f">{name}", text))
    return Proteins(list(_proteins("the sequences given", lines)))
