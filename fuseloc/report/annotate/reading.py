"""Reads the folder that `annotate` wrote back into an `Annotation`."""

import io
import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from fuseloc.data.storage.files import FilePath, reading
from fuseloc.data.storage.outputs import spreadsheet_text
from fuseloc.ensemble.result import Annotation
from fuseloc.errors import InputError

_TEXT_COLUMNS = {
    "locations": ("id", "location", "locations", "known", "note"),
    "go_terms": ("id", "go_id", "name"),
    "reasons": ("id", "target"),
    "support": ("id", "source", "other"),
    "signals": ("id", "signal"),
}


def _read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        return json.loads(path.read_text(encoding="utf-8"))


def _unguarded(text: str) -> str:
    """Undoes `spreadsheet_text`."""
    return text[1:] if text.startswith("'") and spreadsheet_text(text[1:]) == text else text


def _read_table(path: Path, only: str | None) -> pd.DataFrame:
    texts = _TEXT_COLUMNS[path.stem]
    types = defaultdict(lambda: "float64", dict.fromkeys(texts, "object"), called="bool", start="int64", end="int64")
    with reading(path), path.open(encoding="utf-8-sig") as file:
        header = file.readline()
        if not header.startswith("id\t"):
            raise InputError(path, "is not the tab-separated table that `annotate` wrote; was it saved again?", 1)
        part = only and max(only.split('"'), key=len)  # the file doubles an id's quotes
        source = io.StringIO(header + "".join(line for line in file if part in line)) if part else path
        table = pd.read_csv(source, sep="\t", dtype=types, keep_default_na=False, na_values=[""])
        for name in texts:
            cells = table[name].fillna("")
            table[name] = cells.replace({text: _unguarded(text) for text in cells.unique() if text.startswith("'")})
    return (table[table["id"] == only].reset_index(drop=True) if only else table).rename(columns=_unguarded)


def read_annotation(folder: FilePath, only: str | None = None, tables: Collection[str] = _TEXT_COLUMNS) -> Annotation:
    """The results in a folder that `annotate` wrote.

    Args:
        folder: The result folder, of this release or an earlier one.
        only: A protein's id, to read its rows alone.
        tables: The tables to read. The others are left empty.
    """
    folder = Path(folder)
    if not (folder / "locations.tsv").is_file():
        raise InputError(folder, "has no locations.tsv; name the folder that `fuseloc annotate` wrote")
    found = dict.fromkeys((own.name for own in fields(Annotation) if own.type is pd.DataFrame), pd.DataFrame())
    found |= {name: _read_table(folder / f"{name}.tsv", only) for name in tables}
    return Annotation(**found, graph=_read_json(folder / "graph.json"), run=_read_json(folder / "run.json"))


def location_records(folder: Path) -> list[dict[str, Any]]:
    """The rows of locations.tsv as plain values, for JSON."""
    annotation = read_annotation(folder, tables=["locations"])
    return [
        {
            "id": row["id"],
            "location": row["location"] or None,
            "locations": list(filter(None, row["locations"].split(";"))),
            "probabilities": {name: row[name] for name in annotation.run["locations"]} if row["location"] else None,
            "known": list(filter(None, row["known"].split(";"))),
            "note": row["note"],
        }
        for row in annotation.locations.to_dict("records")
    ]
