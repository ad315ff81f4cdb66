"""Reads a list of genes as people paste or save it: in a line, a column, or one column of a table."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike

from fuseloc.data.readers.rows import read_rows
from fuseloc.data.readers.tables import is_name_column, number, plain
from fuseloc.data.storage.files import FilePath, spooled
from fuseloc.errors import FuselocError, InputError, some
from fuseloc.report.annotate.names import NameIndex

Genes = FilePath | Iterable[str]
_BETWEEN_NAMES = re.compile(r"[\s,;]+")
# Quotes, bullets, Markdown, FASTA's mark, and the brackets of a list in R or Python.
_AROUND_NAME = re.compile(r"""^(c\()?[-*`•>\[{("'\u2018\u201c]*|[\]})*`"'\u2019\u201d.:]*$""")


@dataclass(frozen=True)
class GeneList:
    """The names of a list, each once and in its order."""

    rows: dict[str, list[int]]  # the rows of `locations` that each name fits
    column: str = ""  # the column that was read, if the list was a table

    @property
    def found(self) -> list[int]:
        """The proteins that a name fits alone, each once."""
        return list(dict.fromkeys(rows[0] for rows in self.rows.values() if len(rows) == 1))

    @property
    def missing(self) -> list[str]:
        return [name for name, rows in self.rows.items() if not rows]

    @property
    def ambiguous(self) -> list[str]:
        return [name for name, rows in self.rows.items() if len(rows) > 1]


def _words(cell: str, names: NameIndex) -> list[str]:
    """A name that the results have stays whole, whatever its punctuation."""
    words = [cell] if names.find(cell) else _BETWEEN_NAMES.split(cell)
    return [bare for word in words if (bare := word if names.find(word) else _AROUND_NAME.sub("", word))]


def _columns(rows: list[list[str]], names: NameIndex) -> dict[int, dict[int, list[str]]]:
    """The words by column and row. Numbers count as names, such as Entrez ids, only where no other word is one."""
    cells = {(c, r): _words(cell, names) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell}
    texts = {at: [word for word in words if not math.isfinite(number(word))] for at, words in cells.items()}
    has_names = any(names.find(word) for words in texts.values() for word in words)
    columns: dict[int, dict[int, list[str]]] = {}
    for (column, row), words in (texts if has_names and len({c for c, _ in cells}) > 1 else cells).items():
        if words:
            columns.setdefault(column, {})[row] = words
    return dict(sorted(columns.items()))


def _listed(source: FilePath, rows: list[list[str]], names: NameIndex, wanted: str | None) -> tuple[list[str], str]:
    """The list's names, and the title of their column if the rows are a table."""
    columns = _columns(rows, names)
    # A cell is a name if its first word is, so that a description which mentions a gene is none.
    fits = {
        column: {row: found for row, words in cells.items() if (found := names.find(words[0]))}
        for column, cells in columns.items()
    }
    first = min((row for found in fits.values() for row in found), default=0)
    headers = [row for row in range(min(first + 1, len(rows))) if all(row not in found for found in fits.values())]
    headers = [row for row in headers if any(is_name_column(cell) or cell == wanted for cell in rows[row])] or [
        row for row in headers[-1:] if len(rows[row]) > 1
    ]
    start, header = (headers[-1] + 1, rows[headers[-1]]) if headers else (0, [])
    titles = {c: header[c] if c < len(header) and header[c] else str(c + 1) for c in range(max(map(len, rows)))}

    best = max(fits, key=lambda column: len(fits[column]), default=0)
    others = [column for column in fits if column != best]
    new = {c: sum(found != fits[best].get(row) for row, found in fits[c].items()) for c in others}
    if wanted:
        chosen = [c for c, title in titles.items() if plain(wanted) in (plain(title), str(c + 1))][:1]
        if not chosen:
            raise InputError(source, f"has no column {wanted!r}; it has {some(titles.values(), 12)}")
    elif header and (rivals := [titles[c] for c in others if 2 * new[c] >= len(fits[best]) > 0]):
        problem = f"the columns {some([titles[best], *rivals])} name different proteins; choose one with --use-column"
        raise InputError(source, problem)
    elif len(rows) == start + 1 or 2 * sum(new.values()) >= sum(row >= start for c in others for row in columns[c]):
        chosen = list(columns)  # no table, but a list with several names on a line
    else:
        chosen = [best]
    words = [word for row in range(start, len(rows)) for c in chosen for word in columns.get(c, {}).get(row, ())]
    return words, titles[chosen[0]] if len(chosen) == 1 < len(titles) else ""


def read_gene_list(genes: Genes, names: NameIndex, column: str | None = None) -> GeneList:
    """Finds a list's proteins.

    Args:
        genes: A file, `-` for standard input, or the names themselves.
        names: The proteins to find them among.
        column: The title or number of the column to read. By default it is the one with the most names.
    """
    if isinstance(genes, str | PathLike):
        with spooled(genes) as path:
            rows = [cells for _, cells in read_rows(path) if not cells[0].startswith("#")]
            if any(cells[0].startswith(">") for cells in rows):  # FASTA
                rows = [cells[0].split()[:1] for cells in rows if cells[0].startswith(">")]
            words, title = _listed(path, rows, names, column) if rows else ([], "")
    elif isinstance(genes, Iterable) and not hasattr(genes, "columns"):
        words, title = [word for name in genes for word in _words(str(name).strip(), names)], ""
    else:
        raise FuselocError(f"a list of genes is a file, or names such as one column; not a {type(genes).__name__}")
    return GeneList({word: names.find(word) for word in words}, title)
