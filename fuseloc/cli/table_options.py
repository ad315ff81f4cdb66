"""The options of the commands that read a table of calls."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Table = Annotated[Path, Argument(metavar="TABLE", help="Predictors' calls: TSV, CSV, xlsx or ARFF.")]
Truth = Annotated[str, Option("--truth", metavar="COLUMN", help="The column of true locations.")]
Seed = Annotated[int, Option("--seed", metavar="N", min=0, help="Makes the folds, if the table has no fold column.")]
