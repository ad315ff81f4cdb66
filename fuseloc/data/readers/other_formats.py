"""Well-known files that fuseloc does not read. Each is refused by its name, with what to give instead."""

import re

from fuseloc.errors import InputError

_BACTERIAL = "a predictor for bacteria; fuseloc is for eukaryotes, so give a tool such as DeepLoc 2 or WoLF PSORT"
_REFUSALS = {
    r"^!gpad?-version": "is GPAD; give the GAF of the same annotations",
    r"^!gpi-version": "is GPI, which lists gene products but no locations; give the GAF",
    r"^\W*SeqID\W+Localization\W+Score$[\s\S]*\W([2-9]|10)\.\d+$|CMSVM.*Localization|^\s*Analysis Report:$": (
        f"is from PSORTb, {_BACTERIAL}"
    ),
    r"^(?=.*Cell wall & surface)(?=.*Periplasmic)": f"is from DeepLocPro, {_BACTERIAL}",
    r"interproscan-version": "is InterProScan's XML, JSON or GFF3; give its TSV (-f tsv --goterms) to --predictions",
    r"^<(\w+:)?entrySet\b": "is PSI-MI XML; download the same interactions as MITAB",
    r"^<graph(ml)?\b": "is XGMML or GraphML; export the network as SIF, or its edge table as CSV",
    r"^ID\s+\w+\s+(Reviewed|Unreviewed);|^<uniprot\b": "is UniProt's text or XML; download the entries as TSV",
}


def refuse_other_formats(source: object, start: str) -> None:
    """Raises an `InputError` if a file's first lines are those of a format that is not read."""
    for signature, problem in _REFUSALS.items():
        if re.search(signature, start, re.MULTILINE):
            raise InputError(source, problem)
