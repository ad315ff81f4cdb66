"""Turns what was pasted as sequences into FASTA: FASTA itself, one bare sequence, or names from the library."""

import re
from collections import defaultdict
from functools import cache

from fuseloc.data.library import load_library
from fuseloc.data.organisms import Organism, organism_named
from fuseloc.data.proteins import accession
from fuseloc.errors import FuselocError, some

_SHORTEST = 20  # residues; a shorter word could be a name
_WIDTHS = range(40, 121, 10)  # at which programs wrap sequences
_BLOCK = 10  # residues, in GenBank's and UniProt's numbered layout
_LONGEST_SHOWN = 30
_AS_FASTA = "put a line with “>” and a name above each sequence"


def as_fasta(text: str, organism: Organism, most_proteins: int) -> tuple[str, list[str]]:
    """The FASTA text, and messages that say what was looked up."""
    text = text.lstrip("\ufeff")
    if any(line.lstrip().startswith(">") for line in text.splitlines()):
        return text, []
    if re.search(rf"[A-Za-z]{{{_SHORTEST}}}|(?<![A-Za-z])[A-Za-z]{{{_BLOCK}}} [A-Za-z]{{{_BLOCK}}}(?![A-Za-z])", text):
        return f">protein\n{_one_sequence(text)}\n", []
    names = list(dict.fromkeys(re.findall(r"[^\s,;]+", text)))
    if not names:
        raise FuselocError("the pasted text has no sequence and no name")
    if len(names) > most_proteins:
        raise FuselocError(f"the pasted text has more than this server's limit of {most_proteins:,} proteins")
    return _looked_up(names, organism)


def _refusal(reason: str) -> FuselocError:
    return FuselocError(f"the pasted text is not plainly one sequence: {reason}; {_AS_FASTA}")


def _one_sequence(text: str) -> str:
    """The residues of one line, or of lines that a program has wrapped and perhaps numbered."""
    lines: list[tuple[int, str]] = []
    numbered = list(enumerate(text.rstrip().removesuffix("*").splitlines(), 1))
    has_rulers = any("".join(line.split()).isdigit() for _, line in numbered)  # UniProt's, with blank lines between
    for number, line in numbered:
        blocks = [word for word in line.split() if not word.isdigit()]
        if not blocks:
            if lines and not has_rulers:
                raise _refusal(f"line {number} is blank, as between two")
            continue
        if odd := re.search(r"[^A-Za-z]", "".join(blocks)):
            raise _refusal(f"line {number} has “{odd[0]}”, which is not an amino acid")
        if len(blocks) > 1 and ({len(block) for block in blocks[:-1]} != {_BLOCK} or len(blocks[-1]) > _BLOCK):
            raise _refusal(f"line {number} has several words")
        lines.append((number, "".join(blocks)))
    if len(lines) > 1:
        (first, top), (_, last) = lines[0], lines[-1]
        if uneven := [number for number, line in lines[:-1] if len(line) != len(top)]:
            raise _refusal(f"lines {first} and {uneven[0]} differ in length, as a title or a second sequence would")
        wrapped = len(top) in _WIDTHS or (len(lines) > 2 and _WIDTHS[0] <= len(top) <= _WIDTHS[-1])
        if not wrapped or len(last) > len(top) or all(line[0] in "Mm" for _, line in lines):
            raise _refusal(f"line {first} could be a title, or a sequence by itself")
    sequence = "".join(line for _, line in lines)
    if len(sequence) < _WIDTHS[0] and re.search("[a-zBJOUZ]", sequence):
        raise _refusal("it could be a protein's name")
    return sequence


@cache
def _index() -> tuple[dict[str, int], dict[str, list[int]]]:
    """The library's rows, by accession and by gene name in upper case."""
    table = load_library().table
    genes = defaultdict(list)
    for row, gene in enumerate(table["gene"].tolist()):
        genes[gene.upper()].append(row)
    return {name: row for row, name in enumerate(table["accession"].tolist())}, dict(genes)


def _looked_up(names: list[str], organism: Organism) -> tuple[str, list[str]]:
    library, (accessions, genes) = load_library(), _index()
    ids, symbols, species, taxa = (library.table[name].tolist() for name in ("accession", "gene", "species", "taxon"))
    rows: dict[int, None] = {}
    missing, messages = [], []
    for name in names:
        if (row := accessions.get(accession(name).upper())) is not None:
            rows[row] = None
            continue
        found = [row for row in genes.get(name.upper(), ()) if taxa[row]]
        if found and organism.is_group:
            having = some(dict.fromkeys(organism_named(taxa[row]).name for row in found), 8)
            raise FuselocError(f"say with --organism which species {name} is from; the library has it for {having}")
        found = [row for row in found if organism_named(taxa[row]).name == organism.name]
        found = [row for row in found if symbols[row] == name] or found  # the fly's dl and Dl are two genes
        if not found:
            missing.append(f"“{name[:_LONGEST_SHOWN]}”")
        elif len(found) > 1:
            messages.append(f"The library has {len(found)} proteins for {name}: {some(ids[row] for row in found)}.")
        rows |= dict.fromkeys(found)
    if missing:
        where = "" if organism.is_group else f" for {organism.name}"
        raise FuselocError(
            f"fuseloc's library has no UniProt accession or gene name {some(missing)}{where}. It holds proteins of "
            f"known location only: paste others as FASTA. For a sequence of under {_SHORTEST} residues too, {_AS_FASTA}"
        )

    def record(row: int) -> str:
        tags = {"OS": species[row], "OX": taxa[row], "GN": symbols[row]}
        header = " ".join([ids[row], *(f"{tag}={value}" for tag, value in tags.items() if value)])
        return f">{header}\n{library.sequence(row)}\n"

    described = (" ".join(filter(None, (ids[row], symbols[row], species[row] and f"({species[row]})"))) for row in rows)
    return "".join(map(record, rows)), [f"Looked up in the library: {some(described)}.", *messages]
