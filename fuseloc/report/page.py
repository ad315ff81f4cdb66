"""What `compare`, `select` and `evaluate` write: tables, a run record, and a page with a recommendation and figures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fuseloc.data.readers.tables import write_table
from fuseloc.data.storage.files import FilePath
from fuseloc.ensemble.run_record import write_record
from fuseloc.ensemble.schemes.fitted import SCHEME_FILE, FittedScheme
from fuseloc.report.rendering import REPORT, render, write_text
from fuseloc.report.style import figure_svg

MOST_ROWS = 200
_MOST_LABELLED_CELLS = 600


@dataclass
class Section:
    """In `text`, a blank line starts a paragraph and backticks mark code. A table's index is not shown."""

    title: str
    text: str = ""
    figure: Figure | None = None
    figure_name: str = ""  # the figure is saved as NAME.svg
    table: pd.DataFrame | None = None


def draw_grid(axes: Axes, shades: pd.DataFrame, texts: pd.DataFrame | None = None) -> None:
    """A table of values from 0 to 1, shaded, with each cell's value or its text."""
    rows, columns = shades.shape
    axes.pcolormesh(shades.to_numpy(), cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    axes.set_xticks(np.arange(columns) + 0.5, shades.columns, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(rows) + 0.5, shades.index)
    axes.set_ylim(rows, 0)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if shades.size <= _MOST_LABELLED_CELLS:
        for (row, column), shade in np.ndenumerate(shades.to_numpy()):
            text = f"{shade:z.2f}" if texts is None else texts.iat[row, column]
            colour = "white" if shade > 0.65 else "black"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=8, color=colour, in_layout=False)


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


def write_results(
    folder: Path, tables: Mapping[str, pd.DataFrame], run: Mapping[str, Any], inputs: Iterable[FilePath | None]
) -> None:
    """Writes NAME.tsv for each table, to six significant digits, and run.json."""
    for name, table in tables.items():
        shortened = {c: table[c].map("{:.6g}".format).astype(float) for c in table.select_dtypes(float)}
        write_table(table.assign(**shortened), folder / f"{name}.tsv")
    write_record(folder / "run.json", run, inputs)


def write_fit(folder: Path, fit: FittedScheme) -> Section:
    """Saves a fitted scheme, and gives the part of the page that says how to use it."""
    text = (
        f"`predictions.tsv` has the call of `{fit.about['scheme']}` for every row of the table. A row with a truth has "
        "its held-out call, and any other the call of a fit on all those with one."
    )
    if fit.can_be_saved:
        fit.write(folder / SCHEME_FILE)
        text += (
            "\n\nTo use that fit on other proteins: `fuseloc apply THIS_FOLDER TABLE -o calls.tsv`, or with result "
            "files, `fuseloc apply THIS_FOLDER FASTA --predictions FILE -o calls.tsv`. `fuseloc annotate` has weights "
            "of its own, so the figures here do not hold for it."
        )
    return Section("Using the choice", text)


def warning_sections(run: Mapping[str, Any]) -> list[Section]:
    return [Section("Warnings", "\n\n".join(run["warnings"]))] if run.get("warnings") else []


def file_names(tables: Iterable[str], figures: Iterable[str]) -> tuple[str, ...]:
    return (*(f"{name}.tsv" for name in tables), *(f"{name}.svg" for name in figures), "run.json", REPORT)
