"""The tables of UniProt, the Human Protein Atlas, OpenCell, MitoCarta and others, and their words for locations."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from fuseloc.data.library.annotations import CURATED, SCREEN, UNIPROT
from fuseloc.data.location_names import CELL_MEMBRANE, place_named
from fuseloc.data.ontology import GO_EXTRACELLULAR_VESICLE, MITOCHONDRION, Ontology
from fuseloc.data.readers.tables import Table, number, plain

Verdict = Callable[[str], bool | None]  # whether a cell makes its row count; None if it is not understood


class Database(NamedTuple):
    """A published table of locations. Its titles are patterns for `Table.columns`."""

    name: str
    recognised: Callable[[Table], object]
    locations: str  # the titles of the columns that hold them
    evidence: str
    words: Mapping[str, str] = {}  # the location names that have a meaning of their own there, once they are `plain`
    grade: tuple[str, Verdict] | None = None  # the title of a column that says whether a row counts


UNIPROT_COMMENT = "subcellularlocationcc"
UNIPROT_GO = "geneontology(cellularcomponent|biologicalprocess|go|ids)"
_ATLAS_LOCATIONS = "(subcellular)?(main|additional)location|subcellularlocation"
_ATLAS_RELIABILITY = "reliability(if)?"


def _is_atlas(table: Table) -> bool:
    graded = {cell.lower() for column in table.columns(_ATLAS_RELIABILITY) for cell in table.cells(column)}
    titled = table.columns("mainlocation") and table.columns("gene") and table.columns("genename")
    grades = {"enhanced", "supported", "approved"}
    return bool(
        table.columns(_ATLAS_LOCATIONS) and (titled or table.columns("subcellularmainlocation") or graded & grades)
    )


ATLAS = Database("Human Protein Atlas", _is_atlas, _ATLAS_LOCATIONS, SCREEN)
DATABASES = (
    Database("Huh et al.", lambda table: table.columns("localizationsummary"), "localizationsummary", SCREEN),
    ATLAS,
    Database(
        "OpenCell",
        lambda table: table.columns("annotationgrade|annotationsgrade3"),
        "annotationname|annotationsgrade[23]",
        SCREEN,
        {"membrane": CELL_MEMBRANE},
        (
            "annotationgrade",
            lambda cell: {1.0: False, 2.0: True, 3.0: True}.get(number(cell)),
        ),  # grade 1 is a faint signal
    ),
    Database(
        "MitoCarta",
        lambda table: table.columns(r"mitocarta\d+submitolocalization"),
        r"mitocarta\d+submitolocalization",
        CURATED,
        {
            "mom": "GO:0005741",
            "ims": "GO:0005758",
            "mim": "GO:0005743",
            "matrix": "GO:0005759",
            "membrane": "GO:0031966",
            "unknown": MITOCHONDRION,
        },
        ("mitocarta30list", lambda cell: plain(cell) in ("mitocarta30", "1")),  # sheet B has all other genes too
    ),
    # Their GO terms are assigned by programs, as those with the code IEA are.
    Database("Phytozome", lambda table: table.columns("pacid") and table.columns("go"), "go", UNIPROT),
    Database("JGI", lambda table: table.columns("gotermtype") and table.columns("goacc"), "goacc", UNIPROT),
    Database(
        "UniProt export",
        lambda table: table.columns(f"{UNIPROT_COMMENT}|{UNIPROT_GO}"),
        f"{UNIPROT_COMMENT}|{UNIPROT_GO}",
        UNIPROT,
    ),
)

COMMENT_START = "SUBCELLULAR LOCATION:"
_EXPERIMENTAL = "ECO:0000269"
_MOLECULE = re.compile(r"\s*(?:\[(.*?)\]|([^.;{}=:]+)):\s")
_STATEMENT = re.compile(r"(?:\{[^}]*\}|[^.{])+")  # up to a full stop that is outside the evidence tags


def _uniprot_place(name: str, ontology: Ontology) -> str | None:
    """GO's term of that name. A part of an organelle that GO lacks, such as "Microsome membrane", is the organelle."""
    organelle = re.sub(r"( inner| outer)? (membrane|lumen|matrix|envelope|intermembrane space)$", "", name)
    return (
        ontology.components_by_name.get(plain(name)) or place_named(name, ontology) or place_named(organelle, ontology)
    )


def comment_locations(cell: str, ontology: Ontology) -> Iterator[tuple[str, str | None, str]]:
    """The name, place and kind of evidence of each location in UniProt's "Subcellular location [CC]".

    What it says of an isoform is left out, and so is what it says of a cleaved chain, unless there is nothing else.

    >>> from fuseloc.data.ontology.obo import load_ontology
    >>> cell = "SUBCELLULAR LOCATION: Nucleus membrane {ECO:0000269}; Peripheral membrane protein. Note=Not the ER."
    >>> list(comment_locations(cell, load_ontology()))
    [('Nucleus membrane', 'GO:0031965', 'curated')]
    """
    general, chains = [], []
    for section in cell.split(COMMENT_START):
        text = section.partition("Note=")[0].strip("; ")
        if not (molecule := _MOLECULE.match(text)):
            general += _STATEMENT.findall(text)
        elif not (molecule[1] or molecule[2]).lower().startswith("isoform"):
            chains += _STATEMENT.findall(text[molecule.end() :])
    for statement in general or chains:
        location = statement.partition(";")[0]  # topology and orientation follow it
        # A location is a path, such as "Cytoplasm, cytoskeleton, spindle".
        names = [name.strip() for name in re.split(r"[{(]", location)[0].split(",") if name.strip()]
        places = [_uniprot_place(name, ontology) for name in names]
        path = [(name, place) for name, place in zip(names, places, strict=True) if place]
        if any(ontology.within(place, GO_EXTRACELLULAR_VESICLE) for _, place in path):
            path = path[-1:]  # "Secreted, extracellular exosome" is not Extracellular
        evidence = CURATED if _EXPERIMENTAL in location else UNIPROT
        yield from ((name, place, evidence) for name, place in path)
        if names and not path:
            yield names[0], None, evidence
