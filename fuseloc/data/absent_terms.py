"""The GO components that an organism lacks are never predicted for it, and nor are their descendants."""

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
_VERTEBRATE = (
    "GO:0043209",  # myelin sheath
    "GO:0030057",  # desmosome
    "GO:0045095",  # keratin filament
    "GO:0001533",  # cornified envelope
    "GO:0072562",  # blood microparticle
    "GO:0031091",  # platelet alpha granule
    "GO:0042827",  # platelet dense granule
    "GO:0019814",  # immunoglobulin complex
    "GO:0042611",  # MHC protein complex
    "GO:0042101",  # T cell receptor complex
    "GO:0001772",  # immunological synapse
)
_INSECT = ("GO:0005700", "GO:0045169", "GO:0016028")  # polytene chromosome, fusome, rhabdomere
_BUD = ("GO:0005933", "GO:0005621", "GO:0000131")  # cellular bud, bud scar, incipient bud site
_LOST_IN_YEASTS = ("GO:0045271", "GO:0005652")  # respiratory complex I, nuclear lamina
_SWIMMING_SPERM = ("GO:0031514", "GO:0001669")  # motile cilium, acrosome

_ANY_ANIMAL = _PLASTID + _WALLED + _FUNGAL
_ANY_FUNGUS = _PLASTID + _ANIMAL
_ANY_PLANT = _FUNGAL + _ANIMAL

ABSENT = {
    "yeast": _ANY_FUNGUS + _NOT_IN_YEAST + _LOST_IN_YEASTS,
    "pombe": _ANY_FUNGUS + _NOT_IN_YEAST + _LOST_IN_YEASTS + _BUD,
    **dict.fromkeys(("human", "mouse", "rat", "zebrafish"), _ANY_ANIMAL + _INSECT),
    "fly": _ANY_ANIMAL + _VERTEBRATE,
    "worm": _ANY_ANIMAL + _VERTEBRATE + _INSECT + _SWIMMING_SPERM,
    "arabidopsis": (*_ANY_PLANT, "GO:0005929", "GO:0005814"),  # flowering plants have no cilium or centriole
    "fungi": _ANY_FUNGUS,
    "animal": _ANY_ANIMAL,
    "plant": _ANY_PLANT,
}
# A stored model keeps giving the same results, so these two lists are part of format 1.
ABSENT_IN_FORMAT_1 = {"yeast": _ANY_FUNGUS + _NOT_IN_YEAST, "human": _ANY_ANIMAL}
