"""Reads back the folder that `annotate` wrote."""

import io
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fuseloc.data.storage.files import reading
from fuseloc.data.storage.outputs import spreadsheet_text
from fuseloc.errors import InputError, some

_TEXT_COLUMNS = {
    "locations.tsv": ("id", "location", "locations", "known", "note"),
    "go_terms.tsv": ("id", "go_id"),
    "reasons.tsv": ("id", "target"),
    "support.tsv": ("id", "source", "other"),
    "signals.tsv": ("id", "signal"),
}


@dataclass(frozen=True)
class Results:
    """After `locations`, each table's `id` is replaced by `protein`, a row of `locations`, and sorted by it."""

    run: dict[str, Any]
    graph: dict[str, dict[str, Any]]
    locations: pd.DataFrame
    go_terms: pd.DataFrame
    reasons: pd.DataFrame
    support: pd.DataFrame
    signals: pd.DataFrame


def read_json(path: Path) -> dict[str, Any]:
    with reading(path):
        return json.loads(path.read_text(encoding="utf-8"))


def _unguarded(text: str) -> str:
    """Undoes `spreadsheet_text`."""
    return text[1:] if text.startswith("'") and spreadsheet_text(text[1:]) == text else text


def _first_cell(line: str) -> str:
    cell = line.partition("\t")[0]
    return _unguarded(cell[1:-1].replace('""', '"') if cell.startswith('"') else cell)


def _read(path: Path, only: str | None) -> pd.DataFrame:
    """Text columns are categorical, which keeps millions of rows small and quick."""
    text = _TEXT_COLUMNS[path.name]
    with reading(path), path.open(encoding="utf-8-sig") as file:
        if only is not None:
            mark = max(only.split('"'), key=len)  # a quick test first; quotes are doubled in the file
            lines = [next(file), *(line for line in file if mark in line and _first_cell(line) == only)]
        table = pd.read_csv(
            path if only is None else io.StringIO("".join(lines)),
            sep="\t",
            usecols=["id", "go_id", "probability", "called"] if "go_id" in text else None,
            dtype=defaultdict(lambda: "float64", dict.fromkeys(text, "object"), called="bool"),
            keep_default_na=False,
            na_values=[""],
        )
        for name in text:
            cells, written = pd.factorize(table[name].to_numpy())  # -1 for an empty cell
            codes, distinct = pd.factorize(np.array([*map(_unguarded, written), ""], dtype=object))
            table[name] = pd.Categorical.from_codes(codes[cells], distinct)
    return table.rename(columns=_unguarded)


def read_results(folder: Path, only: str | None = None) -> Results:
    """All results, or those of the protein with the id `only`, in little memory."""
    run, graph = read_json(folder / "run.json"), read_json(folder / "graph.json")
    locations, *details = (_read(folder / name, only) for name in _TEXT_COLUMNS)
    rows = {name: row for row, name in enumerate(locations["id"].tolist())}
    for table in details:
        ids = table.pop("id").cat
        table["protein"] = np.array([rows.get(name, -1) for name in ids.categories.tolist()])[ids.codes]
    ordered = (table[table["protein"] >= 0].sort_values("protein", kind="stable") for table in details)
    return Results(run, graph, locations, *ordered)


def find_id(folder: Path, wanted: str) -> str:
    """The id that `wanted` is, or is one `|`-separated part of, in any letter case."""
    path, folded, close = folder / "locations.tsv", wanted.strip().casefold(), []
    if not path.is_file():
        raise InputError(folder, "has no locations.tsv; name the folder that `fuseloc annotate` wrote")
    with reading(path), path.open(encoding="utf-8-sig") as file:
        if not file.readline().startswith("id\tlocation\t"):
            raise InputError(
                path, "is not the tab-separated table that `fuseloc annotate` wrote; was it saved again?", 1
            )
        for name in map(_first_cell, file):
            if name == wanted:
                return name
            if folded in (name.casefold(), *name.casefold().split("|")):
                close.append(name)
    if len(close) > 1:
        raise InputError(path, f"{wanted!r} could be {some(close)}; give the whole id")
    if not close:
        raise InputError(path, f"has no protein {wanted!r}; an id is the first word of its FASTA header")
    return close[0]


def location_records(folder: Path) -> list[dict[str, Any]]:
    """locations.tsv as plain values, for JSON."""
    table = _read(folder / "locations.tsv", None)
    probabilities = table.drop(columns=list(_TEXT_COLUMNS["locations.tsv"])).to_dict("records")
    return [
        {
            "id": row["id"],
            "location": row["location"] or None,
            "locations": list(filter(None, row["locations"].split(";"))),
            "probabilities": own if row["location"] else None,
            "known": list(filter(None, row["known"].split(";"))),
            "note": row["note"],
        }
        for row, own in zip(table.to_dict("records"), probabilities, strict=True)
    ]
