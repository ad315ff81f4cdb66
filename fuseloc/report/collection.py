"""Saves the table that `collect` makes, with a record of the run beside it."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from fuseloc.data.readers.call_table import write_call_table
from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import check_output_file, output_folder
from fuseloc.ensemble.run_record import write_record
from fuseloc.errors import FuselocError

_EXTENSIONS = (".tsv", ".csv", ".arff")


def check_calls_output(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuses, before the work starts, a name under which the table could not safely be written."""
    inputs = list(inputs)
    check_output_file(path, inputs, command="collect")
    check_output_file(f"{path}.run.json", inputs, command="collect")
    if Path(path).suffix.lower() not in _EXTENSIONS:
        raise FuselocError(f"the name after -o gives the table's format: end it in {', '.join(_EXTENSIONS)}")


def save_calls(table: pd.DataFrame, path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Writes the table, and its `attrs` as `NAME.run.json`, where `select` finds the running times."""
    path, inputs = Path(path), list(inputs)
    check_calls_output(path, inputs)
    with output_folder(path.parent, command="collect") as staging:
        write_call_table(table, staging / path.name)
        write_record(staging / f"{path.name}.run.json", table.attrs, inputs)
