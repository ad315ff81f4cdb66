"""The names that FASTA headers carry, as databases and gene callers write them."""

import re
from typing import NamedTuple

from fuseloc.data.organisms import ORGANISMS, Organism, organism_of_headers
from fuseloc.data.proteins import Protein, Proteins

_DATABASES = {"sp", "tr", "ref", "gb", "emb", "dbj", "lcl"}
ENSEMBL_ID = re.compile(r"ENS[A-Z]*[GTP]\d+(?:\.\d+)?")
_VERSION = re.compile(r"\.\d+$")
_ID_TAGS = re.compile(
    r"(?:\b(?:SGDID|GeneID|gene|transcript):"  # SGD, NCBI, Ensembl
    r"|\[(?:GeneID|locus_tag|protein_id)="  # NCBI
    r"|(?<![^\s;])(?:parent|pacid|locus|transcript|gene|uniprot)="  # FlyBase, Phytozome, VEuPathDB, gffread, WormBase
    r"|\bUniProt/[\w-]+:)([^\s,;\]]+)(?:,(FBtr\d+))?"  # FlyBase
    r"|^(?:GENE\.)?(\S+)~~"  # TransDecoder
)
# What makes a protein's id of its transcript's or gene's: BRAKER's .t1, TransDecoder's .p1, PomBase's :pep and others.
_PRODUCT_SUFFIX = re.compile(r"(?:[.-][tp]\d+|:pep|-[RP][A-Z]|-mRNA-\d+|\|m\.\d+|(?<=\d)_i\d+)$")
_SYMBOL_TAGS = re.compile(
    r"(?:\bGN=|\bgene_symbol:|\bgene=)([^\s,;\]]+)"
    r"|^(\S+) SGDID:"
    r"|; name=(\S+)-P[A-Z]+;"  # FlyBase
    r"|^\| Symbols: (?!no symbol)([^|]+)"  # TAIR
)
_POMBASE = re.compile(r"(\S*)\|(.*)")
# The readable name in a header. The first pattern that fits gives it.
_DESCRIPTIONS = [
    re.compile(pattern)
    for pattern in (
        r'SGDID:[^"]*(?:"([^;"]*))?',
        r"\bdescription:(.*?)(?: \[Source:|$)",  # Ensembl
        r"\[protein=(.*?)\](?: \[|$)",  # NCBI's translated CDS
        r"\bgene_product=([^|]*)",  # VEuPathDB
        r'\bproduct="([^"]*)',  # WormBase
        r"^\| (?:Symbols:[^|]*\|)?([^|=]*)\|",  # TAIR
        r"~~|^pep\b()",  # TransDecoder and Ensembl, with no name
        r"^(.*?)(?:(?:^|\s)[\[|\s]*[\w-]+=|\s\[[A-Z][^\]]*\]$|$)",  # free text, up to any tags or NCBI's [species]
    )
]
_DECOY = re.compile(
    r"(?:^|^(?:sp|tr)\|)(?:(?:rev|reversed?|decoy|xxx)[_:-]|##|#(?:rev|decoy)#)|[_-](?:decoy|reversed)(?:\||$)",
    re.IGNORECASE,
)
_VIRAL_REV = re.compile(r"REV_[A-Z][A-Z0-9]{3,4}")  # a UniProt entry name


class Species(NamedTuple):
    name: str = ""  # in Latin; empty if it is not known
    taxa: tuple[str, ...] = ()  # NCBI taxon ids; empty if they are not known


class ProteinNames(NamedTuple):
    """What a protein is called, besides its id."""

    gene: str = ""
    description: str = ""  # its readable name
    aliases: tuple[str, ...] = ()  # its other ids, symbols and synonyms


def is_decoy(protein: Protein) -> bool:
    """Whether a protein's id has the mark that search engines give to reversed or shuffled sequences.

    >>> [is_decoy(Protein(name, "MKV")) for name in ("rev_sp|P1|A_HUMAN", "DECOY_P1", "REV1", "sp|P04618|REV_HV1H2")]
    [True, True, False, False]
    """
    return bool(_DECOY.search(protein.id)) and not _VIRAL_REV.fullmatch(protein.id)


def unversioned(name: str) -> str:
    return _VERSION.sub("", name)


def piped_ids(name: str) -> list[str]:
    """The ids inside an id such as UniProt's, JGI's, GENCODE's or BioMart's.

    >>> piped_ids("sp|P04637|P53_HUMAN"), piped_ids("gi|4504|ref|NP_000537.3|"), piped_ids("contig|7")
    (['P04637', 'P53_HUMAN'], ['NP_000537.3'], [])
    """
    if "|" not in name:
        return []
    parts = name.split("|")
    if parts[0].lower() == "jgi":
        return [part for part in parts[2:] if part]
    start = next((place for place, part in enumerate(parts) if part.lower() in _DATABASES), len(parts))
    return [part for part in parts[start + 1 :] if part] or list(filter(ENSEMBL_ID.fullmatch, parts))


def header_ids(protein: Protein) -> list[str]:
    """The stable ids in a header, besides its first word: the protein's, its transcript's and its gene's."""
    if is_decoy(protein):
        return []
    if protein.id.startswith(("sp|", "tr|")):
        return piped_ids(protein.id)
    ids = piped_ids(protein.id) + [name for found in _ID_TAGS.findall(protein.description) for name in found if name]
    stem = protein.id
    while (shorter := _PRODUCT_SUFFIX.sub("", stem)) != stem:
        ids.append(stem := shorter)
    return ids + [unversioned(name) for name in (protein.id, *ids) if _VERSION.search(name)]


def header_symbols(protein: Protein) -> list[str]:
    """The gene's symbols in a header."""
    if is_decoy(protein):
        return []
    if pombase := _pombase_header(protein):
        return pombase[1].split()
    if ENSEMBL_ID.match(protein.id) and protein.id.count("|") == 7:  # GENCODE
        return [protein.id.split("|")[6]]
    if " GN=" in protein.description:
        return protein.description.partition(" GN=")[2].replace(";", " ").replace(",", " ").split()[:1]
    listed = ("".join(found) for found in _SYMBOL_TAGS.findall(protein.description))
    return [symbol for text in listed for symbol in text.replace(", ", " ").split()]


def _pombase_header(protein: Protein) -> re.Match[str] | None:
    return _POMBASE.match(protein.description) if protein.id.endswith(":pep") else None


def _description(protein: Protein) -> str:
    if pombase := _pombase_header(protein):
        return pombase[2]
    if " OS=" in protein.description:
        return protein.description.partition(" OS=")[0]
    found = next(filter(None, (pattern.search(protein.description) for pattern in _DESCRIPTIONS)), None)
    return (found[1] or "").strip(" |") if found else ""


def header_names(protein: Protein) -> ProteinNames:
    """What a protein's header calls it. A decoy has no names, since its header has those of a real protein.

    >>> header_names(Protein("sp|P04637|P53_HUMAN", "MEE", "Cellular tumor antigen p53 OS=Homo sapiens GN=TP53"))
    ProteinNames(gene='TP53', description='Cellular tumor antigen p53', aliases=('P04637', 'P53_HUMAN'))
    """
    if is_decoy(protein):
        return ProteinNames()
    symbols = [symbol for symbol in header_symbols(protein) if symbol != protein.id]
    gene = next(iter(symbols), "")
    aliases = (name for name in dict.fromkeys([*header_ids(protein), *symbols]) if name not in (protein.id, gene))
    return ProteinNames(gene, _description(protein), tuple(aliases))


def species_of(proteins: Proteins, organism: Organism) -> Species:
    """The species that `--organism` names or, failing that, that nearly all headers do."""
    if not organism.species:
        organism = organism_of_headers(protein.description for protein in proteins) or organism
    # Only a model organism's taxon ids are surely those that GO and BioGRID use.
    taxa = organism.taxa if organism.species and organism.name in ORGANISMS else ()
    return Species(organism.species, tuple(map(str, taxa)))
