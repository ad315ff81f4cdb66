"""The most specific calls, as GAF 2.2."""

import datetime
import re

import pandas as pd

from fuseloc import __version__
from fuseloc.data.ids.headers import header_symbols
from fuseloc.data.proteins import Protein, accession
from fuseloc.data.storage.outputs import spreadsheet_text

_REFERENCE = "DOI:10.1038/s41598-018-26041-z"  # Spetale et al. 2018, for the method
_TAXON = re.compile(r"\bOX=(\d+)")


def gaf_header(day: datetime.date) -> str:
    return f"!gaf-version: 2.2\n!generated-by: fuseloc\n!date-generated: {day}\n"


def gaf_rows(most_specific: pd.DataFrame, taxon: int, day: datetime.date) -> str:
    """The evidence code is IEA, so these predictions never come back as labels."""
    lines, date = [], f"{day:%Y%m%d}"
    for name, description, go_id, is_complex in zip(*(most_specific[c].tolist() for c in most_specific), strict=True):
        bare, own_taxon = accession(name), _TAXON.search(description)
        symbol = next(iter(header_symbols(Protein(name, "", description))), bare)
        cells = (
            *("fuseloc" if bare == name else "UniProtKB", spreadsheet_text(bare), spreadsheet_text(symbol)),
            *("part_of" if is_complex else "located_in", go_id, _REFERENCE, "IEA", f"fuseloc:{__version__}", "C"),
            *("", "", "protein", f"taxon:{own_taxon[1] if own_taxon else taxon}", date, "fuseloc", "", ""),
        )
        lines.append("\t".join(cells) + "\n")
    return "".join(lines)
