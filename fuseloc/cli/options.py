"""The options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Fasta = Annotated[Path, Argument(metavar="FASTA", help="Protein FASTA, plain or compressed.")]
OutputFolder = Annotated[Path, Option("-o", "--output", metavar="FOLDER", help="Where to write the results.")]
Predictions = Annotated[
    list[Path] | None, Option("--predictions", metavar="FILE", help="A localizer's result file. Repeatable.")
]
Columns = Annotated[
    str | None, Option("--columns", metavar="A,B,C", help="The columns of a table that are predictors.")
]
ClassMap = Annotated[
    Path | None,
    Option("--class-map", metavar="FILE", help="What unknown class names mean: name, then location."),
]
Run = Annotated[
    list[str] | None,
    Option("--run", metavar="TOOL", help="A localizer to run; see `fuseloc predictors`. Repeatable."),
]
Network = Annotated[
    list[Path] | None,
    Option("--network", metavar="FILE", help="BioGRID, STRING or a list of pairs. Repeatable."),
]
KnownFiles = Annotated[
    list[Path] | None,
    Option("--known", metavar="FILE", help="Known locations: a GAF or a table. Repeatable."),
]
EvidenceCodes = Annotated[
    str | None,
    Option("--evidence-codes", metavar="A,B,C", help="The GO evidence codes that count, in place of the default."),
]
Ids = Annotated[list[Path] | None, Option("--ids", metavar="FILE", help="A table of aliases. Repeatable.")]
Organism = Annotated[str | None, Option("--organism", metavar="NAME", help="yeast, human, fungi, animal or plant.")]
Ontology = Annotated[
    Path | None, Option("--ontology", metavar="FILE", help="An OBO file, in place of the shipped one.")
]
Locations = Annotated[
    str | None,
    Option("--locations", metavar="SCHEME", help="lowres, highres or a file, in place of the ten compartments."),
]
Exclude = Annotated[Path | None, Option("--exclude", metavar="FILE", help="Ids to keep out of fitting and scoring.")]
Predictors = Annotated[str | None, Option("--predictors", metavar="A,B,C", help="Use these predictors alone.")]
Preset = Annotated[str, Option("--preset", metavar="NAME", help="The sequence model: fast, default or accurate.")]
EsmDir = Annotated[
    Path | None,
    Option(
        "--esm-dir",
        metavar="FOLDER",
        help="ESM-2's weights, where there is no internet. [default: $FUSELOC_ESM_DIR]",
    ),
]
Jobs = Annotated[int | None, Option("--jobs", metavar="N", min=1, help="Cores to use. [default: all that it may]")]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to run the language model on."),
]
Quiet = Annotated[bool, Option("-q", "--quiet", help="Print only warnings and errors.")]
