"""Reads a list of genes as people paste or save it: in a line, a column, or one column of a table."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TypeAlias

import pandas as pd

from fuseloc.data.readers.rows import Frame, Layout, TableSource, read_rows
from fuseloc.data.readers.tables import is_name_column, number, plain
from fuseloc.data.storage.files import FilePath, spooled
from fuseloc.errors import FuselocError, InputError, some
from fuseloc.report.annotate.names import NameIndex

Genes: TypeAlias = FilePath | Iterable[str] | pd.DataFrame
_BETWEEN_NAMES = re.compile(r"[\s,;]+")
# Quotes, bullets, Markdown, FASTA's mark, and the brackets of a list in R or Python.
_AROUND_NAME = re.compile(r"""^(c\()?[-*`•>\[{("'\u2018\u201c]*|[\]})*`"'\u2019\u201d.:]*$""")


@dataclass(frozen=True)
class GeneList:
    """The names of a list, each once and in its order."""

    rows: dict[str, list[int]]  # the rows of `locations` that each name fits
    origin: str = ""  # the column and the sheet that were read, where there was a choice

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


class _Grid:
    """A file's rows, which may be a table, or a list with several names on a line."""

    def __init__(self, source: TableSource, rows: list[list[str]], names: NameIndex, wanted: str) -> None:
        self.source, self.wanted = source, wanted
        cells = {(r, c): _words(cell, names) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell}
        # Beside other names, a number is a rank or a score, and not an Entrez id.
        texts = {at: [word for word in words if not math.isfinite(number(word))] for at, words in cells.items()}
        if any(column for _, column in cells) and any(words and names.find(words[0]) for words in texts.values()):
            cells = texts
        # A cell is a name if its first word is, so that a description which mentions a gene is none.
        self.fits = {at: found for at, words in cells.items() if words and (found := names.find(words[0]))}

        first = min((row for row, _ in self.fits), default=1)
        # A header's other titles, such as RANK or T, may be genes' names too.
        titled = [row for row, own in enumerate(rows[: min(first + 1, len(rows) - 1)]) if any(map(is_name_column, own))]
        start = (titled or [row for row, own in enumerate(rows[:first]) if len(own) > 1] or [-1])[-1] + 1
        self.fits = {at: found for at, found in self.fits.items() if at[0] >= start}
        self.header = rows[start - 1] if start else []
        self.cells = {at: words for at, words in cells.items() if words and at[0] >= start}
        self.width = max(map(len, rows), default=0)

    def title(self, column: int) -> str:
        return "".join(self.header[column : column + 1]) or str(column + 1)

    def column(self) -> int | None:
        """The column that holds the list; None if all do."""
        if self.wanted:
            for column in range(self.width):
                if plain(self.wanted) in (plain(self.title(column)), str(column + 1)):
                    return column
            titles = some(map(self.title, range(self.width)), 12)
            raise InputError(self.source, f"has no column {self.wanted!r}; it has {titles}")
        counts = Counter(column for _, column in self.fits)
        best = min(counts, key=lambda column: (-counts[column], column), default=0)
        others = Counter(c for (row, c), found in self.fits.items() if found != self.fits.get((row, best)))
        if self.header and (rivals := [c for c in sorted(others) if 2 * others[c] >= counts[best]]):
            titles = some(map(self.title, [best, *rivals]))
            raise InputError(self.source, f"the columns {titles} name different proteins; choose with --use-column")
        one_line = not self.header and len({row for row, _ in self.cells}) == 1
        return None if one_line or 2 * others.total() >= sum(column != best for _, column in self.cells) else best


def _listed(source: TableSource, names: NameIndex, choices: Sequence[str]) -> tuple[list[str], str]:
    """The names in a file or a data frame, and where in it they were."""
    sheets = [choice.removeprefix("sheet=") for choice in choices if choice.startswith("sheet=")]
    wanted = next((choice.removeprefix("id=") for choice in choices if not choice.startswith("sheet=")), "")
    layout = Layout()
    rows = [cells for _, cells in read_rows(source, None, sheets, layout) if not cells[0].startswith("#")]
    if sheets and plain(sheets[0]) not in map(plain, layout.sheets):
        raise InputError(source, f"has no sheet {sheets[0]!r}; it has {some(layout.sheets) or 'none'}")
    if any(cells[0].startswith(">") for cells in rows):  # FASTA
        rows = [cells[0].split()[:1] for cells in rows if cells[0].startswith(">")]
    grid = _Grid(source, rows, names, wanted)
    chosen = grid.column()
    origin = [] if chosen is None else [f"the column {grid.title(chosen)}"]
    origin += [f"the sheet {layout.sheets[0]} (not {some(layout.sheets[1:])})"] if layout.sheets[1:] else []
    words = [word for (_, column), cell in grid.cells.items() if chosen in (None, column) for word in cell]
    return words, " of ".join(origin)


def read_gene_list(genes: Genes, names: NameIndex, choices: Sequence[str] = ()) -> GeneList:
    """Finds a list's proteins.

    Args:
        genes: A file, `-` for standard input, a data frame, or the names themselves.
        names: The proteins to find them among.
        choices: The values of `--use-column`: a column's title or number, and `sheet=NAME`.

    Returns:
        What each name fits. Of a table, the column with the most names is read unless another is chosen.
    """
    if isinstance(genes, str | PathLike):
        with spooled(genes) as path:
            words, origin = _listed(path, names, choices)
    elif isinstance(genes, pd.DataFrame):
        words, origin = _listed(Frame("the data frame", genes), names, choices)
    elif isinstance(genes, Iterable):
        words, origin = [word for name in genes for word in _words(str(name).strip(), names)], ""
    else:
        raise FuselocError(f"a list of genes is a file, a data frame or a list of names, not {genes!r:.40}")
    return GeneList({word: names.find(word) for word in words}, origin)
