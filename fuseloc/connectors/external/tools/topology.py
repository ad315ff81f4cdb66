"""Phobius (Käll et al. 2004) and DeepTMHMM (Hallgren et al. 2022). Only their calls of a signal peptide are read."""

import re
from collections.abc import Iterator
from pathlib import Path

from fuseloc.connectors.external.answers import Answer, text_lines
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.location_names import SECRETORY
from fuseloc.data.readers.rows import read_rows

_SIGNAL = "signal peptide"
_CLASSES = dict.fromkeys([_SIGNAL, "SP", "SP+TM", "Y"], SECRETORY) | dict.fromkeys(["GLOB", "TM", "BETA", "0"], "")
_SHORT_HEADER = r"^\W*SEQU?ENCE ID\W+TM\W+SP\W+PREDICTION"  # the program writes SEQENCE
_SHORT_ROW = re.compile(r'"?([^\s",;]+)\W+\d+\W+([Y0])\W+[nio][-\dcio/]*\W*', re.IGNORECASE)
_THREE_LINE_HEADER = r"^>(.*) \| (GLOB|SP|TM|SP\+TM|BETA)$"
_REGIONS = {"signal", "inside", "outside", "periplasm", "tmhelix", "beta sheet", "beta"}


def read_phobius(path: Path) -> Iterator[Answer]:
    """Its short format, or its long one, in which a record runs from `ID` to `//`."""
    record, in_table = None, False
    for line, text in text_lines(path):
        words = text.split()
        if re.match(_SHORT_HEADER, text, re.IGNORECASE):
            in_table = True
        elif row := _SHORT_ROW.fullmatch(text):
            yield Answer(line, row[1], {_SIGNAL: float(row[2] != "0")})
        elif in_table and not text.startswith("#"):
            yield Answer(line)
        elif words[0] == "ID":
            record = Answer(line, "".join(words[1:2]), {_SIGNAL: 0.0})
        elif record and words[:2] == ["FT", "SIGNAL"]:
            record = record._replace(scores={_SIGNAL: 1.0})
        elif record and text == "//":
            yield record
            record = None
    if record:
        yield Answer(record.line)


def read_deeptmhmm(path: Path) -> Iterator[Answer]:
    """`TMRs.gff3`, with a row for each region, or `predicted_topologies.3line`."""
    headers = ((line, re.match(_THREE_LINE_HEADER, text)) for line, text in text_lines(path))
    if answers := [Answer(line, found[1], {_SIGNAL: float("SP" in found[2])}) for line, found in headers if found]:
        return iter(answers)
    rows = [(line, cells) for line, cells in read_rows(path) if any(cells[1:]) and not cells[0].startswith("#")]
    with_signal = {cells[0] for _, cells in rows if cells[1].lower() == "signal"}
    return (
        Answer(line, name, {_SIGNAL: float(name in with_signal)} if region.lower() in _REGIONS else None)
        for line, (name, region, *_) in rows
    )


PHOBIUS = Tool(
    title="Phobius",
    classes=_CLASSES,
    signature=rf"{_SHORT_HEADER}|^ID\s+\S+\nFT\s+(SIGNAL|DOMAIN|TOPO_DOM)\s+1\s",
    read=read_phobius,
    scored=False,
    partial=True,
)
DEEPTMHMM = Tool(
    title="DeepTMHMM",
    classes=_CLASSES,
    signature=rf"Number of predicted TMRs|{_THREE_LINE_HEADER}",
    read=read_deeptmhmm,
    scored=False,
    partial=True,
)
