from typing import Annotated

from typer import Argument

from fuseloc.cli import options
from fuseloc.cli.terminal import terminal


def fetch(
    organism: Annotated[str, Argument(metavar="ORGANISM", help="A model organism, such as mouse, or a taxon id.")],
    output: options.OutputFolder,
    quiet: options.Quiet = False,
) -> None:
    """Download a proteome with its network and annotations, and print the command to run next."""
    import fuseloc

    with terminal(quiet) as progress:
        print(fuseloc.fetch(organism, output, progress=progress).command)
