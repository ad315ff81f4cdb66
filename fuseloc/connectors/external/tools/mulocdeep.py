"""MULocDeep (Jiang et al. 2021): the file of its ten subcellular classes."""

import re
from collections.abc import Iterator
from pathlib import Path

from fuseloc.connectors.external.answers import Answer, labelled_scores, text_lines
from fuseloc.connectors.external.tool import Tool
from fuseloc.data import location_names as at
from fuseloc.data.ontology import CYTOPLASM, EXTRACELLULAR

_CLASSES = {
    "Nucleus": at.NUCLEUS,
    "Cytoplasm": CYTOPLASM,
    "Secreted": EXTRACELLULAR,
    "Mitochondrion": at.MITOCHONDRION,
    "Membrane": at.CELL_MEMBRANE,
    "Endoplasmic": at.ER,
    "Plastid": at.PLASTID,
    "Golgi_apparatus": at.GOLGI,
    "Lysosome": at.VACUOLE,
    "Peroxisome": at.PEROXISOME,
}


def read(path: Path) -> Iterator[Answer]:
    for line, text in text_lines(path):
        name, scores = labelled_scores(text)
        if scores or name.startswith(">"):
            whole = re.search("prediction:", text, re.IGNORECASE)
            yield Answer(line, name.removeprefix(">").removesuffix(":"), scores if whole else None)


MULOCDEEP = Tool(title="MULocDeep", classes=_CLASSES, signature=r"\bEndoplasmic: ?\d.*\bprediction:", read=read)
