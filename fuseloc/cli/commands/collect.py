from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from fuseloc.cli import options
from fuseloc.cli.terminal import EXIT_INCOMPLETE, terminal
from fuseloc.ensemble.sources import Sources

Output = Annotated[Path, Option("-o", "--output", metavar="FILE", help="The table to write: .tsv, .csv or .arff.")]
Nonredundant = Annotated[
    bool, Option("--nonredundant", help="Keep one protein of a single known location from each homology cluster.")
]
Model = Annotated[Path | None, Option("--model", metavar="FOLDER", help="A model from `fuseloc train`, for sequence.")]


@options.with_sources
def collect(
    fasta: options.Fasta,
    output: Output,
    sources: dict[str, Any],
    nonredundant: Nonredundant = False,
    model: Model = None,
    preset: options.Preset = "default",
    esm_dir: options.EsmDir = None,
    scheduler: options.Scheduler = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Gather every predictor's calls and scores in one table, for compare and select."""
    import fuseloc
    from fuseloc.report.collection import check_calls_output, save_calls

    files = [fasta, *Sources(**sources).files]
    with terminal(quiet) as progress:
        check_calls_output(output, files)
        table = fuseloc.collect(
            fasta, nonredundant=nonredundant, model=model, preset=preset, esm_dir=esm_dir, jobs=jobs,
            progress=progress, scheduler=scheduler, **sources,
        )  # fmt: skip
        save_calls(table, output, files)
    if table.attrs["failures"]:
        raise Exit(EXIT_INCOMPLETE)
