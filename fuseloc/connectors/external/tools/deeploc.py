"""DeepLoc 2.0 and 2.1 (Thumuluri et al. 2022, Ødum et al. 2024). The membrane types of 2.1 are not locations."""

from fuseloc.connectors.external.answers import column_answers
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.locations import COMPARTMENTS

DEEPLOC = Tool(
    title="DeepLoc",
    classes=COMPARTMENTS.places,
    signature=r"^(?=.*Protein.ID)(?=.*Localizations)(?=.*Lysosome/Vacuole)",
    read=lambda path: column_answers(path, "proteinid", COMPARTMENTS.places),
)
