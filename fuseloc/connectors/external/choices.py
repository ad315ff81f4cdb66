"""What a `--run` value means: which tool, on this machine or on the web, and where."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from fuseloc.connectors.external.local import LocalProgram
from fuseloc.connectors.external.tool import Tool, all_tools, tool_named
from fuseloc.connectors.external.web import WebService
from fuseloc.errors import FuselocError

WEB_SUFFIX = "-web"


@dataclass(frozen=True)
class Choice:
    tool: Tool
    runner: LocalProgram | WebService
    where: str  # the program's path, or the service's address


def run_names(tool: Tool) -> list[str]:
    """What `--run` takes for a tool. The bare name is the local program, unless there is only a service."""
    web = tool.name + WEB_SUFFIX if tool.local else tool.name
    return [name for name, runner in ((tool.name, tool.local), (web, tool.web)) if runner]


def setting(tool: Tool, kind: str) -> str:
    return f"FUSELOC_{tool.name.upper()}_{kind}"


def tool_to_run(text: str) -> str:
    """The predictor that a `--run` value gives.

    >>> tool_to_run("WoLF-PSORT=/opt/wolf"), tool_to_run("yloc-web")
    ('wolfpsort', 'yloc')
    """
    name = text.partition("=")[0].strip()
    tool = all_tools().get(tool_named(name.lower().removesuffix(WEB_SUFFIX)) or "")
    if not tool or not run_names(tool):
        runnable = ", ".join(name for tool in all_tools().values() for name in run_names(tool))
        hint = f"; give the results of {tool.title} to --predictions" if tool else ""
        raise FuselocError(f"--run takes {runnable}, not {name!r}{hint}")
    return tool.name


def choose(text: str) -> Choice:
    """Reads `TOOL`, `TOOL-web`, `TOOL=PATH` or `TOOL=ADDRESS`."""
    tool = all_tools()[tool_to_run(text)]
    name, equals, where = (part.strip() for part in text.partition("="))
    on_web = name.lower().endswith(WEB_SUFFIX) or "://" in where
    if equals and not where:
        raise FuselocError(f"--run {text} needs a path or an address after the =")
    if tool.local and not on_web:
        return _local_choice(tool, tool.local, where or os.environ.get(setting(tool, "PATH")))
    if not tool.web:
        raise FuselocError(f"{tool.title} has no web service; use --run {tool.name} for the local program")
    address = where or os.environ.get(setting(tool, "URL")) or tool.web.address
    if not _is_web_address(address):
        raise FuselocError(f"the web service {tool.title} needs an http:// or https:// address, not {address!r}")
    return Choice(tool, tool.web, address)


def _is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _local_choice(tool: Tool, local: LocalProgram, given: str | None) -> Choice:
    program: Path | None = local.find(given)
    if not program:
        web = f", or send the sequences to its web service with --run {tool.name}{WEB_SUFFIX}" if tool.web else ""
        raise FuselocError(
            f"{local.program} is not {f'at {given}' if given else 'on PATH'}; "
            f"say where it is with --run {tool.name}=PATH or {setting(tool, 'PATH')}{web}"
        )
    local.command(program)
    return Choice(tool, local, str(program))
