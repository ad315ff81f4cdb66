"""The one template environment behind every page and drawing."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_environment
from markupsafe import Markup

from fuseloc import __version__
from fuseloc.report.style import FONT, GREY, INK, PALETTE

REPORT = "report.html"


@pass_environment
def _asset(templates: Any, name: str) -> Markup:
    """One of our own style sheets, scripts or drawings, as it is."""
    return Markup(templates.loader.get_source(templates, name)[0])


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


@cache
def environment() -> Environment:
    """Escapes every value, so that users' text stays text."""
    templates = Environment(
        loader=PackageLoader("fuseloc.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(asset=_asset, version=__version__, font=FONT, ink=INK, grey=GREY, palette=PALETTE)
    templates.filters.update(
        svg_address=lambda svg: f"data:image/svg+xml;base64,{_base64(svg.encode())}",
        sha256=lambda text: _base64(hashlib.sha256(text.encode()).digest()),
        thousands="{:,}".format,
    )
    return templates


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(values)


def write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")
