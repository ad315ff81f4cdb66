"""The options that mean the same in every command."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fuseloc.ensemble.sources import Sources

Fasta = Annotated[Path, Argument(metavar="FASTA", help="Protein FASTA, plain or compressed.")]
OutputFolder = Annotated[Path, Option("-o", "--output", metavar="FOLDER", help="Where to write the results.")]
Columns = Annotated[
    str | None, Option("--columns", metavar="A,B,C", help="The columns of a table that are predictors.")
]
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
    Option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to do the work on sequences."),
]
Quiet = Annotated[bool, Option("-q", "--quiet", help="Print only warnings and errors.")]


def with_sources(command: Callable[..., None], only: Collection[str] = ()) -> Callable[..., None]:
    """Gives a command an option for each source. It gets their values as `sources`, ready to pass on as keywords."""
    added = []
    for source in (source for source in fields(Sources) if not only or source.name in only):
        metavar, many = source.metadata["metavar"], source.metadata["many"]
        kind: Any = Path if metavar == "FILE" else str
        flag, description = "--" + source.name.replace("_", "-"), source.metadata["help"] + " Repeatable." * many
        annotation = Annotated[(list[kind] if many else kind) | None, Option(flag, metavar=metavar, help=description)]  # type: ignore[valid-type]
        added.append(
            inspect.Parameter(source.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        )

    @wraps(command)
    def called(**given: Any) -> None:
        command(sources={option.name: given.pop(option.name) for option in added}, **given)

    own = [p.replace(kind=p.KEYWORD_ONLY) for p in inspect.signature(command).parameters.values()]
    at = [parameter.name for parameter in own].index("sources")
    called.__signature__ = inspect.Signature([*own[:at], *added, *own[at + 1 :]])  # type: ignore[attr-defined]
    return called
