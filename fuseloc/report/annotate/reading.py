"""Reads the folder that `annotate` wrote back into an `Annotation`."""

import io
import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fuseloc.data.storage.files import FilePath, reading
from fuseloc.data.storage.outputs import spreadsheet_text
from fuseloc.ensemble.result import Annotation
from fuseloc.errors import FuselocError, InputError

# Each table's columns, besides those that are named after a location or a source.
COLUMNS = {
    "locations": "id location locations known note gene description basis blind_location blind_probability membrane",
    "go_terms": "id go_id name probability called",
    "reasons": "id target",
    "support": "id source other weight gene species identity locations",
    "signals": "id signal start end probability",
    "proteins": "id length aliases",
    "blind_calls": "id target",
}
_NOT_TEXT = dict.fromkeys(("probability", "blind_probability", "weight", "identity"), "float64")
_NOT_TEXT |= dict.fromkeys(("start", "end", "length"), "int64") | {"called": "bool"}
_NOT_IN_FIRST_RELEASE = ("proteins", "blind_calls")


def _read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        return json.loads(path.read_text(encoding="utf-8"))


def _unguarded(text: str) -> str:
    """Undoes `spreadsheet_text`."""
    return text[1:] if text.startswith("'") and spreadsheet_text(text[1:]) == text else text


def _with_all_columns(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The table of that name, with the columns that its release did not write left empty."""
    absent = [column for column in COLUMNS[name].split() if column not in table]
    return table.assign(**{column: np.nan if column in _NOT_TEXT else "" for column in absent})


def _read_table(path: Path, mark: str) -> pd.DataFrame:
    """Only the lines that hold `mark` are parsed, which saves most of the time and memory."""
    if path.stem in _NOT_IN_FIRST_RELEASE and not path.exists():
        return _with_all_columns(pd.DataFrame(), path.stem)
    types = {column: _NOT_TEXT.get(column, "object") for column in COLUMNS[path.stem].split()}
    with reading(path), path.open(encoding="utf-8-sig") as file:
        header = file.readline()
        if not header.startswith("id\t"):
            raise InputError(path, "is not the tab-separated table that `annotate` wrote; was it saved again?", 1)
        source = io.StringIO(header + "".join(line for line in file if mark in line)) if mark else path
        all_types = defaultdict(lambda: "float64", types)
        table = pd.read_csv(source, sep="\t", dtype=all_types, keep_default_na=False, na_values=[""])
    for name in table.select_dtypes("object"):
        codes, texts = pd.factorize(table[name].to_numpy())  # an empty cell has the code -1
        table[name] = pd.Series(np.array([*map(_unguarded, texts), ""], dtype=object)[codes], dtype=object)
    return _with_all_columns(table.rename(columns=_unguarded), path.stem)


def read_annotation(
    folder: FilePath, only: str | None = None, tables: Collection[str] = COLUMNS, called_only: bool = False
) -> Annotation:
    """The results in a folder that `annotate` wrote.

    Args:
        folder: The result folder, of this release or an earlier one.
        only: A protein's id, to read its rows alone.
        tables: The tables to read. The others are left empty.
        called_only: Whether to skip the GO terms that are not called.

    Returns:
        An annotation with all of today's columns. Those that the folder lacks are empty.
    """
    folder = Path(folder)
    if not (folder / "locations.tsv").is_file():
        raise InputError(folder, "has no locations.tsv; name the folder that `fuseloc annotate` wrote")
    found = dict.fromkeys((own.name for own in fields(Annotation) if own.type is pd.DataFrame), pd.DataFrame())
    part = max((only or "").split('"'), key=len)  # the files double an id's quotes
    for name in tables:
        table = _read_table(folder / f"{name}.tsv", part or "\tTrue" * (called_only and name == "go_terms"))
        found[name] = table[table["id"] == only].reset_index(drop=True) if only else table
    return Annotation(**found, graph=_read_json(folder / "graph.json"), run=_read_json(folder / "run.json"))


def as_annotation(results: Annotation | FilePath, tables: Collection[str]) -> Annotation:
    """A user's results, in memory or in a folder. Of a folder, only these tables and the called GO terms are read."""
    if isinstance(results, str | PathLike):
        return read_annotation(results, tables=tables, called_only=True)
    if not isinstance(results, Annotation):
        raise FuselocError(f"the results are what `annotate` returned or its folder, not a {type(results).__name__}")
    return results
