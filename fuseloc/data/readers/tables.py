"""The one table reader: it finds the header, counts the bad rows, and knows id columns and missing values."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, dropwhile, islice, pairwise
from pathlib import Path
from statistics import median_high, mode

import numpy as np
import pandas as pd

from fuseloc.data.readers.rows import SAMPLE_ROWS, Row, TableSource, read_rows
from fuseloc.data.storage.files import FilePath, MemberChoice, ends_in_mid_line
from fuseloc.data.storage.outputs import spreadsheet_text
from fuseloc.errors import InputError

RowTest = Callable[[list[str]], bool]
_EXAMPLES = 5
_MISSING = re.compile(r"[-.?]*|#?n/?a|nan|none|null|unknown|ambiguous|no.?(call|prediction)", re.IGNORECASE)

# Column titles, once they are `plain`.
ID_COLUMN = re.compile(
    r"(protein|gene|seq|sequence|query|sgd|dbobject)?(stable)?(ids?|identifier|acc|accession)|y?orf(name)?|entry|query|"
    r"protein|(systematic|feature)name|locus(tag)?|(uniprot|ensembl|entrez|refseq)[a-z]*"
)
SYMBOL_COLUMN = re.compile(
    r"gene|(gene|entry|standard|seq|sequence)?name|genenames(primary|orderedlocus|orf)?|.*symbol"
)


def plain(name: str) -> str:
    """A name without case, spaces or punctuation, for comparing what people type.

    >>> plain("WoLF PSORT"), plain("E.R.")
    ('wolfpsort', 'er')
    """
    return re.sub(r"[\W_]+", "", name).lower()


def is_missing(cell: str) -> bool:
    """Whether a cell says that there is no value. Not for ids: `NA` may be a protein."""
    return bool(_MISSING.fullmatch(cell.strip()))


def is_name_column(title: str) -> bool:
    """Whether a title is that of a column of ids or gene symbols."""
    return bool(ID_COLUMN.fullmatch(plain(title)) or SYMBOL_COLUMN.fullmatch(plain(title)))


def number(text: str) -> float:
    """A number, with a decimal comma understood; NaN for anything else."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


@dataclass
class BadRows:
    """The rows of a file that could not be used."""

    path: TableSource
    count: int = 0
    first_lines: dict[str, int] = field(default_factory=dict)  # where each of the first few problems was met
    last_broken_line: int = 0  # a file that ends in a broken row may be cut short

    def add(self, line: int, problem: str) -> None:
        self.count += 1
        if len(self.first_lines) < _EXAMPLES:
            self.first_lines.setdefault(problem, line)

    def check(self, rows: int, last_line: int, kind: str) -> None:
        """Refuses a file that is empty, mostly bad or cut short."""
        if not rows:
            raise InputError(self.path, "has no rows of data")
        if 2 * self.count > rows:
            problem, line = next(iter(self.first_lines.items()))
            raise InputError(self.path, f"{problem}; {self.count:,} of {rows:,} rows are bad, so is this {kind}?", line)
        if self.last_broken_line == last_line and ends_in_mid_line(str(self.path)):
            raise InputError(self.path, "is cut short; download or copy it again", last_line)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "!")) and not is_missing(cells[0])


def _first_wide_row(rows: list[Row]) -> Row:
    """Where a table starts: the titles and comments above it fill fewer cells than its rows do."""
    filled = {line: sum(map(bool, cells)) for line, cells in rows}
    usual = median_high(list(filled.values())[len(rows) // 2 :])
    wide = [row for row in rows if filled[row[0]] >= usual or filled[row[0]] > max(2, 0.6 * usual)]
    return next((a for a, b in pairwise(wide) if not (_is_comment(a[1]) and filled[a[0]] < filled[b[0]])), wide[-1])


class Table:
    """A table being read: tell its format by `has_row`, call `find_header`, and then go through `rows` once."""

    def __init__(self, source: TableSource, member: MemberChoice | None = None) -> None:
        self.source, self.bad = source, BadRows(source)
        self.header: list[str] = []
        self.header_line = 0
        self._peek(read_rows(source, member))

    def _peek(self, rows: Iterator[Row]) -> None:
        self.sample = list(islice(rows, SAMPLE_ROWS))  # after `find_header`, the first rows of data
        self._rows: Iterator[Row] = chain(self.sample, rows)

    def has_row(self, test: RowTest) -> bool:
        """Whether any of the first rows passes a test."""
        return any(test(cells) for _, cells in self.sample)

    def find_header(self, is_header: RowTest | None = None, required: bool = False) -> "Table":
        """Takes the header off, and drops the titles above it and all comments.

        Args:
            is_header: Recognises the header by its titles.
            required: If no header is recognised, it is the first row that is as wide as the table.
        """
        data = [row for row in self.sample if not _is_comment(row[1])]
        width = mode([len(cells) for _, cells in data[len(data) // 2 :]] or [0])
        full = [(line, cells) for line, cells in data if sum(map(bool, cells)) >= min(width, 2)]
        # A title that is split at its spaces may have any number of cells, so a header of the usual width comes first.
        top = next((line for line, cells in full if len(cells) == width), math.inf)
        headers = [row for row in self.sample if row[0] <= top + 5 and is_header and is_header(row[1])]
        headers.sort(key=lambda row: len(row[1]) != width)
        if required and self.sample:
            headers.append(_first_wide_row(self.sample))
        self.header_line, header = headers[0] if headers else (full[0][0] - 1 if full else 0, [])
        below = (row for row in self._rows if row[0] > self.header_line)
        self._peek(row for row in below if row[1] != header and not _is_comment(row[1]))
        self.header = [header[0].lstrip("# "), *header[1:]] if header else []
        return self

    def start_at(self, is_data: RowTest) -> "Table":
        """For a format without a header: drops all that is above the first row of data, and all comments."""
        self._peek(dropwhile(lambda row: not is_data(row[1]), (row for row in self._rows if not _is_comment(row[1]))))
        return self

    def columns(self, titles: str | re.Pattern[str]) -> list[int]:
        """The columns whose `plain` titles match a pattern."""
        return [column for column, title in enumerate(self.header) if re.fullmatch(titles, plain(title))]

    def column(self, *titles: str) -> int | None:
        """The column with the first of these titles that the table has."""
        return next((column for title in titles for column in self.columns(title)), None)

    def rows(self, width: int, kind: str) -> Iterator[Row]:
        """The rows that have `width` cells or more. At the end, it refuses a file that is not of this `kind`."""
        count = line = 0
        for line, cells in self._rows:
            count += 1
            if len(cells) >= width:
                yield line, cells
            else:
                self.bad.add(line, f"the row has {len(cells)} of {width} columns")
                self.bad.last_broken_line = line
        self.bad.check(count, line, kind)

    def frame(self) -> pd.DataFrame:
        """All the rows as text, indexed by line number. An empty cell is `""`, and `NA` stays `"NA"`."""
        if not self.header:
            raise InputError(self.source, "is empty")
        if repeated := [title for title, count in Counter(self.header).items() if title and count > 1]:
            raise InputError(self.source, f"the header has the column {repeated[0]!r} twice", self.header_line)
        rows, width = dict(self._rows), len(self.header)
        for line, cells in rows.items():
            if any(cells[width:]):
                raise InputError(self.source, f"has {len(cells)} cells, but the header has {width}", line)
        table = pd.DataFrame(
            [cells[:width] + [""] * (width - len(cells)) for cells in rows.values()],
            index=pd.Index(list(rows), name="line"),
            columns=[title or f"column {column}" for column, title in enumerate(self.header, 1)],
            dtype=object,
        )
        return table.loc[:, [bool(title) or table.iloc[:, column].any() for column, title in enumerate(self.header)]]


def read_table(source: TableSource, is_header: RowTest | None = None) -> pd.DataFrame:
    """A table that has a header, as `Table.frame` gives it."""
    return Table(source).find_header(is_header, required=True).frame()


def read_numbers(source: TableSource, column: pd.Series) -> pd.Series:
    """A column of `read_table` as numbers, with decimal commas understood and NaN for a missing value."""
    numbers = pd.to_numeric(column.str.replace(",", "."), errors="coerce").astype(float)
    for line, cell in column[~np.isfinite(numbers)].drop_duplicates().items():
        if not is_missing(cell):
            raise InputError(source, f"{cell!r} in column {column.name!r} is not a number", line)
    return numbers


def write_table(table: pd.DataFrame, path: FilePath, append: bool = False) -> None:
    """Writes TSV, or CSV if the name ends so, with no text that a spreadsheet would run as a formula."""

    def guarded(column: pd.Series) -> pd.Series:
        if pd.api.types.is_numeric_dtype(column):
            return column
        risky = {v: spreadsheet_text(v) for v in column.unique() if isinstance(v, str)}
        risky = {text: safe for text, safe in risky.items() if text != safe}
        return column.astype(object).replace(risky) if risky else column

    safe = pd.DataFrame({spreadsheet_text(str(name)): guarded(table[name]) for name in table.columns})
    safe.to_csv(
        path,
        sep="," if Path(path).suffix.lower() == ".csv" else "\t",
        index=False,
        header=not append,
        mode="a" if append else "w",
        lineterminator="\n",
    )
