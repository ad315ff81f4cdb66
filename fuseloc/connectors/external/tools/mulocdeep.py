"""MULocDeep (Jiang et al. 2021): the file of its ten subcellular classes."""

import re
from collections.abc import Iterator
from pathlib import Path

from fuseloc.connectors.external.answers import Answer, labelled_scores, text_lines
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.location_names import CELL_MEMBRANE, ER, common_classes

_CLASSES = common_classes("Nucleus, Cytoplasm, Secreted, Mitochondrion, Plastid, Golgi_apparatus, Lysosome, Peroxisome")
_CLASSES |= {"Membrane": CELL_MEMBRANE, "Endoplasmic": ER}


def read(path: Path) -> Iterator[Answer]:
    for line, text in text_lines(path):
        name, scores = labelled_scores(text)
        if scores or name.startswith(">"):
            whole = re.search("prediction:", text, re.IGNORECASE)
            yield Answer(line, name.removeprefix(">").removesuffix(":"), scores if whole else None)


MULOCDEEP = Tool(title="MULocDeep", classes=_CLASSES, signature=r"\bEndoplasmic: ?\d.*\bprediction:", read=read)
