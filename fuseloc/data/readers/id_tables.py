"""Reads tables of aliases, and lists of ids."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from fuseloc.data.ids.counts import BadRows
from fuseloc.data.ids.headers import piped_ids
from fuseloc.data.ids.matching import Names
from fuseloc.data.readers.tables import Row, below_header, peek, plain, read_rows
from fuseloc.data.storage.files import FilePath
from fuseloc.errors import InputError

# Column names, without case or punctuation.
ID_COLUMN = re.compile(
    r"id|ids|y?orf(name)?|entry|acc|accession|identifier|(systematic|feature)name|locus(tag)?|protein|"
    r"(protein|gene|seq|sequence|sgd|dbobject)(stable)?id|(uniprot|ensembl|entrez|refseq)[a-z]*"
)
SYMBOL_COLUMN = re.compile(r"name|gene|(gene|entry|standard)name|genenames(primary|orderedlocus|orf)|.*symbol")
_SYNONYM_COLUMN = re.compile(r".*(synonym|alias|prev).*")
_UNIPROT_GENE_NAMES = "genenames"  # the symbol, then its synonyms
_FEW = 30
_LISTED = re.compile(r"\s*[;,|]\s*")
_STRING_HEADER = re.compile(r"stringproteinid(alias|preferredname)")
_STRING_PRIMARY = re.compile(r"UniProt_(AC|ID)|GeneID|GENEID|RefSeq|_gene$|_translation$|_PRIMARY|SGD_ID|_id$|Locus")
_STRING_SYMBOL = re.compile(r"GN_Name$|_NAME$|HGNC(_symbol)?$|Ensembl_EntrezGene$")


@dataclass
class IdTable:
    subjects: list[Names]
    bad: BadRows


def is_name_column(title: str) -> bool:
    return (
        any(kind.fullmatch(plain(title)) for kind in (ID_COLUMN, SYMBOL_COLUMN)) or plain(title) == _UNIPROT_GENE_NAMES
    )


class NameColumns:
    """Which of a table's columns hold ids, symbols and synonyms. `ids` are id columns whatever their titles."""

    def __init__(self, header: Sequence[str], ids: Iterable[int]) -> None:
        titles = [plain(title) for title in header]
        self._gene_names = [place for place, title in enumerate(titles) if title == _UNIPROT_GENE_NAMES]
        self._synonyms = [place for place, title in enumerate(titles) if _SYNONYM_COLUMN.fullmatch(title)]
        symbols = {place for place, title in enumerate(titles) if SYMBOL_COLUMN.fullmatch(title)}
        self._symbols = sorted(symbols.difference(self._synonyms))
        titled = {place for place, title in enumerate(titles) if ID_COLUMN.fullmatch(title)}
        self._ids = sorted(titled.union(ids).difference(self._symbols, self._synonyms, self._gene_names))
        self.columns = sorted([*self._ids, *self._symbols, *self._synonyms, *self._gene_names])

    def names(self, cells: Mapping[int, str]) -> Names:
        def listed(columns: list[int]) -> list[str]:
            texts = filter(None, map(cells.get, columns))
            return [name for text in texts for name in ([text] if piped_ids(text) else _LISTED.split(text))]

        genes = [name for text in listed(self._gene_names) for name in text.split()]
        return Names.of(listed(self._ids), listed(self._symbols) + genes[:1], listed(self._synonyms) + genes[1:])


def is_string_aliases(cells: Sequence[str]) -> bool:
    return bool(_STRING_HEADER.match(plain("".join(cells[:2]))))


def read_string_aliases(path: FilePath, rows: Iterable[Row]) -> IdTable:
    """STRING's `protein.aliases` or `protein.info`, from the rows below the header."""
    bad, count, line = BadRows(path), 0, 0
    found: dict[str, tuple[set[str], set[str], set[str]]] = defaultdict(lambda: (set(), set(), set()))
    for line, cells in rows:
        count += 1
        if len(cells) < 3:
            bad.add_short(line, len(cells), 3)
            continue
        protein, alias, source = cells[:3]
        ids, symbols, synonyms = found[protein]
        if source.isdigit() or _STRING_SYMBOL.search(source):  # protein.info has a length here
            symbols.add(alias)
        elif _STRING_PRIMARY.search(source):
            ids.add(alias)
        elif " " not in alias and "PDB" not in source:
            synonyms.add(alias)
    bad.check(count, line, "STRING's alias file")
    subjects = [
        Names.of([protein, protein.partition(".")[2], *sorted(ids)], sorted(symbols), sorted(synonyms))
        for protein, (ids, symbols, synonyms) in found.items()
    ]
    return IdTable(subjects, bad)


def read_aliases(path: FilePath) -> IdTable:
    """A table in which all the names in a row belong to one protein, or STRING's alias file."""
    sample, rows = peek(read_rows(path))
    if any(is_string_aliases(cells) for _, cells in sample):
        return read_string_aliases(path, below_header(sample, rows, is_string_aliases)[1])
    header, body = below_header(sample, rows, lambda cells: len(cells) > 1 and any(map(is_name_column, cells)))
    table = [cells for _, cells in body]
    values: dict[int, set[str]] = defaultdict(set)
    for cells in table:
        for place, cell in enumerate(cells):
            values[place].add(cell)
    # Not ids: a column of a few repeated words, and the untitled one in which R and pandas number the rows.
    varied = [place for place, seen in values.items() if len(seen) >= min(_FEW, len(table) / _FEW)]
    columns = NameColumns(header, [place for place in varied if place or not header or header[0]])
    subjects = {columns.names(dict(enumerate(cells))) for cells in table}
    if not (linked := [names for names in subjects if sum(map(len, names)) > 1]):
        raise InputError(path, "is not a table of aliases: each row needs two or more names of one protein")
    return IdTable(linked, BadRows(path))


def read_id_list(path: FilePath) -> IdTable:
    """The ids in a table's id column or first column, or in the headers of a FASTA file."""
    sample, rows = peek(read_rows(path))
    if any(cells[0].startswith(">") for _, cells in sample):
        ids = [cells[0][1:].split()[0] for _, cells in rows if cells[0].startswith(">") and cells[0][1:].strip()]
    else:
        header, body = below_header(sample, rows, lambda cells: any(map(is_name_column, cells)))
        column = next((place for place, title in enumerate(header) if is_name_column(title)), 0)
        one_line = len(sample) == 1  # a list typed with commas or spaces
        ids = [name for _, cells in body for name in (cells if one_line else cells[column : column + 1]) if name]
    if not ids:
        raise InputError(path, "has no ids")
    return IdTable([Names((name,)) for name in dict.fromkeys(ids)], BadRows(path))
