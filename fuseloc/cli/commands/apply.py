from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fuseloc.cli import options
from fuseloc.cli.terminal import terminal
from fuseloc.ensemble.sources import Sources

Scheme = Annotated[Path, Argument(metavar="FOLDER", help="What compare or select wrote.")]
Table = Annotated[
    Path, Argument(metavar="TABLE", help="The same predictors' calls; or, with --predictions, the protein FASTA.")
]
Output = Annotated[Path, Option("-o", "--output", metavar="FILE", help="The table to write: .tsv or .csv.")]


@partial(options.with_sources, only=("predictions", "columns", "class_map", "locations", "ids", "use_column"))
def apply(scheme: Scheme, table: Table, output: Output, sources: dict[str, Any], quiet: options.Quiet = False) -> None:
    """Apply the scheme that compare or select chose to another table of calls, or to result files."""
    import fuseloc
    from fuseloc.data.readers.tables import write_table
    from fuseloc.data.storage.outputs import check_output_file, output_file

    with terminal(quiet):
        check_output_file(output, [scheme, table, *Sources(**sources).files], command="apply")
        predictions = fuseloc.apply(scheme, table, **sources)
        with output_file(output, command="apply") as path:
            write_table(predictions, path)
    if not quiet:
        print(f"{len(predictions):,} calls: {output}")
