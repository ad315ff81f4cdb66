"""The organisms that `--organism` names, and the GO components that each lacks."""

from dataclasses import dataclass

from fuseloc.errors import FuselocError

_PLASTID = ("GO:0009536",)
_WALLED = ("GO:0005618",)  # cell wall
_FUNGAL = (
    "GO:0005933",  # cellular bud
    "GO:0005937",  # mating projection
    "GO:0005816",  # spindle pole body
    "GO:0009277",  # fungal-type cell wall
    "GO:0000324",  # fungal-type vacuole
    "GO:0005628",  # prospore membrane
)
_ANIMAL = (
    "GO:0045202",  # synapse
    "GO:0043005",  # neuron projection
    "GO:0036477",  # somatodendritic compartment
    "GO:0005925",  # focal adhesion
    "GO:0030016",  # myofibril
    "GO:0030027",  # lamellipodium
    "GO:0005813",  # centrosome
    "GO:0062023",  # collagen-containing extracellular matrix
    "GO:0072562",  # blood microparticle
)
_NOT_IN_YEAST = ("GO:0005929", "GO:0030054", "GO:0005814", "GO:0005882")  # cilium, junction, centriole, IF


@dataclass(frozen=True)
class Organism:
    name: str
    kingdom: str | None = None  # fungi, animal or plant
    taxa: tuple[int, ...] = ()  # NCBI taxon ids; the first goes into the GAF
    absent: tuple[str, ...] = ()  # GO terms that it lacks, with their descendants


ANY_EUKARYOTE = Organism("eukaryote", None, (2759,))
ORGANISMS = {
    organism.name: organism
    for organism in (
        Organism("yeast", "fungi", (559292, 4932), _PLASTID + _ANIMAL + _NOT_IN_YEAST),
        Organism("human", "animal", (9606,), _PLASTID + _WALLED + _FUNGAL),
        Organism("fungi", "fungi", (4751,), _PLASTID + _ANIMAL),
        Organism("animal", "animal", (33208,), _PLASTID + _WALLED + _FUNGAL),
        Organism("plant", "plant", (33090,), _FUNGAL + _ANIMAL),
    )
}


def organism_named(name: str | None) -> Organism:
    if name is None:
        return ANY_EUKARYOTE
    if name.lower() not in ORGANISMS:
        raise FuselocError(f"unknown organism {name!r}; choose from {', '.join(ORGANISMS)}")
    return ORGANISMS[name.lower()]
