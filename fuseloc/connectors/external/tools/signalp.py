"""SignalP 4 to 6 (Teufel et al. 2022). A signal peptide is evidence on the secretory pathway alone."""

from fuseloc.connectors.external.answers import column_answers, with_underscores
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.location_names import SECRETORY

# Version 4 has the score D. A run with "Organism: Other" splits the probability among kinds of signal peptide.
_SCORES = [
    "D",
    "SP(Sec/SPI)",
    "LIPO(Sec/SPII)",
    "TAT(Tat/SPI)",
    "TATLIPO(Tat/SPII)",
    "TATLIPO(Sec/SPII)",
    "PILIN(Sec/SPIII)",
]

SIGNALP = Tool(
    title="SignalP",
    classes={**dict.fromkeys([*_SCORES, "SP"], SECRETORY), "OTHER": "", "NO_SP": ""},
    signature=r"^(?=.*Prediction)(?=.*OTHER).*SP\(Sec/SPI\)|^(?=.*\bSmean\b).*\bDmaxcut\b",
    read=lambda path: column_answers(path, "id|name", _SCORES),
    altered_ids=with_underscores,
    partial=True,
)
