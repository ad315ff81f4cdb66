from typing import Annotated, Any

from typer import Option

from fuseloc.cli import method_options, options
from fuseloc.cli.terminal import terminal
from fuseloc.ensemble.sources import Sources


@options.with_sources
def train(
    fasta: options.Fasta,
    output: options.OutputFolder,
    sources: dict[str, Any],
    method: method_options.Method = "fused",
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Train the sequence heads too, and keep no shipped weight.")
    ] = False,
    features: method_options.Features = "physicochemical+",
    min_count: method_options.MinCount = 50,
    prosite: method_options.Prosite = None,
    preset: options.Preset = "default",
    esm_dir: options.EsmDir = None,
    scheduler: options.Scheduler = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Learn from your annotations, and save a model for `annotate --model`."""
    from fuseloc.api.annotate import train as train_model
    from fuseloc.data.storage.outputs import check_output
    from fuseloc.ensemble.model.files import MODEL_FILES, save_model

    check_output(output, MODEL_FILES, [fasta, *Sources(**sources).files], command="train")
    with terminal(quiet) as progress:
        model = train_model(
            fasta, method=method, from_scratch=from_scratch, features=features, min_count=min_count, prosite=prosite,
            preset=preset, esm_dir=esm_dir, scheduler=scheduler, jobs=jobs, progress=progress, **sources,
        )  # fmt: skip
    save_model(model, output)
    if not quiet:
        print(f"The model is in {output}; use it with: fuseloc annotate FASTA --model {output} -o results")
