"""The tables and the run record that `collect`, `compare`, `select` and `evaluate` write."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from fuseloc.data.readers.tables import write_table
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.run_record import run_record


def write_record(path: Path, run: Mapping[str, Any], inputs: Iterable[FilePath | None]) -> None:
    record = json.dumps(run_record(inputs) | dict(run), indent=2)
    path.write_text(record + "\n", encoding="utf-8")


def write_results(
    folder: Path, tables: Mapping[str, pd.DataFrame], run: Mapping[str, Any], inputs: Iterable[FilePath | None]
) -> None:
    for name, table in tables.items():
        shortened = {c: table[c].map("{:.6g}".format).astype(float) for c in table.select_dtypes(float)}
        write_table(table.assign(**shortened), folder / name)
    write_record(folder / "run.json", run, inputs)
