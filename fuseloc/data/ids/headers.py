"""The names that FASTA headers carry, as SGD, UniProt, Ensembl and NCBI write them."""

import re
from collections import Counter
from typing import NamedTuple

from fuseloc.data.organisms import ORGANISMS, Organism
from fuseloc.data.proteins import Protein, Proteins

_DATABASES = {"sp", "tr", "ref", "gb", "emb", "dbj", "lcl"}
_IDS = re.compile(r"(?:\bSGDID:|\b(?:gene|transcript):|\[(?:GeneID|locus_tag|protein_id)=|\bGeneID:)([^\s,;\]]+)")
_SYMBOLS = re.compile(r"(?:\bGN=|\bgene_symbol:|\bgene=)([^\s,;\]]+)|^(\S+) SGDID:")
_VERSION = re.compile(r"\.\d+$")
_SPECIES = re.compile(r"\bOS=(\w+ \w+)")
_LATIN = {"yeast": "Saccharomyces cerevisiae", "human": "Homo sapiens"}


class Species(NamedTuple):
    name: str = ""  # in Latin; empty if it is not known
    taxa: tuple[str, ...] = ()  # NCBI taxon ids; empty if they are not known


def unversioned(name: str) -> str:
    return _VERSION.sub("", name)


def piped_ids(name: str) -> list[str]:
    """The ids inside an id such as UniProt's.

    >>> piped_ids("sp|P04637|P53_HUMAN"), piped_ids("gi|4504|ref|NP_000537.3|"), piped_ids("contig|7")
    (['P04637', 'P53_HUMAN'], ['NP_000537.3'], [])
    """
    if "|" not in name:
        return []
    parts = name.split("|")
    start = next((place for place, part in enumerate(parts) if part.lower() in _DATABASES), len(parts))
    return [part for part in parts[start + 1 :] if part]


def header_ids(protein: Protein) -> list[str]:
    """The stable ids in a header, besides its first word."""
    ids = [*piped_ids(protein.id), *_IDS.findall(protein.description)]
    return ids + [unversioned(name) for name in (protein.id, *ids) if _VERSION.search(name)]


def header_symbols(protein: Protein) -> list[str]:
    return [tagged or leading for tagged, leading in _SYMBOLS.findall(protein.description)]


def species_of(proteins: Proteins, organism: Organism) -> Species:
    """The species that `--organism` names or, failing that, that nearly all headers do."""
    name = _LATIN.get(organism.name, "")
    if not name:
        named = Counter(found[1] for protein in proteins if (found := _SPECIES.search(protein.description)))
        name = next((latin for latin, count in named.items() if count > 0.9 * len(proteins)), "")
    taxa = next((ORGANISMS[common].taxa for common, latin in _LATIN.items() if latin == name), ())
    return Species(name, tuple(map(str, taxa)))
