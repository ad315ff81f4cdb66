"""Reads tables of aliases, and lists of ids."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from fuseloc.data.ids.headers import ENSEMBL_ID, piped_ids
from fuseloc.data.ids.matching import Names
from fuseloc.data.readers.account import Account
from fuseloc.data.readers.columns import ColumnChooser
from fuseloc.data.readers.rows import TableSource
from fuseloc.data.readers.tables import ID_COLUMN, SYMBOL_COLUMN, Table, is_missing, is_name_column, is_number, plain
from fuseloc.errors import InputError

_SYNONYM_COLUMN = re.compile(r".*(synonym|alias).*|prev(ious)?(symbol|name|id)s?")
_UNIPROT_GENE_NAMES = "genenames"  # the symbol, then its synonyms
# Further titles of ids in a table of aliases, as UniProt's id mapping and BioMart write them.
_MAPPED_ID = re.compile(r"from|to|(?!.*ortholog).*(entrez|geneid).*")
_FEW = 30
_LISTED = re.compile(r"\s*[;,|]\s*")
_STRING_HEADER = re.compile(r"stringproteinid(alias|preferredname)")
_STRING_PRIMARY = re.compile(r"UniProt_(AC|ID)|GeneID|GENEID|RefSeq|_gene$|_translation$|_PRIMARY|SGD_ID|_id$|Locus")
_STRING_SYMBOL = re.compile(r"GN_Name$|_NAME$|HGNC(_symbol)?$|Ensembl_EntrezGene$")


@dataclass
class IdTable:
    account: Account

    @property
    def subjects(self) -> list[Names]:
        return [names for names in self.account.kept if isinstance(names, Names)]


class NameColumns:
    """Which of a table's columns hold ids, symbols and synonyms.

    Args:
        table: One whose header has been found.
        ids: The columns that hold ids, whatever their titles.
        titled: Whether the columns that are titled as names count too.
        taken: The columns that hold something else.
    """

    def __init__(self, table: Table, ids: Iterable[int], titled: bool = True, taken: Collection[int] = ()) -> None:
        def columns(titles: str | re.Pattern[str], *others: Collection[int]) -> list[int]:
            found = set(table.columns(titles) if titled else ()).difference(taken, *others)
            return sorted(found, key=table.title)

        self._gene_names, self._synonyms = columns(_UNIPROT_GENE_NAMES), columns(_SYNONYM_COLUMN)
        self._symbols = columns(SYMBOL_COLUMN, self._synonyms, self._gene_names)
        others = {*self._symbols, *self._synonyms, *self._gene_names}
        self._ids = sorted({*columns(ID_COLUMN), *ids} - others, key=table.title)
        self.columns = sorted([*self._ids, *others])
        table.use("id", self.columns)

    def names(self, cells: Mapping[int, str]) -> Names:
        def listed(columns: list[int]) -> list[str]:
            names: list[str] = []
            for text in filter(None, map(cells.get, columns)):
                names += [text] if text.isalnum() or piped_ids(text) else _LISTED.split(text)
            return names if len(self.columns) == 1 else [*filterfalse(is_missing, names)]  # alone, NA is an id

        genes = [name for text in listed(self._gene_names) for name in text.split()]
        symbols = listed(self._symbols) + genes[:1]
        ids = listed(self._ids) + list(filter(ENSEMBL_ID.fullmatch, symbols))  # the Atlas has these under `Gene`
        return Names.of(ids, filterfalse(ENSEMBL_ID.fullmatch, symbols), listed(self._synonyms) + genes[1:])


def is_string_aliases(cells: Sequence[str]) -> bool:
    return bool(_STRING_HEADER.match(plain("".join(cells[:2]))))


def read_string_aliases(table: Table) -> IdTable:
    """STRING's `protein.aliases` or `protein.info`."""
    found: dict[str, tuple[set[str], set[str], set[str]]] = defaultdict(lambda: (set(), set(), set()))
    table.find_header(is_string_aliases).account.format = "STRING's aliases"
    table.use("id", range(3))
    counts: Counter[str] = Counter()
    for _, cells in table.rows(3, "STRING's alias file"):
        protein, alias, source = cells[:3]
        counts[protein] += 1
        ids, symbols, synonyms = found[protein]
        if source.isdigit() or _STRING_SYMBOL.search(source):  # protein.info has a length here
            symbols.add(alias)
        elif _STRING_PRIMARY.search(source):
            ids.add(alias)
        elif " " not in alias and "PDB" not in source:
            synonyms.add(alias)
    for protein, (ids, symbols, synonyms) in found.items():
        names = Names.of([protein, protein.partition(".")[2], *sorted(ids)], sorted(symbols), sorted(synonyms))
        table.account.kept[names] = counts[protein]
    return IdTable(table.account)


def read_aliases(source: TableSource, chooser: ColumnChooser) -> IdTable:
    """A table in which all the names in a row belong to one protein, or STRING's alias file."""
    table = chooser.open(source)
    if table.has_row(is_string_aliases):
        return read_string_aliases(table)
    chooser.find_header(
        table,
        lambda cells: (
            len(cells) > 1 and any(is_name_column(cell) or _MAPPED_ID.fullmatch(plain(cell)) for cell in cells)
        ),
    )
    table.account.format, count = "table of aliases", len(table.cells(0))
    # A column with another title holds names unless it has numbers, free text or a few repeated words.
    untitled = [c for c in range(table.width) if not is_name_column("".join(table.header[c : c + 1]))]
    others = [c for c in untitled if len(set(table.cells(c))) >= min(_FEW, count / _FEW)]
    if table.header or table.width > 2:
        others = [
            c for c in others if table.holds(c, lambda cell: not is_number(cell) and " " not in cell.replace("; ", ""))
        ]
    ids = [*chooser.named(table, "id"), *table.columns(_MAPPED_ID)]
    columns = NameColumns(table, [*ids, *others])
    vague = set(others if table.width > 2 else ()).difference(ids)
    for _, cells in table.rows(1, "a table of aliases"):
        names = columns.names({c: cell for c, cell in enumerate(cells) if not (c in vague and is_number(cell))})
        if sum(map(len, names)) > 1 and names.primary:
            table.account.kept[names] += 1
    if not table.account.kept:
        problem = "is not a table of aliases: each row needs two or more names of one protein"
        raise InputError(source, f"{problem}. Name a column of numbers that are ids with --use-column id=TITLE")
    return IdTable(table.account)


def read_id_list(source: TableSource, chooser: ColumnChooser) -> IdTable:
    """The ids in a list, in a table's id column, or in the headers of a FASTA file."""
    table = chooser.open(source)
    kept, table.account.format = table.account.kept, "list of ids"
    if table.has_row(lambda cells: cells[0].startswith(">")):
        table.edit(lambda cells: " ".join(cells)[1:].split()[:1] * cells[0].startswith(">")).account.format = "FASTA"
    else:
        chooser.find_header(table, lambda cells: any(map(is_name_column, cells)), lambda cells: " " not in cells[0])
    titled = [column for column, title in enumerate(table.header) if is_name_column(title)]
    columns = chooser.named(table, "id") or table.row_names() + titled
    if not (table.header or columns) and table.width > 1 and not table.holds(0, is_number):
        # There are several ids to a line, or else each id has its description after it.
        later = [cell for column in range(1, table.width) for cell in table.cells(column) if cell]
        if len(table.sample) == 1 or 2 * sum(map(chooser.is_protein, later)) > len(later):
            kept.update(Names((cell,)) for cell in [*table.cells(0), *later] if cell)
            table.account.rows, table.account.format = kept.total(), "list of ids, each counted as a row"
            return IdTable(table.account)
        columns = [0]
    if table.sample:
        column = chooser.id_column(table, columns) if columns else chooser.untitled_id_column(table, ())
        table.use("id", [column])
        kept.update(Names((cells[column],)) for _, cells in table.rows(column + 1, "a list of ids") if cells[column])
    if not kept:
        raise InputError(source, "has no ids")
    return IdTable(table.account)
