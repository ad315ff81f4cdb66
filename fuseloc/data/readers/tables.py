"""The one table reader: it finds the header, counts the bad rows, and knows id columns and missing values."""

import logging
import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, dropwhile, islice, pairwise, zip_longest
from pathlib import Path
from statistics import median_high, mode

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuseloc.data.readers.account import Account
from fuseloc.data.readers.other_formats import refuse_other_formats
from fuseloc.data.readers.rows import SAMPLE_ROWS, Frame, Layout, Row, TableSource, read_rows
from fuseloc.data.storage.files import FilePath, MemberChoice
from fuseloc.data.storage.outputs import spreadsheet_text
from fuseloc.errors import InputError, some

log = logging.getLogger(__name__)
RowTest = Callable[[list[str]], object]
_MISSING = re.compile(
    r"[-\u2013\u2014.?]*|#?n/?a|<na>|nan|none|null|unknown|unassigned|ambiguous|no.?(call|prediction)", re.I
)
_NUMBERS = re.compile(r"[-+]?[.,]?\d[\d.,;| ]*(e[-+]?\d+)? ?%?", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!)", re.IGNORECASE)
_WIDEST_START = 2000  # characters of a row that may show a file's format
_CHUNK = 2**8  # rows

# Column titles, once they are `plain`.
NO_TITLE = "(?!)"  # matches none
_OF = "(protein|gene|seq|sequence|query|transcript|peptide|entry)"
ID_COLUMN = re.compile(
    rf"({_OF}|dbobject|geneproduct|(human|mouse)gene|pac)?(stable)?(ids?|identifiers?|acc|accessions?)(number|no)?"
    r"|y?orf(name)?|entry|query|protein|(systematic|feature|transcript|peptide|locus)name|locus(tag|id|identifier)?"
    rf"|(uniprot(kb)?|ensembl|ensg|entrez|refseq|ncbi|sgd|flybase|wormbase|pombase|tair|agi)(swissprot)?{_OF}?"
    r"(stable)?(ids?|ac|acc|accessions?)?(mappingversion\d+)?"
)
SYMBOL_COLUMN = re.compile(
    r"gene|(gene|entry|standard|seq|sequence|target|preferred)?name|genenames(primary|orderedlocus|orf)?|(?!.*(ortholog|besthit|arabi|rice)).*symbol"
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
    """A number, with a decimal comma or a percent sign understood; NaN for anything else."""
    try:
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan


def is_number(cell: str) -> bool:
    """Whether a cell has only a number, or a list of numbers."""
    return bool(_NUMBERS.fullmatch(cell))


def most_pass(counts: Mapping[str, int], test: Callable[[str], object]) -> bool:
    """Whether at least half of some counted cells pass a test, missing ones aside."""
    values = {cell: times for cell, times in counts.items() if times and not is_missing(cell)}
    total, passed, failed = sum(values.values()), 0, 0
    for cell, times in values.items():
        passed, failed = (passed + times, failed) if test(cell) else (passed, failed + times)
        if 2 * passed >= total or 2 * failed > total:
            break
    return 2 * passed >= max(total, 1)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "!")) and not _SPREADSHEET_ERROR.fullmatch(cells[0])


def _first_wide_row(rows: list[Row]) -> Row:
    """Where a table starts: the titles and comments above it fill fewer cells than its rows do."""
    filled = {line: sum(map(bool, cells)) for line, cells in rows}
    usual = median_high(list(filled.values())[len(rows) // 2 :])
    wide = [row for row in rows if filled[row[0]] >= usual or filled[row[0]] > max(2, 0.6 * usual)]
    return next((a for a, b in pairwise(wide) if not (_is_comment(a[1]) and filled[a[0]] < filled[b[0]])), wide[-1])


def _has_titles_over_numbers(first: list[str], below: list[Row]) -> bool:
    """Whether a row has a word atop a column of numbers."""
    columns = zip_longest(*(cells for _, cells in below), fillvalue="")
    numeric = [any(cells) and all(is_number(cell) or is_missing(cell) for cell in cells) for cells in columns]
    words = [cell for cell, is_numeric in zip(first, numeric, strict=False) if is_numeric and not is_missing(cell)]
    return bool(words) and not any(map(is_number, words))


def _has_row_names(header: list[str], rows: list[Row]) -> bool:
    """Whether each row starts with a name or number that the header has no title for, as R writes tables."""
    names = {cells[0] for _, cells in rows}
    wider = len(names) == len(rows) and all(len(cells) == len(header) + 1 for _, cells in rows)
    if not (wider and any(cells[-1] for _, cells in rows)):
        return False
    starts_with_ids = is_name_column(header[0]) or re.search("from|source|bait|[a1]$", plain(header[0]))
    return all(cells[0].isdigit() or cells[0] == cells[1] for _, cells in rows) or not starts_with_ids


class Table:
    """A table being read: tell its format by `has_row`, call `find_header`, and then go through `rows` once.

    The first rows show only the format and the header. Whatever depends on a column's values looks at all of them,
    through `cells` or `take`, so that the order of the rows cannot matter.
    """

    def __init__(self, source: TableSource, member: MemberChoice | None = None, sheets: Collection[str] = ()) -> None:
        self.source, layout = source, Layout()
        self.header: list[str] = []
        self.header_line = 0
        self._peek(read_rows(source, member, sheets, layout))
        self.separator, self.account = layout.separator, Account(source, sheets=layout.sheets)
        self.start = "\n".join("\t".join(cells)[:_WIDEST_START].strip() for _, cells in self.sample)
        refuse_other_formats(source, self.start.replace("\t", " "))

    def _peek(self, rows: Iterator[Row]) -> None:
        self.sample = list(islice(rows, SAMPLE_ROWS))  # after `find_header`, the first rows of data
        self._rows: Iterable[Row] = chain(self.sample, rows)
        self._cells: dict[int, list[str]] = {}
        self.width = max([len(self.header), *(len(cells) for _, cells in self.sample)])

    def has_row(self, test: RowTest) -> bool:
        """Whether any of the first rows passes a test."""
        return any(test(cells) for _, cells in self.sample)

    def find_header(
        self, is_header: RowTest | None = None, is_data: RowTest = lambda cells: False, required: bool = False
    ) -> "Table":
        """Takes the header off, and drops the titles above it and all comments.

        Args:
            is_header: Recognises the header by its titles. Failing that, it is a first row with a word over numbers.
            is_data: Recognises a row of data, which is never dropped as a title.
            required: If no header is recognised, it is the first row that is as wide as the table.
        """
        data = [row for row in self.sample if not _is_comment(row[1])]
        width = mode([len(cells) for _, cells in data[len(data) // 2 :]] or [0])
        full = [(line, cells) for line, cells in data if sum(map(bool, cells)) >= min(width, 2)]
        # A title that is split at its spaces may have any number of cells, so a header of the usual width comes first.
        usual = [(line, cells) for line, cells in full if len(cells) == width]
        top = usual[0][0] if usual else math.inf
        headers = [row for row in self.sample if row[0] <= top + 5 and is_header and is_header(row[1])]
        headers.sort(key=lambda row: len(row[1]) != width)
        if required and self.sample:
            headers.append(_first_wide_row(self.sample))
        elif not headers:
            firsts = [row for row in full[:1] + usual[:1] if not is_data(row[1])]
            headers = [row for row in firsts if _has_titles_over_numbers(row[1], [r for r in usual if r[0] > row[0]])]
        self.header_line, header = headers[0] if headers else (full[0][0] - 1 if full else 0, [])

        def is_stray_data(cells: list[str]) -> object:
            return cells != header and not _is_comment(cells) and (not header or len(cells) == width) and is_data(cells)

        rest = (
            row for row in self._rows if row[1] != header and (row[1][0][:1] not in "#!" or not _is_comment(row[1]))
        )
        above = [row for row in self.sample if row[0] <= self.header_line and is_stray_data(row[1])]
        self.header = [header[0].lstrip("# "), *header[1:]] if header else []
        self._peek(chain(above, dropwhile(lambda row: row[0] <= self.header_line, rest)))
        if self.header and self.sample and _has_row_names(self.header, self.sample):
            self.header.insert(0, "")
        self.account.unused = [self.title(column) for column, title in enumerate(self.header) if title]
        return self

    def edit(self, change: Callable[[list[str]], list[str]]) -> "Table":
        """Changes each row's cells. A row that is left with none is dropped."""
        self._peek((line, changed) for line, cells in self._rows if (changed := change(cells)))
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

    def title(self, column: int) -> str:
        """What messages call a column."""
        return repr(title) if (title := "".join(self.header[column : column + 1])) else f"column {column + 1}"

    def use(self, role: str, columns: Iterable[int]) -> list[int]:
        """Notes in the account what some columns are taken for, and returns them."""
        columns = list(columns)
        if titles := [self.title(column) for column in columns]:
            self.account.columns[role] = list(dict.fromkeys([*self.account.columns.get(role, ()), *titles]))
            self.account.unused = [title for title in self.account.unused if title not in titles]
        return columns

    def cells(self, column: int) -> list[str]:
        """A whole column. This holds the table in memory."""
        if not isinstance(self._rows, list):
            self._rows = list(self._rows)
            self.width = max([self.width, *(len(cells) for _, cells in self._rows)])
        if column not in self._cells:
            self._cells[column] = [cells[column] if column < len(cells) else "" for _, cells in self._rows]
        return self._cells[column]

    def holds(self, column: int, test: Callable[[str], object]) -> bool:
        """Whether at least half of a column's values pass a test, missing ones aside."""
        return most_pass(Counter(self.cells(column)), test)

    def row_names(self) -> list[int]:
        """The first column, if it has names and no title, as pandas and R write a table that is indexed by id."""
        return [0] if self.header[:1] == [""] and not self.holds(0, is_number) else []

    def rows(self, width: int, kind: str) -> Iterator[Row]:
        """The rows that have `width` cells or more. At the end, it refuses a file that is not of this `kind`."""
        total = line = 0
        for line, cells in self._rows:
            total += 1
            if len(cells) >= width:
                yield line, cells
            else:
                self.account.add_bad_row(line, f"the row has {len(cells)} of {width} columns")
                self.account.last_broken_line = line
        self.account.rows = total
        self.account.check(line, kind)

    def take(self, columns: Sequence[int], width: int, kind: str) -> tuple[NDArray, dict[int, pd.Categorical]]:
        """`rows` for a long table with few distinct values: the line numbers, and some whole columns."""
        rows, lines = self.rows(width, kind), array("i")
        values = {column: defaultdict[str, int](count().__next__) for column in columns}  # numbered as they come
        codes = {column: array("i") for column in columns}
        while chunk := list(islice(rows, _CHUNK)):
            numbers, cells = zip(*chunk, strict=True)
            lines.extend(numbers)
            texts = list(islice(zip_longest(*cells, fillvalue=""), max(columns) + 1))
            for column, seen in values.items():
                codes[column].extend(map(seen.__getitem__, texts[column] if column < len(texts) else [""] * len(chunk)))
        return np.array(lines), {c: pd.Categorical.from_codes(np.array(codes[c]), list(values[c])) for c in columns}

    def as_frame(self) -> Frame:
        """A sheet's rows as they are, for a reader that opens its source itself."""
        return Frame(str(self.source), pd.DataFrame([cells for _, cells in self._rows], dtype=object))

    def frame(self) -> pd.DataFrame:
        """All the rows as text, indexed by line number. An empty cell is `""`, and `NA` stays `"NA"`."""
        if not self.header:
            raise InputError(self.source, "is empty")
        if repeated := [title for title, times in Counter(self.header).items() if title and times > 1]:
            raise InputError(self.source, f"the header has the column {repeated[0]!r} twice", self.header_line)
        rows, width = dict(self._rows), len(self.header)
        self.account.rows = len(rows)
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
    table = Table(source).find_header(is_header, required=True)
    if others := table.account.sheets[1:]:
        log.warning("%s: read the sheet %r, and not %s.", source, table.account.sheets[0], some(map(repr, others)))
    return table.frame()


def read_numbers(source: TableSource, column: pd.Series) -> pd.Series:
    """A column of `read_table` as numbers, as `number` reads them, with NaN for a missing value."""
    numbers = pd.Series(np.fromiter(map(number, column), float, len(column)), column.index, name=column.name)
    for line, cell in column[~np.isfinite(numbers)].drop_duplicates().items():
        if not is_missing(cell):
            raise InputError(source, f"{cell!r} in column {column.name!r} is not a number", line)
    return numbers


def write_table(table: pd.DataFrame, path: FilePath, append: bool = False) -> None:
    """Writes TSV, or CSV if the name ends so, with no text that a spreadsheet would run as a formula."""

    def guarded(column: pd.Series) -> pd.Series:
        if column.dtype == np.float64:  # rounded probabilities repeat, and printing a float is slow
            codes, values = pd.factorize(column)
            return pd.Series(np.array([*map(repr, values.tolist()), ""], object)[codes], column.index, object)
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
