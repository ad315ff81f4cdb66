"""Splits TSV, CSV, xlsx, ARFF and data frames into rows of text."""

import csv
import re
import zipfile
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from pathlib import Path

import pandas as pd

from fuseloc.data.storage.files import FilePath, MemberChoice, check_size, read_lines, reading
from fuseloc.errors import InputError

Row = tuple[int, list[str]]  # its line number and its cells
SAMPLE_ROWS = 200  # enough to tell a file's separator, format and header
_LINES_IN_CELL = 10


@dataclass(frozen=True)
class Frame:
    """A pandas object that stands in for a file."""

    name: str  # what messages call it
    data: pd.DataFrame | pd.Series

    def __str__(self) -> str:
        return self.name


TableSource = FilePath | Frame


def as_text(column: pd.Series) -> pd.Series:
    """A data frame's column as stripped text, with `""` for a missing value and `7` for 7.0."""
    codes, values = pd.factorize(column.convert_dtypes() if column.dtype.kind == "f" else column)
    return pd.Series([*(str(value).strip() for value in values), ""], dtype=object).iloc[codes].set_axis(column.index)


def _frame_rows(data: pd.DataFrame | pd.Series) -> Iterator[Row]:
    table = pd.DataFrame(data)
    titled = not all(isinstance(title, int) for title in table.columns)
    if table.index.name is not None or not pd.api.types.is_integer_dtype(table.index):
        table = table.rename_axis(table.index.name or "id").reset_index(allow_duplicates=True)
    rows = map(list, zip(*(as_text(column) for _, column in table.items()), strict=True))
    return enumerate(chain([list(map(str, table.columns))] * titled, rows), 1)


def _separator(lines: list[str]) -> str | None:
    """The separator that splits most lines alike, or None for runs of spaces."""

    def lines_alike(separator: str) -> int:
        widths = Counter(re.sub(r'"[^"]*"', "", line).count(separator) for line in lines)
        return max((count for width, count in widths.items() if width), default=0)

    lines = [line for line in lines if line[0] not in "#!"] or lines
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"
    best = max(";,", key=lines_alike)
    return best if 2 * lines_alike(best) >= len(lines) else None


def _quoted_cells(text: str, separator: str, strict: bool) -> list[str]:
    """The cells of one row; none if its quotes do not close as they should."""
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=strict))
    except csv.Error:
        return []


def _delimited_rows(lines: Iterator[tuple[int, str]], separator: str | None) -> Iterator[Row]:
    """Rows a line at a time, so that one stray quote cannot swallow those below it."""
    quoted = re.compile(f'(?:^|{separator}) *"')
    ahead: deque[tuple[int, str]] = deque()
    while row := ahead.popleft() if ahead else next(lines, None):
        number, line = row
        if separator is None or '"' not in line or not quoted.search(line):
            yield number, line.split(separator)
            continue
        if line.count('"') % 2 == 0:
            yield number, _quoted_cells(line, separator, strict=False) or line.split(separator)
            continue
        # The quote is a stray one, or opens a spreadsheet's cell of several lines.
        ahead.extend(islice(lines, _LINES_IN_CELL - len(ahead)))
        joined = accumulate((text for _, text in ahead), lambda a, b: f"{a} {b}", initial=line)
        tries = (_quoted_cells(text, separator, strict=True) for text in joined)
        used, cells = next(((used, cells) for used, cells in enumerate(tries) if cells), (0, line.split(separator)))
        for _ in range(used):
            ahead.popleft()
        yield number, cells


def _sheet_rows(path: FilePath) -> Iterator[Row]:
    from openpyxl import load_workbook

    with reading(path), Path(path).open("rb") as file:
        with zipfile.ZipFile(file) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        sheet = load_workbook(file, read_only=True, data_only=True).worksheets[0]
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield number, ["" if value is None else str(value) for value in values]


def _arff_rows(path: FilePath) -> Iterator[Row]:
    import arff

    lines = list(read_lines(path))
    try:
        content = arff.loads("\n".join(line.strip() for _, line in lines))
    except (arff.ArffException, ValueError, IndexError) as error:
        raise InputError(path, f"is not valid ARFF: {error}") from error
    numbers = [number for number, line in lines if line.strip() and not line.lstrip().startswith("%")]
    first = len(numbers) - len(content["data"])
    yield numbers[first - 1], [name for name, _ in content["attributes"]]
    for number, values in zip(numbers[first:], content["data"], strict=True):
        yield number, ["" if value is None else str(value) for value in values]


def _raw_rows(source: TableSource, member: MemberChoice | None) -> Iterator[Row]:
    if isinstance(source, Frame):
        return _frame_rows(source.data)
    if Path(source).suffix.lower() == ".xlsx":
        return _sheet_rows(source)
    lines = (line for line in read_lines(source, member) if line[1].strip())
    sample = list(islice(lines, SAMPLE_ROWS))
    if any(line.lstrip().lower().startswith("@relation") for _, line in sample):
        return _arff_rows(source)
    return _delimited_rows(chain(sample, lines), _separator([line for _, line in sample]))


def read_rows(source: TableSource, member: MemberChoice | None = None) -> Iterator[Row]:
    """The line number and stripped cells of each row that is not blank, titles and comments included."""
    for number, raw in _raw_rows(source, member):
        cells = list(map(str.strip, raw))
        if any(cells):
            yield number, cells
