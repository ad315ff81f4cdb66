"""The options and the closing words of the commands that read a table of calls."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Table = Annotated[Path, Argument(metavar="TABLE", help="Predictors' calls: TSV, CSV, xlsx or ARFF.")]
Truth = Annotated[str, Option("--truth", metavar="COLUMN", help="The column of true locations.")]
Seed = Annotated[int, Option("--seed", metavar="N", min=0, help="Makes the folds, if the table has no fold column.")]


def next_steps(scheme: str, table: Path, output: Path) -> str:
    """Where the results are, and the command that applies the saved scheme."""
    command = shlex.join(map(str, ["fuseloc", "apply", output, table, "-o", output / "applied.tsv"]))
    return (
        f"Report: {output / 'report.html'}\nThe calls of {scheme} for this table: {output / 'predictions.tsv'}\n"
        f"To apply it to this table, or to another in its place:\n  {command}"
    )
