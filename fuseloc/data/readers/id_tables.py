"""Reads tables of aliases, and lists of ids."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from fuseloc.data.ids.headers import piped_ids
from fuseloc.data.ids.matching import Names
from fuseloc.data.readers.rows import TableSource
from fuseloc.data.readers.tables import ID_COLUMN, SYMBOL_COLUMN, BadRows, Table, is_name_column, plain
from fuseloc.errors import InputError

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


class NameColumns:
    """Which of a table's columns hold ids, symbols and synonyms. `ids` are id columns whatever their titles."""

    def __init__(self, table: Table, ids: Iterable[int]) -> None:
        self._gene_names, self._synonyms = table.columns(_UNIPROT_GENE_NAMES), table.columns(_SYNONYM_COLUMN)
        self._symbols = sorted(set(table.columns(SYMBOL_COLUMN)).difference(self._synonyms, self._gene_names))
        self._ids = sorted(
            {*table.columns(ID_COLUMN), *ids}.difference(self._symbols, self._synonyms, self._gene_names)
        )
        self.columns = sorted([*self._ids, *self._symbols, *self._synonyms, *self._gene_names])

    def names(self, cells: Mapping[int, str]) -> Names:
        def listed(columns: list[int]) -> list[str]:
            texts = filter(None, map(cells.get, columns))
            return [name for text in texts for name in ([text] if piped_ids(text) else _LISTED.split(text))]

        genes = [name for text in listed(self._gene_names) for name in text.split()]
        return Names.of(listed(self._ids), listed(self._symbols) + genes[:1], listed(self._synonyms) + genes[1:])


def is_string_aliases(cells: Sequence[str]) -> bool:
    return bool(_STRING_HEADER.match(plain("".join(cells[:2]))))


def read_string_aliases(table: Table) -> IdTable:
    """STRING's `protein.aliases` or `protein.info`."""
    found: dict[str, tuple[set[str], set[str], set[str]]] = defaultdict(lambda: (set(), set(), set()))
    for _, cells in table.find_header(is_string_aliases).rows(3, "STRING's alias file"):
        protein, alias, source = cells[:3]
        ids, symbols, synonyms = found[protein]
        if source.isdigit() or _STRING_SYMBOL.search(source):  # protein.info has a length here
            symbols.add(alias)
        elif _STRING_PRIMARY.search(source):
            ids.add(alias)
        elif " " not in alias and "PDB" not in source:
            synonyms.add(alias)
    subjects = [
        Names.of([protein, protein.partition(".")[2], *sorted(ids)], sorted(symbols), sorted(synonyms))
        for protein, (ids, symbols, synonyms) in found.items()
    ]
    return IdTable(subjects, table.bad)


def read_aliases(source: TableSource) -> IdTable:
    """A table in which all the names in a row belong to one protein, or STRING's alias file."""
    table = Table(source)
    if table.has_row(is_string_aliases):
        return read_string_aliases(table)
    table.find_header(lambda cells: len(cells) > 1 and any(map(is_name_column, cells)))
    rows = [cells for _, cells in table.rows(1, "a table of aliases")]
    # Not ids: a column of a few repeated words, and the untitled one in which R and pandas number the rows.
    varied = [c for c, cells in enumerate(zip_longest(*rows)) if len(set(cells)) >= min(_FEW, len(rows) / _FEW)]
    columns = NameColumns(table, [column for column in varied if column or table.header[:1] != [""]])
    subjects = {columns.names(dict(enumerate(cells))) for cells in rows}
    if not (linked := [names for names in subjects if sum(map(len, names)) > 1]):
        raise InputError(source, "is not a table of aliases: each row needs two or more names of one protein")
    return IdTable(linked, table.bad)


def read_id_list(source: TableSource) -> IdTable:
    """The ids in a table's id column or first column, or in the headers of a FASTA file."""
    table = Table(source)
    if table.has_row(lambda cells: cells[0].startswith(">")):
        headers = (cells[0][1:].split() for _, cells in table.rows(1, "FASTA") if cells[0].startswith(">"))
        ids = [words[0] for words in headers if words]
    else:
        one_line = len(table.sample) == 1  # a list typed with commas or spaces
        table.find_header(lambda cells: any(map(is_name_column, cells)))
        column = next((column for column, title in enumerate(table.header) if is_name_column(title)), 0)
        rows = table.rows(1, "a list of ids")
        ids = [name for _, cells in rows for name in (cells if one_line else cells[column : column + 1]) if name]
    if not ids:
        raise InputError(source, "has no ids")
    return IdTable([Names((name,)) for name in dict.fromkeys(ids)], table.bad)
