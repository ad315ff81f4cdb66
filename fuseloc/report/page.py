"""The offline page of `compare`, `select` and `evaluate`: a recommendation, then figures and tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from fuseloc.report.rendering import REPORT, render, write_text
from fuseloc.report.style import figure_svg

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 200


@dataclass
class Section:
    """In `text`, a blank line starts a paragraph and backticks mark code. A table's index is not shown."""

    title: str
    text: str = ""
    figure: "Figure | None" = None
    figure_name: str = ""  # the figure is saved as NAME.svg
    table: pd.DataFrame | None = None


def _cell(value: Any) -> str:
    """
    >>> [_cell(value) for value in (0.85712, 0.00002, 0.0, 1234, True, None, "001")]
    ['0.857', '2e-05', '0.000', '1,234', 'yes', '', '001']
    """
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_float(value):
        return f"{value:.1g}" if 0 < abs(value) < 0.0005 else f"{value:,.3f}"
    return f"{value:,}" if pd.api.types.is_integer(value) else str(value)


def _table(table: pd.DataFrame) -> dict[str, Any]:
    return {
        "columns": [str(name) for name in table.columns],
        "numeric": [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes],
        "rows": [[_cell(value) for value in row] for row in table.head(MOST_ROWS).itertuples(index=False)],
        "count": len(table),
    }


def write_page(folder: Path, title: str, recommendation: str, sections: Sequence[Section]) -> None:
    """Writes report.html into `folder`, and NAME.svg for each figure."""
    shown = []
    for section in sections:
        svg = "" if section.figure is None else figure_svg(section.figure)
        if svg:
            write_text(folder / f"{section.figure_name}.svg", svg)
        shown.append((section, svg, None if section.table is None else _table(section.table)))
    write_text(folder / REPORT, render("page.html", title=title, recommendation=recommendation, sections=shown))
