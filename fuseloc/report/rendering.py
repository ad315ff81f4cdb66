"""The one template environment behind every page and drawing."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_environment
from markupsafe import Markup

from fuseloc import __version__
from fuseloc.report.style import FONT, GREY, INK, PALETTE, SHADES

REPORT = "report.html"


@pass_environment
def _asset(templates: Any, name: str) -> Markup:
    """One of our own style sheets, scripts or drawings, as it is."""
    return Markup(templates.loader.get_source(templates, name)[0])


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _svg_width(svg: str) -> float:
    """In CSS pixels.

    >>> _svg_width('<svg width="648pt">'), _svg_width('<svg width="440">')
    (864.0, 440.0)
    """
    size, points = re.findall(r' width="([\d.]+)(pt)?"', svg[:1000])[0]
    return float(size) * 4 / 3 if points else float(size)


@cache
def environment() -> Environment:
    """The templates. They escape every value, so that users' text stays text."""
    templates = Environment(
        loader=PackageLoader("fuseloc.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(asset=_asset, version=__version__)
    templates.globals.update(font=FONT, ink=INK, grey=GREY, palette=PALETTE, shades=SHADES)
    templates.filters.update(
        svg_address=lambda svg: f"data:image/svg+xml;base64,{_base64(svg.encode())}",
        svg_width=_svg_width,
        sha256=lambda text: _base64(hashlib.sha256(text.encode()).digest()),
        thousands="{:,}".format,
    )
    return templates


def render(template: str, **values: Any) -> str:
    """The text of a template in `templates/`, with these values."""
    return environment().get_template(template).render(values)


def blanks_of(template: str) -> dict[str, str]:
    """The named parts of a drawing that both Python and the report's script make. Each has `{blanks}` to fill in."""
    module = environment().get_template(template).module
    return {name: str(part) for name, part in vars(module).items() if not name.startswith("_")}


def svg_text(text: str) -> str:
    """Users' text, made safe to put in a blank. `svgText` in elements.js does the same."""
    return re.sub("[&<>{}]", lambda found: f"&#{ord(found[0])};", re.sub(r"[\0-\x1f]", " ", text))


def write_text(path: Path, text: str) -> None:
    """Writes the same bytes on every system."""
    path.write_text(text, encoding="utf-8", newline="\n")
