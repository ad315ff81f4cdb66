from typing import Annotated

from typer import Argument

from fuseloc.cli import options
from fuseloc.cli.terminal import terminal


def fetch(
    organism: Annotated[str, Argument(metavar="ORGANISM", help="yeast or human.")],
    output: options.OutputFolder,
    quiet: options.Quiet = False,
) -> None:
    """Download a proteome, its annotations, BioGRID and GO, and print the command to run next."""
    import fuseloc

    with terminal(quiet) as progress:
        print(fuseloc.fetch(organism, output, progress=progress).command)
