"""Writes the results of `enrich`: tables, figures and a page."""

from collections.abc import Iterable

import pandas as pd

from fuseloc.data.readers.tables import write_table
from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import output_folder
from fuseloc.ensemble.run_record import write_record
from fuseloc.report.enrich import MOST_CHARTED, SIGNIFICANT
from fuseloc.report.enrich.enrichment import Enrichment
from fuseloc.report.rendering import REPORT, blanks_of, render, svg_text, write_text

_TABLES = ("locations", "go_terms", "genes")
FILES = (*(f"{name}.tsv" for name in _TABLES), "locations.svg", "go_terms.svg", "run.json", REPORT)


def _p_value(value: float) -> str:
    """As `pValue` in enrich.js writes it.

    >>> [_p_value(value) for value in (1, 0.04321, 1.234e-7, 0)]
    ['1.000', '0.043', '1.2e-7', '<1e-300']
    """
    return "<1e-300" if value < 1e-300 else f"{value:.1e}".replace("e-0", "e-") if value < 0.001 else f"{value:.3f}"


def _figure(title: str, names: pd.Series, rows: pd.DataFrame, listed: int) -> str:
    """A bar for the share of the list in each row, with a mark at the expected share."""
    parts, bars = blanks_of("drawings/enrichment.svg"), ""
    for place, (name, row) in enumerate(zip(names, rows.itertuples(), strict=True)):
        bars += parts["bar"].format(
            y=98 + 38 * place,
            name=svg_text(name),
            observed=int(1000 * row.observed / listed),
            expected=int(1000 * row.expected / listed),
            count=row.observed,
            q=svg_text(_p_value(row.q_value)),
            fill=parts["enriched" if row.q_value <= SIGNIFICANT else "not_enriched"],
        )
    size = {"width": max(420, 8 * max(map(len, names)) + 20), "height": 38 * len(rows) + 90}
    return parts["frame"].format(title=title, listed=listed, significant=SIGNIFICANT, bars=bars, **size)


def save_enrichment(enrichment: Enrichment, folder: FilePath, inputs: Iterable[FilePath | None] = ()) -> None:
    """Writes the files of `fuseloc enrich`.

    Args:
        enrichment: What `enrich` returned.
        folder: Where to write.
        inputs: The files that it was made from, whose checksums go into run.json.
    """
    terms, places, genes = enrichment.specific_terms, enrichment.locations, enrichment.genes
    charted = {
        "locations.svg": ("Locations", "location", places),
        "go_terms.svg": ("Enriched GO terms", "name", terms.head(MOST_CHARTED)),
    }
    figures = {
        file: _figure(title, rows[names], rows, enrichment.run["listed"])
        for file, (title, names, rows) in charted.items()
        if len(rows)
    }
    labels = {protein: gene or protein for protein, gene in zip(genes["id"], genes["gene"], strict=True)}
    with output_folder(folder, FILES, command="enrich") as staging:
        for name in _TABLES:
            write_table(getattr(enrichment, name), staging / f"{name}.tsv")
        for file, svg in figures.items():
            write_text(staging / file, svg)
        write_record(staging / "run.json", enrichment.run, inputs)
        page = render(
            "enrichment.html",
            title="Where the list's proteins live",
            enrichment=enrichment,
            terms=terms,
            figures=figures,
            labels=labels,
            p_value=_p_value,
        )
        write_text(staging / REPORT, page)
