"""DeepLoc 1, 2.0 and 2.1 (Thumuluri et al. 2022, Ødum et al. 2024). Its membrane types are not locations."""

from fuseloc.connectors.external.answers import column_answers, with_underscores
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.locations import COMPARTMENTS

_VERSION_1 = r"(?=.*\bID\b)(?=.*\bLocation\b)(?=.*(?<![\w ])Membrane\b)(?!.*\bLocations\b)"
_VERSION_2 = r"(?=.*Protein.ID)(?=.*Localizations)"

DEEPLOC = Tool(
    title="DeepLoc",
    classes=COMPARTMENTS.places,
    signature=rf"^(?=.*Lysosome/Vacuole)({_VERSION_1}|{_VERSION_2})",
    read=lambda path: column_answers(path, "(protein)?id", COMPARTMENTS.places),
    altered_ids=with_underscores,
)
