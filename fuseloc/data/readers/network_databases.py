"""Reads BioGRID's TAB2 and TAB3, and PSI-MITAB: one species' physical interactions between proteins."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from fuseloc.data.ids.headers import Species
from fuseloc.data.ids.matching import Identifiers, Names
from fuseloc.data.network import Pairs
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.account import Account
from fuseloc.data.readers.tables import Table, plain
from fuseloc.errors import InputError, some

_BIOGRID_IDS = ("systematicname", "swissprotaccessions", "entrezgene", "refseqaccessions", "tremblaccessions")
_MITAB_WIDTH = 12  # through the interaction type
_MITAB_NAME = re.compile(r'([^:|]+):"?([^|"(]+)"?(?:\(([^|]*)\))?')
_MITAB_DATABASES = re.compile(r"entrez|uniprot|refseq|ensembl|cygd|sgd|hgnc|psi-mi", re.IGNORECASE)
_MITAB_TAXON = re.compile(r"taxid:(-?\d+)", re.IGNORECASE)
_NOT_PHYSICAL = re.compile(r"genetic|synthetic|suppress|\brna\b|MI:0(?:208|254|794|796|799)", re.IGNORECASE)
_PROTEIN_TYPE = re.compile(r"-?$|.*MI:032[67]", re.IGNORECASE)


class _BySpecies:
    """Gathers pairs, keeping species apart until it is clear which is the user's."""

    def __init__(self, account: Account, species: Species) -> None:
        self.account, self._species = account, species
        self._pairs: dict[str, Pairs] = defaultdict(lambda: Pairs(self.account))
        self._places: dict[tuple[str, str], int] = {}
        self._passed_over: set[str] = set()

    def add(self, line: int, taxa: Sequence[str], keys: Sequence[str], names: Callable[[int], Names]) -> None:
        """Adds a pair. `names` reads the names of side 0 or 1, which is needed only for a new key."""
        if wanted := self._species.taxa:
            if not all(taxon in wanted or taxon in ("", "-") for taxon in taxa):
                self._passed_over.update(taxa)
                return
        elif taxa[0] != taxa[1]:
            return
        taxon = wanted[0] if wanted else taxa[0]
        pairs = self._pairs[taxon]
        for side, key in enumerate(keys):
            if (taxon, key) not in self._places:
                if not (found := names(side)).primary:
                    self.account.add_bad_row(line, "an interactor has no id")
                    return
                self._places[taxon, key] = len(pairs.subjects)
                pairs.subjects.append(found)
        pairs.ends.extend((self._places[taxon, keys[0]], self._places[taxon, keys[1]]))
        pairs.weights.append(1)

    def chosen(self, proteins: Proteins) -> Pairs:
        """The pairs of the species whose names fit the proteins best."""
        taxa = sorted(taxon for taxon, pairs in self._pairs.items() if pairs.weights)
        if not taxa and self._passed_over:
            problem = f"has no pair of {self._species.name} proteins, but taxon {some(sorted(self._passed_over), 3)}"
            raise InputError(self.account.path, problem)
        if not taxa:
            raise InputError(
                self.account.path, "has no physical pair of proteins; genetic, RNA and complex rows are left out"
            )
        if len(taxa) > 1:
            identifiers = Identifiers(proteins)
            fits = {taxon: identifiers.fit(self._pairs[taxon].subjects) for taxon in taxa}
            taxa = [taxon for taxon in taxa if fits[taxon] == max(fits.values())]
        if len(taxa) > 1:
            problem = f"holds several species (taxon {some(taxa, 3)}); give --organism, or the file for one species"
            raise InputError(self.account.path, problem)
        return self._pairs[taxa[0]]


def is_biogrid_header(cells: list[str]) -> bool:
    return {"officialsymbolinteractora", "officialsymbolinteractorb"} <= set(map(plain, cells))


def read_biogrid(table: Table, species: Species, proteins: Proteins) -> Pairs:
    def sides(title: str) -> list[int]:
        return [column for side in "ab" for column in table.columns(f"{title}(id)?interactor{side}")]

    table.find_header(is_biogrid_header).account.format = "BioGRID"
    system, kind = table.column("experimentalsystem"), table.column("experimentalsystemtype")
    if system is None or kind is None:
        raise InputError(table.source, f"lacks BioGRID's column Experimental System{' Type' * (system is not None)}")
    ids = [both for title in _BIOGRID_IDS if len(both := sides(title)) == 2]
    symbols, synonyms, organisms = sides("officialsymbol"), sides("synonyms"), sides("organism")
    keys = sides("biogridid") if len(sides("biogridid")) == 2 else symbols
    table.use("partner", sorted([*symbols, *synonyms, *(column for both in ids for column in both)]))
    table.use("type", [system, kind])
    table.use("species", organisms)
    found = _BySpecies(table.account, species)

    def names(side: int) -> Names:
        listed = [name for both in ids for name in cells[both[side]].split("|")]
        others = cells[synonyms[side]].split("|") if len(synonyms) == 2 else []
        return Names.of(listed, [cells[symbols[side]]], others)

    for line, cells in table.rows(table.columns(".+")[-1] + 1, "BioGRID's TAB2 or TAB3"):
        if cells[kind].lower() == "physical" and "rna" not in cells[system].lower():
            taxa = [cells[place] for place in organisms] if len(organisms) == 2 else ["", ""]
            found.add(line, taxa, (cells[keys[0]], cells[keys[1]]), names)
    return found.chosen(proteins)


def is_mitab_row(cells: list[str]) -> bool:
    return len(cells) >= _MITAB_WIDTH and any(_MITAB_TAXON.match(cell) for cell in cells[9:11])


def _mitab_names(own: str, alternatives: str, aliases: str) -> Names:
    ids: list[str] = []
    symbols: list[str] = []
    synonyms: list[str] = []
    for database, name, _ in _MITAB_NAME.findall(f"{own}|{alternatives}"):
        if _MITAB_DATABASES.match(database):
            # BioGRID files a gene's symbol and its systematic name under Entrez too.
            (symbols if "locuslink" in database.lower() and not name.isdigit() else ids).append(name)
    for database, name, kind in _MITAB_NAME.findall(aliases):
        if _MITAB_DATABASES.match(database):
            (symbols if kind in ("gene name", "locus name") or database == "hgnc" else synonyms).append(name)
    # Other databases' numbers keep their prefix, or they would pass for Entrez ids.
    return Names.of(ids or ([] if symbols else [own]), symbols, synonyms)


def read_mitab(table: Table, species: Species, proteins: Proteins) -> Pairs:
    found = _BySpecies(table.account, species)
    table.account.format = "MITAB"
    not_physical = cache(_NOT_PHYSICAL.search)
    taxon = cache(lambda cell: next(iter(_MITAB_TAXON.findall(cell)), ""))

    def names(side: int) -> Names:
        return _mitab_names(*cells[side:6:2])

    table.start_at(lambda cells: len(cells) >= _MITAB_WIDTH and ":" in cells[0] + cells[1] + cells[9])
    for line, cells in table.rows(_MITAB_WIDTH, "MITAB"):
        negative = "".join(cells[35:36]).lower() == "true"
        of_proteins = all(map(_PROTEIN_TYPE.match, cells[20:22])) and "complex:" not in cells[0] + cells[1]
        if of_proteins and not (negative or not_physical(cells[6]) or not_physical(cells[11])):
            keys = ["\t".join(cells[side:6:2]) for side in (0, 1)]
            found.add(line, (taxon(cells[9]), taxon(cells[10])), keys, names)
    return found.chosen(proteins)
