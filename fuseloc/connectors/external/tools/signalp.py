"""SignalP 5 and 6 (Teufel et al. 2022). A signal peptide is evidence on the secretory pathway alone."""

from fuseloc.connectors.external.answers import column_answers
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.location_names import SECRETORY

SIGNALP = Tool(
    title="SignalP",
    classes={"SP(Sec/SPI)": SECRETORY, "SP": SECRETORY, "OTHER": "", "NO_SP": ""},
    signature=r"^(?=.*Prediction)(?=.*OTHER).*SP\(Sec/SPI\)",
    read=lambda path: column_answers(path, "id", ["SP(Sec/SPI)"]),
    partial=True,
)
