"""The sorting signals as GFF3, and the mature sequences as FASTA. Both can be written piece by piece."""

import math
from urllib.parse import quote

import pandas as pd

from fuseloc.data.proteins import Proteins
from fuseloc.features.signals.scoring import PEPTIDES

GFF3_HEADER = "##gff-version 3\n"
_LINE = 60  # residues
_SEQUENCE_ONTOLOGY = {
    "signal peptide": "signal_peptide",
    "mitochondrial transit peptide": "transit_peptide",
    "plastid transit peptide": "transit_peptide",
    "transmembrane segment": "transmembrane_polypeptide_region",
}


def gff3_rows(signals: pd.DataFrame) -> str:
    """The lines that follow GFF3_HEADER.

    Args:
        signals: The rows of signals.tsv.

    Returns:
        A line for each signal, whose type is a term of the Sequence Ontology and whose `Note` is the signal's name.
    """
    lines = []
    for protein, signal, start, end, probability in signals.itertuples(index=False):
        kind = _SEQUENCE_ONTOLOGY.get(signal, "polypeptide_motif")
        score = "." if math.isnan(probability) else f"{probability:.3f}"
        seqid = quote(protein, safe=":^*$@!+?|").replace("~", "%7E")  # all that the format allows in an id
        lines.append(f"{seqid}\tfuseloc\t{kind}\t{start}\t{end}\t{score}\t.\t.\tNote={signal}\n")
    return "".join(lines)


def mature_fasta(signals: pd.DataFrame, proteins: Proteins) -> str:
    """The proteins that have a signal or transit peptide, without it.

    Args:
        signals: The rows of signals.tsv.
        proteins: Those that the rows are of.

    Returns:
        A FASTA record for each. Its header keeps the id and description, and ends by saying what was removed.
    """
    peptides = signals[signals["signal"].isin(PEPTIDES)]
    removed = dict(zip(peptides["id"], zip(peptides["signal"], peptides["end"], strict=True), strict=True))
    lines = []
    for protein in proteins:
        signal, end = removed.get(protein.id, ("", len(protein.sequence)))
        if mature := protein.sequence[end:]:
            lines.append(" ".join(filter(None, (f">{protein.id}", protein.description, f"[without {signal} 1-{end}]"))))
            lines += [mature[start : start + _LINE] for start in range(0, len(mature), _LINE)]
    return "".join(f"{line}\n" for line in lines)
