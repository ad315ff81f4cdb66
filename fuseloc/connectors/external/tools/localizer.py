"""LOCALIZER (Sperschneider et al. 2017): transit peptides and nuclear localization signals in plants and effectors."""

import re
from collections.abc import Iterator
from pathlib import Path

from fuseloc.connectors.external.answers import Answer, number, text_lines
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.location_names import common_classes

_HEADER = r"^\W*Identifier\W+Chloroplast\W+Mitochondria\W+Nucleus\W*$"
_PEPTIDE = r"(?:-|Y \(([\d.]+) \| [^)]*\))"
_ROW = re.compile(rf'"?(.+?)[\s",;]+{_PEPTIDE}[\s",;]+{_PEPTIDE}[\s",;]+(?:-|(Y) \(.*\))"?', re.IGNORECASE)


def read(path: Path) -> Iterator[Answer]:
    """A nuclear signal has no probability. As its authors advise, it counts only as far as no transit peptide does."""
    started = False
    for line, text in text_lines(path):
        if re.match(_HEADER, text, re.IGNORECASE):
            started = True
        elif started and (row := _ROW.fullmatch(" ".join(text.split()))):
            plastid, mitochondrion = number(row[2] or "0"), number(row[3] or "0")
            nucleus = 1 - max(plastid, mitochondrion) if row[4] else 0.0
            yield Answer(line, row[1], {"Chloroplast": plastid, "Mitochondria": mitochondrion, "Nucleus": nucleus})
        elif started and not text.startswith(("#", "---")):
            yield Answer(line)


LOCALIZER = Tool(
    title="LOCALIZER",
    classes=common_classes("Chloroplast, Mitochondria, Nucleus"),
    signature=rf"{_HEADER}\s+^.*(\s-|Y \()",
    read=read,
    partial=True,
)
