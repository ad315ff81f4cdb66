"""Other people's localizers: their result files, their programs and their web services."""

from fuseloc.connectors.external.choices import tool_to_run
from fuseloc.connectors.external.importing import read_predictions
from fuseloc.connectors.external.merging import merge
from fuseloc.connectors.external.running import check_tools, run_tools
from fuseloc.connectors.external.tool import tool_named

__all__ = ["check_tools", "merge", "read_predictions", "run_tools", "tool_named", "tool_to_run"]
