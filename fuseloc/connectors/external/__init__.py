"""Other people's localizers: their result files, their programs and their web services."""

from fuseloc.connectors.external.choices import tool_to_run
from fuseloc.connectors.external.importing import predictor_of, read_predictions
from fuseloc.connectors.external.merging import merge
from fuseloc.connectors.external.running import check_tools, run_tools
from fuseloc.connectors.external.tool import TAKEN_NAMES, tool_named

__all__ = [
    "TAKEN_NAMES",
    "check_tools",
    "merge",
    "predictor_of",
    "read_predictions",
    "run_tools",
    "tool_named",
    "tool_to_run",
]
