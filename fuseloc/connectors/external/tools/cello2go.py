"""CELLO2GO (Yu et al. 2014): the GO slim terms of a protein's homologues. Only its `CC` lines are read."""

import logging
from collections.abc import Iterator
from pathlib import Path

from fuseloc.connectors.external.answers import Answer, text_lines
from fuseloc.connectors.external.tool import Tool

log = logging.getLogger(__name__)

_RENAMED = {  # since the slim that it uses
    "cell": "",
    "cellular_component": "",
    "intracellular": "GO:0005622",
    "protein complex": "GO:0032991",
    "cytoplasmic membrane-bounded vesicle": "GO:0031410",
    "proteinaceous extracellular matrix": "GO:0031012",
}
_IN_CYTOPLASM = frozenset(
    [
        *("mitochondrion", "plastid", "peroxisome", "endoplasmic reticulum", "golgi apparatus"),
        *("vacuole", "lysosome", "endosome", "cytoplasmic membrane-bounded vesicle"),
    ]
)


def _calls(terms: list[str]) -> dict[str, float]:
    """Terms come with their ancestors, and a cytoplasm that an organelle explains is no call of its own."""
    inherited = not _IN_CYTOPLASM.isdisjoint(terms)
    return {term: 1.0 for term in terms if not (inherited and term == "cytoplasm")}


def read(path: Path) -> Iterator[Answer]:
    protein = None  # the summary block has no SN line
    terms: list[str] = []
    for line, text in text_lines(path):
        tag, value = text[:2], text[2:].strip().removesuffix(";")
        if tag == "TA" and value in ("Bacteria", "Archaea"):
            log.warning("%s is a run on %s. Its GO terms are read, but fuseloc is made for eukaryotes.", path, value)
        elif tag == "SN":
            if protein:
                yield protein
            protein, terms = Answer(line), []
        elif protein and tag == "SD":
            protein = protein._replace(id=value)
        elif tag == "CC":
            terms.append(value.lower())
        elif protein and tag == "//":
            yield protein._replace(scores=_calls(terms))
            protein = None
    if protein:
        yield protein


CELLO2GO = Tool(title="CELLO2GO", classes=_RENAMED, signature=r"^(SN|SA)\s+\d+;$", read=read, scored=False)
