from collections import deque
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from fuseloc.cli import method_options, options
from fuseloc.cli.terminal import EXIT_INCOMPLETE, terminal
from fuseloc.ensemble.sources import Sources


@options.with_sources
def annotate(
    fastas: Annotated[
        list[Path],
        Argument(metavar="FASTA...", help="Protein FASTA, or - for standard input. Several give a folder each."),
    ],
    output: options.OutputFolder,
    sources: dict[str, Any],
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="Call only what reaches this probability. [default: the model's, and the likeliest]"),
    ] = None,
    blind: Annotated[
        bool, Option("--blind", help="Use no annotation of a protein or of its family for that protein's row.")
    ] = False,
    preset: options.Preset = "default",
    model: Annotated[Path | None, Option(metavar="FOLDER", help="A model from `fuseloc train`.")] = None,
    prosite: method_options.Prosite = None,
    esm_dir: options.EsmDir = None,
    scheduler: options.Scheduler = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Give each protein its compartments and GO terms."""
    from fuseloc.api.annotate import annotate_in_pieces
    from fuseloc.cli.folders import result_folders
    from fuseloc.data.readers.fasta import stream_fasta
    from fuseloc.data.storage.outputs import check_output
    from fuseloc.report.annotate.folder import FILES, save_annotation, summary

    folders, incomplete = result_folders(fastas, output), False
    for folder in folders:
        check_output(folder, FILES, [*fastas, *Sources(**sources).files], command="annotate")
    for fasta in fastas[1:]:
        if str(fasta) != "-" and not fasta.is_fifo():
            deque(stream_fasta(fasta), 0)  # a fault in the last file should not wait for the work on the first
    for fasta, folder in zip(fastas, folders, strict=True):
        with terminal(quiet) as progress:
            pieces = annotate_in_pieces(
                fasta, model=model, preset=preset, threshold=threshold, blind=blind,
                prosite=prosite, esm_dir=esm_dir,
                scheduler=scheduler, jobs=jobs, progress=progress, **sources,
            )  # fmt: skip
            record = save_annotation(pieces, folder)
        incomplete |= bool(record["failures"])
        if not quiet:
            print(summary(record, folder))
    if incomplete:
        raise Exit(EXIT_INCOMPLETE)
