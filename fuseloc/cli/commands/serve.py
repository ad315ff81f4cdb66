import os
import signal
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from fuseloc.cli import options
from fuseloc.cli.terminal import terminal


def serve(
    host: Annotated[str, Option("--host", metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option("--port", metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    allow_host: Annotated[
        list[str] | None,
        Option("--allow-host", metavar="NAME", help="Another name by which users reach this machine. Repeatable."),
    ] = None,
    model: Annotated[Path | None, Option("--model", metavar="FOLDER", help="A model from `fuseloc train`.")] = None,
    preset: options.Preset = "default",
    esm_dir: options.EsmDir = None,
    jobs: options.Jobs = None,
) -> None:
    """Annotate proteins from a web page, or through a JSON API."""
    from fuseloc.web import server

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the jobs' files are deleted, as after Ctrl-C
    with terminal(quiet=True):
        server.serve(host, port, allow_host or (), model=model, preset=preset, esm_dir=esm_dir, jobs=jobs)
    os._exit(0)  # a job may still be inside ONNX Runtime, which aborts if Python shuts down around it
