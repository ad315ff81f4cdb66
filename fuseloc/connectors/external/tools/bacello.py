"""BaCelLo (Pierleoni et al. 2006): GFF3, with one call for each protein."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from fuseloc.connectors.external.answers import Answer
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.location_names import SECRETORY, common_classes
from fuseloc.data.readers.rows import read_rows

# Extracellular is its name for the whole secretory pathway.
_CLASSES = common_classes("Cytoplasm, Nucleus, Mitochondrion, Chloroplast") | {"Extracellular": SECRETORY}
_GFF_COLUMNS = 9


def read(path: Path) -> Iterator[Answer]:
    for line, cells in read_rows(path):
        if len(cells) >= _GFF_COLUMNS and cells[1].lower() == "bacello":
            yield Answer(line, unquote(cells[0]), {**dict.fromkeys(_CLASSES, 0.0), cells[2].capitalize(): 1.0})
        elif any(cells[1:]) and not cells[0].startswith("#"):
            yield Answer(line)


BACELLO = Tool(title="BaCelLo", classes=_CLASSES, signature=r"\WBaCelLo\W.*Ontology_term=", read=read, scored=False)
