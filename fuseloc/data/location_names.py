"""What the location names in users' tables and predictors' output mean, as places in the ontology."""

import re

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
    NUCLEUS: "nucleus, nuclear, nucl, nuc",
    EXTRACELLULAR: "extracellular, extracellular space, secreted, extr, extra, exc",
    CELL_MEMBRANE: "cell membrane, plasma membrane, cell periphery, plas, mem, pm",
    MITOCHONDRION: "mitochondrion, mitochondria, mitochondrial, mito, mit",
    PLASTID: "plastid, chloroplast, chlo",
    ER: "endoplasmic reticulum, ER, ere",
    VACUOLE: "lysosome/vacuole, vacuole, vacuolar, vacu, lysosome, lysosomes, lysosomal, lyso, lys",
    GOLGI: "Golgi apparatus, Golgi, golg, glg, early Golgi, late Golgi, ER to Golgi",
    PEROXISOME: "peroxisome, peroxisomes, peroxisomal, pero, pex",
    CYTOSKELETON: "cytoskeleton, cytoskeletal, cysk",
    SECRETORY: "secretory, secretory pathway, secreted pathway",
    "GO:0015629": "actin, actin filaments",
    "GO:0005933": "bud",
    "GO:0005935": "bud neck",
    "GO:0005811": "lipid particle, lipid droplets",
    "GO:0005816": "spindle pole",
    # The Human Protein Atlas's names, where they are not GO's.
    "GO:0030054": "cell junctions",
    "GO:0036464": "cytoplasmic bodies",
    "GO:0045171": "cytokinetic bridge",
    "GO:0005768": "endosomes",
    "GO:0005925": "focal adhesion sites",
    "GO:0045111": "intermediate filaments",
    "GO:1990752": "microtubule ends",
    "GO:0015630": "microtubules",
    "GO:0090543": "midbody ring",
    "GO:0005694": "mitotic chromosome",
    "GO:0016604": "nuclear bodies",
    "GO:0016607": "nuclear speckles",
    "GO:0005730": "nucleoli, nucleoli rim, nucleolar",
    "GO:0001650": "nucleoli fibrillar center",
    "GO:0097268": "rods & rings",
    "GO:0031410": "vesicles",
}
COMMON_NAMES = {plain(name): place for place, names in _NAMES.items() for name in names.split(", ")}
_AS_LOCALIZERS_MEAN = {GO_CYTOPLASM: CYTOPLASM, GO_EXTRACELLULAR_REGION: EXTRACELLULAR}
GO_ID = re.compile(r"\bGO[:_](\d{7})\b", re.IGNORECASE)


def common_classes(names: str) -> dict[str, str]:
    """The places of a localizer's class names that mean what they commonly do.

    >>> common_classes("nuclear, E.R.")
    {'nuclear': 'GO:0005634', 'E.R.': 'GO:0005783'}
    """
    return {name: COMMON_NAMES[plain(name)] for name in names.split(", ")}


def place_named(name: str, ontology: Ontology) -> str | None:
    """The place for a common location name, a GO id or a GO component's name; None if it is unknown."""
    if found := GO_ID.search(name):
        node = ontology.resolve(f"GO:{found[1]}")
    else:
        node = COMMON_NAMES.get(plain(name)) or ontology.components_by_name.get(plain(name))
    if node is None or not all(member in ontology for member in members(node)):
        return None
    return _AS_LOCALIZERS_MEAN.get(node, node)
