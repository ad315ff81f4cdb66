"""What the location names in users' tables and predictors' output mean, as places in the ontology."""

import re
from collections.abc import Iterator

from fuseloc.data.ontology import (
    COMPONENT_ROOT,
    CYTOPLASM,
    CYTOSKELETON,
    EXTRACELLULAR,
    GO_CYTOPLASM,
    GO_EXTRACELLULAR_REGION,
    MITOCHONDRION,
    NUCLEUS,
    PLASTID,
    VACUOLE,
    Ontology,
    members,
    place_of,
)
from fuseloc.data.readers.tables import plain

CELL_MEMBRANE = "GO:0005886"
ER = "GO:0005783"
GOLGI = "GO:0005794"
PEROXISOME = "GO:0005777"
SECRETORY = place_of([EXTRACELLULAR, CELL_MEMBRANE, ER, GOLGI, VACUOLE])
ELSEWHERE = COMPONENT_ROOT  # seen at a place that has no term, such as Huh et al.'s "punctate composite"

_NAMES = {
    CYTOPLASM: "cytoplasm, cytoplasmic, cytosol, cytosolic, cyto, cyt",
    NUCLEUS: "nucleus, nuclear, nuclei, nucl, nuc, nucleus non-chromatin",
    EXTRACELLULAR: "extracellular, extracellular space, secreted, extr, extra, exc",
    CELL_MEMBRANE: "cell membrane, plasma membrane, cell periphery, plas, mem, pm, PM integral, PM peripheral",
    MITOCHONDRION: "mitochondrion, mitochondria, mitochondrial, mito, mit, mitochondrion soluble",
    PLASTID: "plastid, chloroplast, chlo",
    ER: "endoplasmic reticulum, ER, ere, ER high curvature, microsome",
    VACUOLE: "lysosome/vacuole, vacuole, vacuolar, vacu, lysosome, lysosomes, lysosomal, lyso, lys",
    GOLGI: "Golgi apparatus, Golgi, Golgi complex, GA, golg, glg, early Golgi, late Golgi, ER to Golgi",
    PEROXISOME: "peroxisome, peroxisomes, peroxisomal, pero, pex",
    CYTOSKELETON: "cytoskeleton, cytoskeletal, cysk",
    SECRETORY: "secretory, secretory pathway, secreted pathway",
    "GO:0015629": "actin, actin filaments, actin binding proteins",
    "GO:0005933": "bud",
    "GO:0005935": "bud neck",
    "GO:0005811": "lipid particle, lipid droplets",
    "GO:0005816": "spindle pole",
    # The Human Protein Atlas's names, where they are not GO's.
    "GO:0030054": "cell junctions",
    "GO:0036464": "cytoplasmic bodies, big aggregates",
    "GO:0045171": "cytokinetic bridge",
    "GO:0005768": "endosomes",
    "GO:0005925": "focal adhesion sites",
    "GO:0045111": "intermediate filaments",
    "GO:1990752": "microtubule ends",
    "GO:0015630": "microtubules, tubulin cytoskeleton",
    "GO:0090543": "midbody ring",
    "GO:0005694": "mitotic chromosome",
    "GO:0016604": "nuclear bodies, nuclear punctae",
    "GO:0016607": "nuclear speckles, nucleus speckle",
    "GO:0005730": "nucleoli, nucleoli rim, nucleolar",
    "GO:0001650": "nucleoli fibrillar center, nucleolus FC/DFC",
    "GO:0097268": "rods & rings",
    "GO:0031410": "vesicles",
    "GO:0005929": "primary cilium, cilia, flagellum",
    "GO:0097542": "primary cilium tip",
    "GO:0035869": "primary cilium transition zone",
    "GO:0036064": "basal body, cilium basal body",
    "GO:0001669": "acrosome",
    "GO:0097227": "annulus",
    "GO:0033150": "calyx",
    "GO:0120212": "connecting piece",
    "GO:0097229": "end piece",
    "GO:0097225": "mid piece",
    "GO:0097228": "principal piece",
    "GO:0061827": "equatorial segment",
    "GO:0005814": "flagellar centriole",
    # OpenCell's.
    "GO:0005911": "cell contact",
    "GO:0001652": "nucleolus GC",
    # Those of marker lists for spatial proteomics.
    "GO:0000785": "nucleus chromatin",
    "GO:0005802": "TGN, trans-Golgi",
    "GO:0005801": "cis-Golgi",
    "GO:0005793": "ERGIC",
    "GO:0031012": "ECM",
    "GO:0022627": "40S ribosome, ribosome 40S",
    "GO:0022625": "60S ribosome, ribosome 60S",
    "GO:0005763": "28S ribosome, 37S ribosome",
    "GO:0005762": "39S ribosome, 54S ribosome",
    "GO:0000502": "proteasome, 19S proteasome, 20S proteasome, proteasome regulatory particle",
    "GO:0032991": "protein complex, large protein complex, complex",
    "GO:0005743": "mitochondrion IM, inner mitochondrial membrane, MIM, IMM",
    "GO:0005741": "mitochondrion OM, outer mitochondrial membrane, MOM, OMM",
    "GO:0009535": "THY",
    "GO:0009570": "STR",
    "GO:0020008": "rhoptries",
    "GO:0005774": "tonoplast",
    # UniProt's, where the rules of `_go_spellings` do not lead to GO's.
    "GO:0005643": "nuclear pore complex",
    "GO:0000775": "centromere",
    "GO:0000781": "telomere",
    "GO:0005930": "cilium axoneme",
    "GO:0060170": "cilium membrane",
    "GO:0030479": "actin patch",
    "GO:0005934": "bud tip",
    "GO:0033101": "bud membrane",
    "GO:0000935": "barrier septum, septum",
    "GO:0010494": "stress granule",
    "GO:0048471": "perinuclear region",
    "GO:0045335": "phagosome",
    "GO:0030670": "phagosome membrane",
    "GO:0030134": "COPII-coated vesicle",
    "GO:0012507": "COPII-coated vesicle membrane",
    "GO:0000407": "preautophagosomal structure, preautophagosomal structure membrane",
    "GO:0020003": "parasitophorous vacuole",
    "GO:0020005": "parasitophorous vacuole membrane",
    "GO:0070258": "inner membrane complex, IMC",
    "GO:0061702": "inflammasome",
    "GO:0043209": "myelin membrane",
    "GO:0020016": "flagellar pocket",
    "GO:0035805": "zona pellucida",
    "GO:0005770": "prevacuolar compartment",
    "GO:0043229": "cytoplasmic granule",
    "GO:0005641": "nucleus intermembrane space",
    "GO:0030018": "Z line",
    "GO:0031430": "M line",
}
COMMON_NAMES = {plain(name): place for place, names in _NAMES.items() for name in names.split(", ")}
_AS_LOCALIZERS_MEAN = {GO_CYTOPLASM: CYTOPLASM, GO_EXTRACELLULAR_REGION: EXTRACELLULAR}
# The first word of a name, as GO may write it: "Nucleus membrane" is the nuclear membrane.
_GO_WORDS = {
    "nucleus": "nuclear",
    "mitochondrion": "mitochondrial",
    "mitochondria": "mitochondrial",
    "mito": "mitochondrial",
    "lysosome": "lysosomal",
    "vacuole": "vacuolar",
    "peroxisome": "peroxisomal",
    "glyoxysome": "glyoxysomal",
    "hydrogenosome": "hydrogenosomal",
    "acrosome": "acrosomal",
    "er": "endoplasmic reticulum",
}
EITHER = re.compile(r"[_/]| or ")
GO_ID = re.compile(r"\bGO[:_](\d{7})\b", re.IGNORECASE)


def common_classes(names: str) -> dict[str, str]:
    """The places of a localizer's class names that mean what they commonly do.

    >>> common_classes("nuclear, E.R.")
    {'nuclear': 'GO:0005634', 'E.R.': 'GO:0005783'}
    """
    return {name: COMMON_NAMES[plain(name)] for name in names.split(", ")}


def _go_spellings(name: str) -> Iterator[str]:
    """A name as it is, and then as GO might write it."""
    yield name
    name = re.sub(r"[ _-]\d$", "", name.lower())  # marker lists number the clusters of one organelle
    first, *rest = re.split(r"[\W_]+", name.strip())
    words = " ".join([_GO_WORDS.get(first, first), *rest]).replace("golgi apparatus ", "golgi ")
    yield from (name, words, words.removesuffix("s"))
    yield from (words.replace("cell membrane", "plasma membrane"), words.replace("cell membrane", "membrane"))


def _one_place(name: str, ontology: Ontology) -> str | None:
    if ids := set(GO_ID.findall(name)):
        node = ontology.resolve(f"GO:{ids.pop()}") if len(ids) == 1 else None
    else:
        keys = map(plain, _go_spellings(name))
        node = next(filter(None, (COMMON_NAMES.get(key) or ontology.components_by_name.get(key) for key in keys)), None)
    if node is None or not all(member in ontology for member in members(node)):
        return None
    return _AS_LOCALIZERS_MEAN.get(node, node)


def place_named(name: str, ontology: Ontology) -> str | None:
    """The place for a common location name, a GO id or a GO component's name; None if it is unknown.

    >>> from fuseloc.data.ontology.obo import load_ontology
    >>> [place_named(name, load_ontology()) for name in ("ER lumen", "ER/Golgi", "not nuclear")]
    ['GO:0005788', 'GO:0005783|GO:0005794', None]
    """
    if place := _one_place(name, ontology):
        return place
    either = [_one_place(part, ontology) for part in EITHER.split(name) if part != name]
    return place_of(filter(None, either)) if either and all(either) else None
