"""`Tool`: all that fuseloc knows of one localizer, and the list of those it knows."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from fuseloc.connectors.external import tools
from fuseloc.connectors.external.answers import Answer
from fuseloc.connectors.external.local import LocalProgram
from fuseloc.connectors.external.web import WebService
from fuseloc.connectors.registry import BUILT_IN, NETLOC_PREDICTED
from fuseloc.data.readers.tables import plain

# No imported predictor can have the name of a built-in one, or of another column of the results.
TAKEN_NAMES = (*BUILT_IN, NETLOC_PREDICTED, "id", "location", "target", "protein", "truth", "fold")


@dataclass(frozen=True, kw_only=True)
class Tool:
    title: str  # as its authors write it
    classes: Mapping[str, str]  # the place that each of its class names means; "" for one that says nothing
    signature: str | None = None  # a regular expression that the start of its result files matches, and no other's
    read: Callable[[Path], Iterable[Answer]] | None = None
    altered_ids: Callable[[str], Iterable[str]] | None = None  # what it may write in place of an id or a header
    local: LocalProgram | None = None
    web: WebService | None = None
    scored: bool = True  # these two as in `Evidence`
    partial: bool = False

    @property
    def name(self) -> str:
        return plain(self.title)

    def wrote(self, start_of_file: str) -> bool:
        return bool(self.signature and re.search(self.signature, start_of_file, re.IGNORECASE | re.MULTILINE))


@cache
def all_tools() -> dict[str, Tool]:
    modules = [import_module(f"{tools.__name__}.{module.name}") for module in iter_modules(tools.__path__)]
    found = {value.name: value for module in modules for value in vars(module).values() if isinstance(value, Tool)}
    return dict(sorted(found.items()))


def author_of(start_of_file: str) -> Tool | None:
    """The tool that wrote a file, by its first lines."""
    return next((tool for tool in all_tools().values() if tool.wrote(start_of_file)), None)


def tool_named(column: str) -> str | None:
    """Our name for the tool that a table's column is named after, whatever its spelling or version.

    >>> tool_named("WoLF PSORT"), tool_named("CELLO2.5"), tool_named("CELLO2GO"), tool_named("Majority vote")
    ('wolfpsort', 'cello', 'cello2go', None)
    """

    def unversioned(name: str) -> str:
        return re.sub(r"(v?\d+)?(lowres|highres)?$", "", plain(name))

    if plain(column) in all_tools():
        return plain(column)
    return next((name for name in all_tools() if unversioned(name) == unversioned(column)), None)
