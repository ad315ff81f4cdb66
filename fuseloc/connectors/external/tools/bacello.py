"""BaCelLo (Pierleoni et al. 2006): GFF3, with one call for each protein."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from fuseloc.connectors.external.answers import Answer
from fuseloc.connectors.external.tool import Tool
from fuseloc.data import location_names as at
from fuseloc.data.ontology import CYTOPLASM
from fuseloc.data.readers.tables import read_rows

_CLASSES = {
    "Cytoplasm": CYTOPLASM,
    "Nucleus": at.NUCLEUS,
    "Mitochondrion": at.MITOCHONDRION,
    "Chloroplast": at.PLASTID,
    "Extracellular": at.SECRETORY,  # its name for the whole pathway
}
_GFF_COLUMNS = 9


def read(path: Path) -> Iterator[Answer]:
    for line, cells in read_rows(path):
        if len(cells) >= _GFF_COLUMNS and cells[1].lower() == "bacello":
            yield Answer(line, unquote(cells[0]), {**dict.fromkeys(_CLASSES, 0.0), cells[2].capitalize(): 1.0})
        elif any(cells[1:]) and not cells[0].startswith("#"):
            yield Answer(line)


BACELLO = Tool(title="BaCelLo", classes=_CLASSES, signature=r"\WBaCelLo\W.*Ontology_term=", read=read, scored=False)
