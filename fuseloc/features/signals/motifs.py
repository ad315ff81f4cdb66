"""The short sorting motifs that are reported, each only in the proteins where it is right more often than not."""

from typing import NamedTuple

from fuseloc.features.signals.descriptors import MOTIFS


class Context(NamedTuple):
    """Which ends a protein's sequence has, whether its organism has plastids, and what is already called for it."""

    has_start: bool = True
    has_end: bool = True
    has_plastids: bool = True
    signal_peptide: bool = False
    transmembrane: bool = False
    nuclear: bool = False
    peroxisomal: bool = False


def credible_motifs(context: Context) -> list[str]:
    """The names of the motifs that can work in such a protein (docs/signals.md says how often each is right)."""
    in_secretory_pathway = context.signal_peptide or context.transmembrane
    conditions = {
        "bipartite nuclear import motif": context.nuclear and not in_secretory_pathway,
        "ER retention (KDEL)": context.has_end and (in_secretory_pathway or not context.has_start),
        "ER retention (dilysine)": context.has_end and context.transmembrane,
        "peroxisomal signal 1": context.has_end and (context.peroxisomal or not in_secretory_pathway),
        "peroxisomal signal 2": context.has_start and context.peroxisomal,
    }
    return [name for name, holds in conditions.items() if holds]


def found_motifs(sequence: str, context: Context) -> list[tuple[str, int, int]]:
    """Each credible motif's name, and its first and last residue from 1.

    >>> found_motifs("MKLLAVAGASAKDEL", Context(signal_peptide=True)), found_motifs("MSEKDEL", Context())
    ([('ER retention (KDEL)', 12, 15)], [])
    """
    return [(name, start + 1, end) for name in credible_motifs(context) for start, end in MOTIFS[name].spans(sequence)]
