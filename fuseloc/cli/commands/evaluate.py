from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from fuseloc.cli import method_options, options
from fuseloc.cli.terminal import EXIT_INCOMPLETE, terminal
from fuseloc.ensemble.sources import Sources

Folds = Annotated[int | None, Option("--folds", metavar="N", help="How many folds. [default: 5, or the file's]")]
Clusters = Annotated[
    Path | None,
    Option("--clusters", metavar="FILE", help="Each protein's cluster or fold, in place of computed clusters."),
]
SplitDate = Annotated[
    str | None,
    Option("--split-date", metavar="YYYY-MM-DD", help="Train on annotations up to this day, and test on later ones."),
]
Threshold = Annotated[float, Option("--threshold", metavar="P", help="The probability at which a term is called.")]
KeepApart = Annotated[
    bool, Option("--keep-apart", help="Score imported predictors without giving their calls to the methods.")
]


@options.with_sources
def evaluate(
    fasta: options.Fasta,
    output: options.OutputFolder,
    sources: dict[str, Any],
    method: method_options.Methods = None,
    features: method_options.FeatureSets = None,
    prosite: method_options.Prosite = None,
    min_count: method_options.MinCount = 50,
    folds: Folds = None,
    clusters: Clusters = None,
    split_date: SplitDate = None,
    threshold: Threshold = 0.5,
    keep_apart: KeepApart = False,
    preset: options.Preset = "default",
    esm_dir: options.EsmDir = None,
    scheduler: options.Scheduler = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Cross-validate methods and predictors against known locations."""
    import fuseloc
    from fuseloc.data.storage.outputs import check_output
    from fuseloc.report.evaluation import FILES, HEADLINES, recommendation, save_evaluation

    files = [fasta, *Sources(**sources).files, *filter(None, (prosite, clusters))]
    with terminal(quiet) as progress:
        check_output(output, FILES, files, command="evaluate")
        evaluation = fuseloc.evaluate(
            fasta, methods=method, features=features, prosite=prosite, min_count=min_count, folds=folds,
            clusters=clusters, split_date=split_date, threshold=threshold, keep_apart=keep_apart, preset=preset,
            esm_dir=esm_dir, jobs=jobs, progress=progress, scheduler=scheduler, **sources,
        )  # fmt: skip
        save_evaluation(evaluation, output, files)
    if not quiet:
        print(evaluation.metrics[HEADLINES].to_string(index=False, float_format="%.3f"))
        print(f"\n{recommendation(evaluation)}\nReport: {output / 'report.html'}")
    if evaluation.run["failures"]:
        raise Exit(EXIT_INCOMPLETE)
