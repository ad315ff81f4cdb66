"""The command line. Commands import the library when they run, so that `--help` is quick."""

import gc
import logging
import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from fuseloc import __version__
from fuseloc.cli import commands
from fuseloc.cli.terminal import EXIT_BAD_INPUT, EXIT_INTERRUPTED, unfailing
from fuseloc.errors import FuselocError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"fuseloc {__version__}")
        raise typer.Exit


@app.callback()
def fuseloc(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Where each protein of a proteome lives in the cell."""


for _module in iter_modules(commands.__path__):
    app.command(_module.name)(getattr(import_module(f"{commands.__name__}.{_module.name}"), _module.name))


def main() -> None:
    # The libraries' own thread pools would otherwise start a thread for each core of the machine.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    gc.set_threshold(200_000)  # Python's default looks for cycles so often that it takes a tenth of a short run
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    sys.stdout, sys.stderr = unfailing(sys.stdout), unfailing(sys.stderr)
    try:
        app()
    except FuselocError as error:
        print(f"fuseloc: {error}", file=sys.stderr)
        sys.exit(EXIT_BAD_INPUT)
    except MemoryError:
        print("fuseloc: this machine ran out of memory; give fewer proteins at once, or --jobs 1", file=sys.stderr)
        sys.exit(EXIT_BAD_INPUT)
    except SystemExit as leaving:
        if leaving.code == EXIT_INTERRUPTED:  # a normal exit aborts while a worker thread is in C++
            os._exit(EXIT_INTERRUPTED)
        raise
