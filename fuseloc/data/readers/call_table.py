"""The table of predictors' calls: what `collect` writes, and what `compare` and `select` read.

Format 1 has `id`, `truth`, `fold`, a column of calls for each predictor, and `predictor:Location` columns of scores.
"""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fuseloc.data.readers.rows import TableSource, as_text
from fuseloc.data.readers.tables import (
    ID_COLUMN,
    SYMBOL_COLUMN,
    is_missing,
    plain,
    read_numbers,
    read_table,
    write_table,
)
from fuseloc.data.storage.files import FilePath, read_lines
from fuseloc.data.storage.outputs import atomic_file
from fuseloc.errors import InputError


@dataclass(frozen=True)
class CallTable:
    source: TableSource  # what messages call it
    cells: pd.DataFrame  # text, indexed by line; scores that came in a data frame stay numbers
    seconds: dict[str, float]  # each predictor's running time, where it is known

    @property
    def id_column(self) -> str | None:
        """The first column that is titled as ids or, failing that, as gene symbols."""
        titled = (c for kind in (ID_COLUMN, SYMBOL_COLUMN) for c in self.cells if kind.fullmatch(plain(c)))
        return next(titled, None)

    def column(self, name: str) -> str | None:
        """The column that a user means, whatever its letter case or punctuation."""
        if name in self.cells:
            return name
        alike = [column for column in self.cells if plain(column) == plain(name)]
        if len(alike) > 1:
            raise InputError(self.source, f"{name!r} could be the column {alike[0]!r} or {alike[1]!r}")
        return alike[0] if alike else None

    def labels(self, column: str) -> pd.Series:
        """A column of calls, with `""` for every way of writing that there is none."""
        cells = self.cells[column]
        return cells.mask(cells.isin([cell for cell in cells.unique() if is_missing(cell)]), "")

    def numbers(self, column: str) -> pd.Series:
        cells = self.cells[column]
        return cells.astype(float) if pd.api.types.is_numeric_dtype(cells) else read_numbers(self.source, cells)


def score_owners(columns: Collection[str]) -> dict[str, str]:
    """The predictor that each column of scores belongs to.

    >>> score_owners(["cello", "cello:Nucleus", "note: old"])
    {'cello:Nucleus': 'cello'}
    """
    named = {plain(column): column for column in columns if ":" not in column}
    owners = {column: named.get(plain(column.partition(":")[0])) for column in columns if ":" in column}
    return {column: owner for column, owner in owners.items() if owner is not None}


def _recorded_seconds(path: FilePath) -> dict[str, float]:
    record = Path(f"{path}.run.json")
    if not record.is_file():
        return {}
    try:
        seconds = json.loads("\n".join(line for _, line in read_lines(record))).get("seconds", {})
        return {name: float(value) for name, value in seconds.items() if value is not None}
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(record, f"is damaged; delete it or run collect again ({error})") from error


def read_call_table(table: FilePath | pd.DataFrame, truth: str) -> CallTable:
    """Anyone's table of calls. Its header is the row that names `truth`."""
    if not isinstance(table, pd.DataFrame):
        cells = read_table(table, lambda row: sum(map(bool, row)) > 1 and plain(truth) in map(plain, row))
        return CallTable(table, cells, _recorded_seconds(table))
    cells = table.rename(columns=str).reset_index(drop=True)
    if cells.columns.has_duplicates:
        raise InputError("the table", f"has the column {cells.columns[cells.columns.duplicated()][0]!r} twice")
    numeric = {name for name in score_owners(cells.columns) if pd.api.types.is_numeric_dtype(cells[name])}
    cells = pd.DataFrame({name: column if name in numeric else as_text(column) for name, column in cells.items()})
    seconds = {name: float(value) for name, value in table.attrs.get("seconds", {}).items() if value is not None}
    return CallTable("the table", cells, seconds)


def _write_arff(table: pd.DataFrame, path: Path) -> None:
    import arff

    scores = score_owners(table.columns)
    calls = [name for name in table.columns if name not in ("id", "fold", *scores)]
    # One list of values for all calls, since Weka refuses a nominal attribute that has none.
    locations = sorted({call for name in calls for call in table[name].dropna() if call})
    kinds = {"id": "STRING", "fold": "NUMERIC", **dict.fromkeys(scores, "NUMERIC")}
    content = {
        "relation": "fuseloc_calls",
        "attributes": [(name, kinds.get(name, locations or "STRING")) for name in table.columns],
        "data": table.astype(object).where(table.notna(), None).to_numpy().tolist(),
    }
    with path.open("w", encoding="utf-8", newline="\n") as file:
        arff.dump(content, file)


def write_call_table(table: pd.DataFrame, path: FilePath) -> None:
    """Writes TSV, CSV or ARFF, by the name's extension."""
    with atomic_file(path) as partial:
        if partial.suffix.lower() == ".arff":
            _write_arff(table, partial)
        else:
            write_table(table, partial)
