"""The fields of the form and of the JSON API, and messages in their words."""

import re
from typing import NamedTuple

FILE, WORDS, CHOICE, SWITCH = "file", "words", "choice", "switch"


class Field(NamedTuple):
    label: str
    kind: str
    help: str = ""


# Each but `sequences` is the option of `annotate` with the same name.
FIELDS = {
    "sequences": Field("Sequences", FILE),
    "organism": Field("Organism", CHOICE),
    "locations": Field("Locations", CHOICE),
    "blind": Field("Blind", SWITCH, "Use nothing that is known of a protein or of its family"),
    "predictions": Field("Predictions", FILE, "Results of WoLF PSORT, DeepLoc and others, or a table of calls"),
    "network": Field("Network", FILE, "Interactions: BioGRID, STRING or a list of pairs"),
    "known": Field("Known locations", FILE, "A GAF, UniProt's export, or a table of ids and locations"),
    "ids": Field("Aliases of ids", FILE, "Only if these files name proteins in different ways"),
    "class_map": Field("Class map", FILE, "On each row, a predictor's name for a class and the location that it means"),
    "columns": Field("Columns", WORDS, "The predictors in a table of calls that has other columns too, as a,b,c"),
    "use_column": Field("Use column", WORDS, "Which column of a table holds what, as id=Entry,location=markers"),
    "evidence_codes": Field("Evidence codes", WORDS, "The GO codes that count in a GAF, as IDA,IMP"),
}
_OPTION = re.compile(r"(?<![^\s(])--([a-z]+(?:-[a-z]+)*)(?: FILE)?(?P<example>(?= ['\"]?\w+=))?")


def in_form_words(message: str) -> str:
    """A message of the library, with the form's fields in place of the command line's options.

    >>> in_form_words("give a table of aliases with --ids, or a newer GO with --ontology")
    'give a table of aliases with the field “Aliases of ids”, or a newer GO with `fuseloc annotate --ontology`'
    >>> in_form_words("choose, as in --use-column location=markers")
    'choose, as in the field “Use column”: location=markers'
    """

    def worded(option: re.Match[str]) -> str:
        field = FIELDS.get(option[1].replace("-", "_"))
        colon = "" if option["example"] is None else ":"
        return f"the field “{field.label}”{colon}" if field else f"`fuseloc annotate {option[0]}`"

    return _OPTION.sub(worded, message)
