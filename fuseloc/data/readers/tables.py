"""Tables as people save them: TSV, CSV, xlsx or ARFF, with titles, blank rows and stray spaces."""

import csv
import re
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from fuseloc.data.storage.files import FilePath, MemberChoice, check_size, read_lines, reading
from fuseloc.data.storage.outputs import spreadsheet_text
from fuseloc.errors import InputError

Row = tuple[int, list[str]]
_SAMPLE_ROWS = 200
_LINES_IN_CELL = 10


def plain(name: str) -> str:
    """A name without case, spaces or punctuation, for comparing what people type.

    >>> plain("WoLF PSORT"), plain("E.R.")
    ('wolfpsort', 'er')
    """
    return re.sub(r"[\W_]+", "", name).lower()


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


def _raw_rows(path: FilePath, member: MemberChoice | None) -> Iterator[Row]:
    if Path(path).suffix.lower() == ".xlsx":
        return _sheet_rows(path)
    lines = (line for line in read_lines(path, member) if line[1].strip())
    sample = list(islice(lines, _SAMPLE_ROWS))
    if any(line.lstrip().lower().startswith("@relation") for _, line in sample):
        return _arff_rows(path)
    return _delimited_rows(chain(sample, lines), _separator([line for _, line in sample]))


def read_rows(path: FilePath, member: MemberChoice | None = None) -> Iterator[Row]:
    """The line number and stripped cells of each row that is not blank, titles and comments included."""
    for number, raw in _raw_rows(path, member):
        cells = list(map(str.strip, raw))
        if any(cells):
            yield number, cells


def peek(rows: Iterator[Row]) -> tuple[list[Row], Iterator[Row]]:
    """The first rows, by which to tell a table's layout, and all the rows."""
    sample = list(islice(rows, _SAMPLE_ROWS))
    return sample, chain(sample, rows)


def below_header(
    sample: list[Row], rows: Iterator[Row], is_header: Callable[[list[str]], bool]
) -> tuple[list[str], Iterator[Row]]:
    """The header, if there is one, and the rows below it and any title, without comments. For `peek`'s result."""
    data = [row for row in sample if not row[1][0].startswith(("#", "!"))]
    # A title has fewer cells than the rows below it or, if it is split at spaces, some other number.
    usual = Counter(len(cells) for _, cells in data[len(data) // 2 :]).most_common(1)
    width = usual[0][0] if usual else 0
    full = (line for line, cells in data if len(cells) == width and sum(map(bool, cells)) >= min(width, 2))
    start = next(full, 0)
    headers = [(line, cells) for line, cells in sample if line <= start + 5 and is_header(cells)]
    fitting = [(line, cells) for line, cells in headers if len(cells) == width]
    start, header = next(iter(fitting + headers), (start, []))
    if not header:  # rows of another width are no title if they have cells enough, and only bad ones are lost
        start = next((line for line, cells in data if sum(map(bool, cells)) >= min(width, 2)), 0)
    return header, (row for row in rows if row[0] >= start and row[1] != header and row[1][0][:1] not in ("#", "!"))


def _first_wide_row(rows: list[Row]) -> int:
    """Where the table starts: titles and comments above it fill fewer cells than its rows do."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = int(np.ceil(np.median(filled[len(rows) // 2 :])))
    wide = [place for place, count in enumerate(filled) if count >= usual or count > max(2, 0.6 * usual)]
    for place, following in pairwise(wide):
        if not (rows[place][1][0].startswith(("#", "!")) and filled[place] < filled[following]):
            return place
    return wide[-1]


def read_table(path: FilePath, is_header: Callable[[list[str]], bool] | None = None) -> pd.DataFrame:
    """A table of text, indexed by line number. An empty cell is `""`, and `NA` stays `"NA"`.

    The header is the first row that `is_header` accepts or, failing that, the first that is as wide as
    the table.
    """
    rows = list(read_rows(path))
    if not rows:
        raise InputError(path, "is empty")
    sample = rows[:_SAMPLE_ROWS]
    named = (place for place, (_, cells) in enumerate(sample) if is_header and is_header(cells))
    start = next(named, _first_wide_row(sample))
    (header_line, header), body = rows[start], rows[start + 1 :]
    names = [header[0].lstrip("# "), *header[1:]]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(path, f"the header has the column {repeated[0]!r} twice", header_line)
    width = len(names)
    body = [row for row in body if row[1] != header and not _is_comment(row[1], width)]
    for number, cells in body:
        if any(cells[width:]):
            raise InputError(path, f"has {len(cells)} cells, but the header has {width}", number)
    table = pd.DataFrame(
        [cells[:width] + [""] * (width - len(cells)) for _, cells in body],
        index=pd.Index([number for number, _ in body], name="line"),
        columns=[name or f"column {place}" for place, name in enumerate(names, 1)],
        dtype=object,
    )
    return table.loc[:, [bool(name) or table.iloc[:, place].any() for place, name in enumerate(names)]]


def _is_comment(cells: list[str], width: int) -> bool:
    return width > 1 and cells[0].startswith("#") and not any(cells[1:])


def read_numbers(path: FilePath, column: pd.Series) -> pd.Series:
    """A column of `read_table` as numbers, with decimal commas understood and NaN for a missing value."""
    numbers = pd.to_numeric(column.str.replace(",", "."), errors="coerce").astype(float)
    unread = column[~np.isfinite(numbers)]
    bad = unread[~unread.str.lower().isin(["", "na", "n/a", "nan", "none", "null", "-", "?"])]
    if len(bad):
        raise InputError(path, f"{bad.iloc[0]!r} in column {column.name!r} is not a number", bad.index[0])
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
