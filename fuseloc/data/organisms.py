"""The organism of a run: the one that `--organism` names, or that the FASTA headers do."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from fuseloc.data.absent_terms import ABSENT, ABSENT_IN_FORMAT_1
from fuseloc.errors import FuselocError

log = logging.getLogger(__name__)
KINGDOMS = {"Fungi": "fungi", "Metazoa": "animal", "Viridiplantae": "plant"}  # by the library's name for each
_NEARLY_ALL = 0.9
_HEADER_SPECIES = re.compile(r"\bOS=([^\s=]+(?: [^\s=]+(?!\S))?)")  # the genus and species, without the strain
_HEADER_TAXON = re.compile(r"\bOX=([0-9]{1,9})\b")
_TAXON_ID = re.compile(r"(?:(?:ncbi)?(?:taxon|taxid|txid)[:_ ]?)?([1-9][0-9]{0,8})", re.IGNORECASE)


@dataclass(frozen=True)
class Organism:
    """A species, a kingdom, or any eukaryote.

    Attributes:
        name: Its key in `ORGANISMS`, or else its Latin name, or else its taxon id.
        kingdom: `fungi`, `animal` or `plant`. None for a protist, and where it is not known.
        taxa: NCBI taxon ids of the species and its strains. The first goes into the GAF.
        species: The Latin name. Empty for a kingdom, and for a taxon id that the library lacks.
        protist: Whether it is known to be in none of the three kingdoms.
    """

    name: str
    kingdom: str | None = None
    taxa: tuple[int, ...] = ()
    species: str = ""
    protist: bool = False

    @property
    def absent(self) -> tuple[str, ...]:
        """The GO components that it lacks, with their descendants."""
        return ABSENT.get(self.name) or ABSENT.get(self.kingdom or "", ())

    def absent_for(self, format_1: bool) -> tuple[str, ...]:
        """`absent`, or the shorter list that a model of format 1 goes by."""
        return ABSENT_IN_FORMAT_1.get(self.name, self.absent) if format_1 else self.absent

    @property
    def is_group(self) -> bool:
        """Whether it is a kingdom or any eukaryote, and not one species."""
        return self.name in (ANY_EUKARYOTE.name, *KINGDOMS.values())


ANY_EUKARYOTE = Organism("eukaryote", None, (2759,))
ORGANISMS = {
    organism.name: organism
    for organism in (
        Organism("human", "animal", (9606,), "Homo sapiens"),
        Organism("mouse", "animal", (10090,), "Mus musculus"),
        Organism("rat", "animal", (10116,), "Rattus norvegicus"),
        Organism("zebrafish", "animal", (7955,), "Danio rerio"),
        Organism("fly", "animal", (7227,), "Drosophila melanogaster"),
        Organism("worm", "animal", (6239,), "Caenorhabditis elegans"),
        Organism("yeast", "fungi", (559292, 4932), "Saccharomyces cerevisiae"),
        Organism("pombe", "fungi", (284812, 4896), "Schizosaccharomyces pombe"),
        Organism("arabidopsis", "plant", (3702,), "Arabidopsis thaliana"),
        Organism("fungi", "fungi", (4751,)),
        Organism("animal", "animal", (33208,)),
        Organism("plant", "plant", (33090,)),
    )
}
_OTHER_NAMES = KINGDOMS | {
    "budding yeast": "yeast",
    "baker's yeast": "yeast",
    "fission yeast": "pombe",
    "fruit fly": "fly",
    "Drosophila": "fly",
    "thale cress": "arabidopsis",
}


def _key(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name)).lower()


@cache
def _listed() -> dict[str, Organism]:
    """`ORGANISMS`, by each of their names and taxon ids."""
    found = {_key(other): ORGANISMS[name] for other, name in _OTHER_NAMES.items()}
    for organism in (ANY_EUKARYOTE, *ORGANISMS.values()):
        genus, _, epithet = organism.species.partition(" ")
        names = (organism.name, organism.species, genus[:1] + epithet, *organism.taxa)
        found |= {_key(name): organism for name in names if name}
    return found


@cache
def _in_library() -> dict[str, Organism]:
    """The library's species, by Latin name and by the taxon id of each strain."""
    table = (files("fuseloc.data") / "library" / "taxa.tsv").read_text(encoding="utf-8")
    found: dict[str, Organism] = {}
    rows = list(csv.DictReader(table.splitlines(), delimiter="\t"))
    for row in rows:
        species, kingdom = row["species"], KINGDOMS.get(row["kingdom"])
        new = Organism(species, kingdom, (int(row["species_taxon"]),), species, protist=kingdom is None)
        organism = found.get(_key(species)) or _listed().get(_key(species), new)
        found[_key(species)] = replace(organism, taxa=tuple(dict.fromkeys((*organism.taxa, int(row["taxon"])))))
    return found | {str(taxon): organism for organism in found.values() for taxon in organism.taxa}


def _known(name: object) -> Organism | None:
    return _listed().get(_key(name)) or _in_library().get(_key(name))


def _as_strain(organism: Organism, taxon: int) -> Organism:
    """The organism with this taxon id first."""
    return replace(organism, taxa=tuple(dict.fromkeys((taxon, *organism.taxa))))


def organism_named(name: str | int | None) -> Organism:
    """The organism with a common name, a Latin name or an NCBI taxon id. None is any eukaryote.

    >>> [organism_named(name).name for name in ("S. pombe", "Mus musculus", 7227, "4577")]
    ['pombe', 'mouse', 'fly', 'Zea mays']
    """
    if name is None:
        return ANY_EUKARYOTE
    if taxon := _TAXON_ID.fullmatch(str(name).strip()):
        number = int(taxon[1])
        return _listed().get(taxon[1]) or _as_strain(_known(number) or Organism(taxon[1]), number)
    if not (_key(name).isdigit() or (organism := _known(name)) is None):
        return organism
    raise FuselocError(f"unknown organism {name!r}; choose from {', '.join(ORGANISMS)}, or give an NCBI taxon id")


def _of_header(species: str, taxon: str) -> Organism:
    organism = _known(taxon) or _known(species) or Organism(species or taxon, species=species)
    if taxon and taxon not in _listed():
        return _as_strain(organism, int(taxon))
    return organism if organism.taxa else replace(organism, taxa=ANY_EUKARYOTE.taxa)


def organism_of_headers(descriptions: Iterable[str]) -> Organism | None:
    """The species that nearly all headers name, as its commonest strain."""

    def tag(pattern: re.Pattern[str], description: str) -> str:
        return found[1] if (found := pattern.search(description)) else ""

    tags = Counter((tag(_HEADER_SPECIES, text), tag(_HEADER_TAXON, text)) for text in descriptions)
    counts: Counter[str] = Counter()
    strains: dict[str, Organism] = {}
    for (species, taxon), count in sorted(tags.items(), key=lambda item: (item[1], item[0])):
        if species or taxon:
            organism = _of_header(species, taxon)
            counts[organism.name] += count
            strains[organism.name] = organism
    return next((strains[name] for name, count in counts.items() if count > _NEARLY_ALL * tags.total()), None)


def _agree(named: Organism, found: Organism) -> bool | None:
    """Whether the headers' species can be the organism that was named. None if the library's taxa cannot tell."""
    if named.is_group:
        return named.kingdom in (None, found.kingdom) or not (found.kingdom or found.protist)
    if named.name == found.name or set(named.taxa) & set(found.taxa):
        return True
    return False if named.species and found.species else None


def settle_organism(named: str | None, descriptions: Iterable[str]) -> Organism:
    """The organism of a run. Where over 90% of the headers name one species, by `OS=` or `OX=`, it is that species.

    Args:
        named: The value of `--organism`, if any.
        descriptions: Each FASTA header after its first word. They are read once, and not kept.

    Returns:
        The more specific of the two. Mixed headers set nothing.

    Raises:
        FuselocError: If `named` is unknown, or is another species or kingdom than the headers'.

    >>> settle_organism("animal", ["Catalase OS=Mus musculus OX=10090 GN=Cat"]).name
    'mouse'
    """
    organism, found = organism_named(named), organism_of_headers(descriptions)
    if found is None:
        return organism
    species = found.species or f"taxon {found.name}"
    agree = _agree(organism, found)
    if agree is False:
        raise FuselocError(f"--organism is {named}, but the FASTA headers say {species}; correct it, or leave it out")
    if agree is None:
        log.warning("Taking --organism %s and the FASTA headers' %s for one species, unchecked.", named, species)
    if not organism.is_group:
        return organism if organism.kingdom or not found.species else _as_strain(found, organism.taxa[0])
    log.info("Organism: %s, from the FASTA headers.", species)
    return replace(found, kingdom=found.kingdom or organism.kingdom)
