from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from fuseloc.cli import options
from fuseloc.cli.terminal import EXIT_INCOMPLETE, terminal

Output = Annotated[Path, Option("-o", "--output", metavar="FILE", help="The table to write: .tsv, .csv or .arff.")]
Nonredundant = Annotated[
    bool, Option("--nonredundant", help="Keep one protein of a single known location from each homology cluster.")
]
Model = Annotated[Path | None, Option("--model", metavar="FOLDER", help="A model from `fuseloc train`, for sequence.")]


def collect(
    fasta: options.Fasta,
    output: Output,
    known: options.KnownFiles = None,
    predictions: options.Predictions = None,
    columns: options.Columns = None,
    class_map: options.ClassMap = None,
    run: options.Run = None,
    network: options.Network = None,
    evidence_codes: options.EvidenceCodes = None,
    ids: options.Ids = None,
    organism: options.Organism = None,
    ontology: options.Ontology = None,
    locations: options.Locations = None,
    exclude: options.Exclude = None,
    nonredundant: Nonredundant = False,
    predictors: options.Predictors = None,
    model: Model = None,
    preset: options.Preset = "default",
    esm_dir: options.EsmDir = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Gather every predictor's calls and scores in one table, for compare and select."""
    import fuseloc
    from fuseloc.ensemble.sources import SourceOptions, Sources
    from fuseloc.report.calls import check_calls_output, save_calls

    sources = SourceOptions(
        predictions=predictions, run=run, network=network, known=known, ids=ids, organism=organism,
        ontology=ontology, locations=locations, exclude=exclude, predictors=predictors, columns=columns,
        class_map=class_map, evidence_codes=evidence_codes,
    )  # fmt: skip
    files = [fasta, *Sources(**sources).files]
    with terminal(quiet) as progress:
        check_calls_output(output, files)
        table = fuseloc.collect(
            fasta, nonredundant=nonredundant, model=model, preset=preset, esm_dir=esm_dir, jobs=jobs,
            progress=progress, **sources,
        )  # fmt: skip
        save_calls(table, output, files)
    if table.attrs["failures"]:
        raise Exit(EXIT_INCOMPLETE)
