"""`fuseloc predictors`: every predictor, and whether it is ready to run."""

from collections.abc import Iterator

import pandas as pd

from fuseloc.connectors.external.choices import choose, run_names
from fuseloc.connectors.external.tool import Tool, all_tools
from fuseloc.connectors.registry import BUILT_IN
from fuseloc.errors import FuselocError

_Row = tuple[str, str, bool, str, str]


def _builtin_rows() -> Iterator[_Row]:
    for name, predictor in BUILT_IN.items():
        needs = "--network" if predictor.needs_network else "--known" if predictor.trainable else ""
        yield name, "built-in", True, needs, predictor.description


def _tool_rows(tool: Tool) -> Iterator[_Row]:
    for name in run_names(tool):
        kind = "local" if tool.local and name == tool.name else "web"
        try:
            ready, note = True, f"{'runs' if kind == 'local' else 'sends sequences to'} {choose(name).where}"
        except FuselocError as error:
            ready, note = False, str(error).partition(", or send")[0]
        yield tool.name, kind, ready, f"--run {name}", note
    files = "result files, or a table of its calls" if tool.read else "calls, in a table"
    yield tool.name, "import", True, "--predictions FILE", f"reads {tool.title}'s {files}"


def predictors() -> pd.DataFrame:
    """A row for each way to use each predictor. No web service is contacted, so a ready one may yet be down."""
    rows = [*_builtin_rows(), *(row for tool in all_tools().values() for row in _tool_rows(tool))]
    return pd.DataFrame(rows, columns=["predictor", "kind", "ready", "option", "note"])
