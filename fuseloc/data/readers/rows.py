"""Splits TSV, CSV, workbooks, ARFF and data frames into rows of text."""

import csv
import io
import re
import zipfile
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, chain, compress, dropwhile, islice
from typing import IO, Any

import pandas as pd

from fuseloc.data.storage.files import (
    XLS_START,
    ZIP_START,
    File,
    MemberChoice,
    check_size,
    first_bytes,
    open_stored,
    read_lines,
    reading,
)
from fuseloc.errors import InputError, some

Row = tuple[int, list[str]]  # its line number and its cells
SAMPLE_ROWS = 200  # enough to tell a file's separator, format and header
_LINES_IN_CELL = 10
_CHUNK = 2**8  # lines


@dataclass(frozen=True)
class Frame:
    """A pandas object that stands in for a file."""

    name: str  # what messages call it
    data: pd.DataFrame | pd.Series = field(repr=False)

    def __str__(self) -> str:
        return self.name


TableSource = File | Frame


@dataclass
class Layout:
    """How a file was split into rows."""

    separator: str = ""  # empty unless it is text
    sheets: list[str] = field(default_factory=list)  # of a workbook: the one that was read, and then the others


def as_text(column: pd.Series) -> pd.Series:
    """A data frame's column as stripped text, with `""` for a missing value and `7` for 7.0."""
    if column.dtype == object:
        column = column.map(lambda cell: ";".join(sorted(map(str, cell))) if pd.api.types.is_list_like(cell) else cell)
    codes, values = pd.factorize(column.convert_dtypes() if column.dtype.kind == "f" else column)
    return pd.Series([*(str(value).strip() for value in values), ""], dtype=object).iloc[codes].set_axis(column.index)


def _frame_rows(data: pd.DataFrame | pd.Series) -> Iterator[Row]:
    table = pd.DataFrame(data)
    titled = not all(isinstance(title, int) for title in table.columns)
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        titles = [title or "" for title in table.index.names]
        table = table.reset_index(names=titles, allow_duplicates=True)
        titled |= any(titles)
        table.columns = pd.Index(["" if isinstance(title, int) else title for title in table.columns])
    rows = map(list, zip(*(as_text(column) for _, column in table.items()), strict=True))
    return enumerate(chain([list(map(str, table.columns))] * titled, rows), 1)


def _separator(lines: list[str]) -> str:
    """The separator that splits most lines alike. A space stands for runs of spaces and tabs."""

    def lines_alike(separator: str) -> int:
        widths = Counter(re.sub(r'"[^"]*"', "", line).count(separator) for line in lines)
        return max((count for width, count in widths.items() if width), default=0)

    lines = [line for line in lines if line[0] not in "#!"] or lines
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"
    best = max(";,", key=lines_alike)
    return best if 2 * lines_alike(best) >= len(lines) else " "


def _quoted_cells(text: str, separator: str, strict: bool) -> list[str]:
    """The cells of one row; none if its quotes do not close as they should."""
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=strict))
    except csv.Error:
        return []


def _delimited_rows(ahead: deque[tuple[int, str]], lines: Iterator[tuple[int, str]], separator: str) -> Iterator[Row]:
    """The rows `ahead`, a line at a time, so that one stray quote cannot swallow those below it."""
    quoted = re.compile(f'(?:^|{separator}) *"')
    while ahead:
        number, line = ahead.popleft()
        if separator == " ":
            line = re.sub("^# ", "#", " ".join(line.split()))  # so that "# ID" is one title
        if '"' not in line or not quoted.search(line):
            yield number, line.split(separator)
            continue
        if line.count('"') % 2 == 0:
            yield number, _quoted_cells(line, separator, strict=False) or line.split(separator)
            continue
        # The quote is a stray one, or opens a spreadsheet's cell of several lines.
        ahead.extend(islice(lines, max(0, _LINES_IN_CELL - len(ahead))))
        joined = accumulate((text for _, text in islice(ahead, _LINES_IN_CELL)), lambda a, b: f"{a} {b}", initial=line)
        tries = (_quoted_cells(text, separator, strict=True) for text in joined)
        used, cells = next(((used, cells) for used, cells in enumerate(tries) if cells), (0, line.split(separator)))
        for _ in range(used):
            ahead.popleft()
        yield number, cells


def _stripped(rows: Iterable[Row]) -> Iterator[Row]:
    return ((number, cells) for number, raw in rows if any(cells := [*map(str.strip, raw)]))


def _text_rows(lines: Iterator[tuple[int, str]], separator: str) -> Iterator[Iterable[Row]]:
    """The rows in chunks. Those without quotes or stray spaces, as databases write them, need only be split."""
    strays = ['"', "  ", "\n ", " \n", *["\t"] * (separator != "\t")]
    strays += ["# "] if separator == " " else [f" {separator}", f"{separator} "]
    while chunk := list(islice(lines, _CHUNK)):
        numbers, texts = zip(*chunk, strict=True)
        joined = "\n".join(["", *texts, ""])
        if joined.isascii() and not any(stray in joined for stray in strays):
            cells = [text.split(separator) for text in texts]
            yield compress(zip(numbers, cells, strict=True), map(any, cells))
        else:
            yield _stripped(_delimited_rows(deque(chunk), lines, separator))


def _cell_text(value: object, is_percentage: bool = False) -> str:
    if isinstance(value, float | int) and not isinstance(value, bool):
        return f"{value * 100:.12g}%" if is_percentage else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def _xlsx_sheets(file: IO[bytes]) -> dict[str, Iterable[list[str]]]:
    from openpyxl import load_workbook

    def rows(sheet: Any) -> Iterator[list[str]]:
        sheet.reset_dimensions()  # some programs write a wrong size
        for row in sheet.iter_rows():
            yield [_cell_text(cell.value, "%" in (cell.number_format or "")) for cell in row]

    sheets = load_workbook(file, read_only=True, data_only=True).worksheets
    return {sheet.title: rows(sheet) for sheet in sheets if sheet.sheet_state == "visible"}


def _xls_sheets(file: IO[bytes]) -> dict[str, Iterable[list[str]]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=file.read(), formatting_info=True, logfile=io.StringIO())
    percentages = ["%" in book.format_map[style.format_key].format_str for style in book.xf_list]

    def rows(sheet: Any) -> Iterator[list[str]]:
        return ([_cell_text(cell.value, percentages[cell.xf_index]) for cell in row] for row in sheet.get_rows())

    return {sheet.name: rows(sheet) for sheet in book.sheets() if not sheet.visibility}


def is_workbook(path: File) -> bool:
    if (start := first_bytes(path)) != ZIP_START:
        return start == XLS_START
    with reading(path), open_stored(path) as file, zipfile.ZipFile(file) as archive:
        if found := "xl/workbook.xml" in archive.namelist():
            check_size(path, sum(member.file_size for member in archive.infolist()))
        return found


def _sheet_rows(path: File, member: MemberChoice | None, named: Collection[str], layout: Layout) -> Iterator[Row]:
    """The rows of the sheet that is `named`, or else that `member` picks, or else of the first visible one."""
    with reading(path), open_stored(path) as file:
        sheets = _xls_sheets(file) if first_bytes(path) == XLS_START else _xlsx_sheets(file)
        filled = {name: dropwhile(lambda row: not any(row[1]), enumerate(rows, 1)) for name, rows in sheets.items()}
        firsts = {name: row for name, rows in filled.items() if (row := next(rows, None))}
        chosen = [name for name in firsts if name.strip().lower() in map(str.lower, named)]
        if len(chosen) > 1:
            raise InputError(path, f"is read one sheet at a time, so name only one of {some(chosen)}")
        layout.sheets = sorted(firsts, key=lambda name: (name not in chosen, not (member and member(name))))
        for name in layout.sheets[:1]:
            yield from chain([firsts[name]], filled[name])


def _arff_rows(path: File) -> Iterator[Row]:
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


def read_rows(
    source: TableSource, member: MemberChoice | None = None, sheets: Collection[str] = (), layout: Layout | None = None
) -> Iterator[Row]:
    """The line number and stripped cells of each row that is not blank, titles and comments included.

    Args:
        source: A file, or a data frame.
        member: Picks by name among a zip's files or a workbook's sheets.
        sheets: The names of the sheets that the user has asked for, in any workbook.
        layout: Is filled in once the first row has been read.
    """
    layout = layout or Layout()
    if isinstance(source, Frame):
        return _stripped(_frame_rows(source.data))
    if is_workbook(source):
        return _stripped(_sheet_rows(source, member, sheets, layout))
    lines = read_lines(source, member)
    sample = list(islice((line for line in lines if line[1].strip()), SAMPLE_ROWS))
    if any(line.lstrip().lower().startswith("@relation") for _, line in sample):
        return _stripped(_arff_rows(source))
    layout.separator = _separator([line for _, line in sample])
    return chain.from_iterable(_text_rows(chain(sample, lines), layout.separator))
