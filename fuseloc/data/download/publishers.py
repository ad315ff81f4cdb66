"""What `fetch` downloads for each organism, from where, and how each file is checked."""

import os
import re
import zipfile
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fuseloc.data.ontology.obo import read_obo
from fuseloc.data.organisms import Organism
from fuseloc.data.readers.fasta import read_fasta
from fuseloc.data.storage.files import read_lines, reading
from fuseloc.errors import FuselocError, InputError, some

_UNIPROT = "https://ftp.uniprot.org/pub/databases/uniprot/current_release/knowledgebase/reference_proteomes"
_SGD = "https://downloads.yeastgenome.org/sequence/S288C_reference/orf_protein/orf_trans.fasta.gz"
_BIOGRID = "https://downloads.thebiogrid.org/Download/BioGRID/Latest-Release/BIOGRID-ORGANISM-LATEST.tab3.zip"
_STRING_RELEASE = "v12.0"
# Each model organism's reference proteome, as UniProt names its file, and its annotations, as GO does.
MODEL_ORGANISMS = {
    "human": ("UP000005640_9606", "HUMAN-uniprot"),
    "mouse": ("UP000000589_10090", "MOUSE-uniprot"),
    "rat": ("UP000002494_10116", "RAT-uniprot"),
    "zebrafish": ("UP000000437_7955", "DANRE-uniprot"),
    "fly": ("UP000000803_7227", "DROME-uniprot"),
    "worm": ("UP000001940_6239", "CAEEL-uniprot"),
    "yeast": (None, "YEAST-mod"),  # the proteome is SGD's
    "pombe": ("UP000002485_284812", "SCHPO-uniprot"),
    "arabidopsis": ("UP000006548_3702", "ARATH-uniprot"),
}
# The option of `annotate` that takes each kind of file.
OPTIONS = {"annotations": "--known", "network": "--network", "aliases": "--ids", "ontology": "--ontology"}


def address_setting(kind: str) -> str:
    """The environment variable that gives another address for a kind of file."""
    return f"FUSELOC_{kind.upper()}_URL"


@dataclass(frozen=True)
class RemoteFile:
    kind: str
    name: str
    default_address: str
    release: Callable[[Path], str]  # checks the whole file, and gives the release that it names, if any
    optional: bool = False  # whether the publisher may have none for the organism

    @property
    def address(self) -> str:
        return os.environ.get(address_setting(self.kind)) or self.default_address


def _proteome_release(path: Path) -> str:
    found = re.search(r"Genome Release ([\w.-]+)", read_fasta(path).records[0].description)
    return found[1] if found else ""


def _annotations_release(path: Path) -> str:
    comments = [text for _, text in read_lines(path) if text.startswith("!")]
    if not any(text.startswith("!gaf-version") for text in comments):
        raise InputError(path, "is not a GAF")
    dates = (re.match(r"!\s*date[- ]generated:\s*(.+)", text, re.IGNORECASE) for text in comments)
    return next((found[1] for found in dates if found), "")


def _biogrid_release(species: str, path: Path) -> str:
    with reading(path), zipfile.ZipFile(path) as archive:
        found = re.search(rf"{species}\w*-([\d.]+)\.tab3", " ".join(archive.namelist()))
    if not found:
        raise InputError(path, f"has no file for {species}")
    deque(read_lines(path, lambda member: species in member), maxlen=0)  # the zip's checksum is tested at the end
    return found[1]


def _string_release(first_title: str, path: Path) -> str:
    lines = read_lines(path)
    if not next(lines, (0, ""))[1].startswith(first_title):
        raise InputError(path, f"does not start with STRING's column {first_title}")
    deque(lines, maxlen=0)
    return ""


def _catalogue_rows(path: Path) -> list[list[str]]:
    """The table in UniProt's README: the proteome's id, taxon, mnemonic, domain, three counts, and the species."""
    rows = [text.split("\t") for _, text in read_lines(path) if re.match(r"UP\d+\t\d+\t", text)]
    if not rows or min(map(len, rows)) < 5:
        raise InputError(path, "is not UniProt's list of reference proteomes")
    return rows


def _catalogue_release(path: Path) -> str:
    _catalogue_rows(path)
    return ""


CATALOGUE = RemoteFile("catalogue", "reference-proteomes.txt", f"{_UNIPROT}/README", _catalogue_release)


def reference_proteome(organism: Organism, catalogue: Path) -> tuple[str, int]:
    """The id and taxon of the organism's reference proteome, or of that of the only strain which has one."""
    rows, taxon = _catalogue_rows(catalogue), organism.taxa[0]
    found = [row for row in rows if int(row[1]) == taxon] or [
        row for row in rows if int(row[1]) in organism.taxa or row[-1].partition(" (")[0] == organism.species
    ]
    if not found:
        raise FuselocError(
            f"UniProt has no reference proteome for taxon {taxon}; it lists many under a strain's taxon id, so look "
            "the species up at https://www.uniprot.org/proteomes"
        )
    if len({row[1] for row in found}) > 1:
        strains = some((f"{row[1]} for {row[-1]}" for row in found), 8)
        raise FuselocError(f"UniProt has reference proteomes for several strains; give the taxon id of one: {strains}")
    proteome, own_taxon, _, domain, *_, species = min(found)
    if domain.lower() != "eukaryota":
        raise FuselocError(f"taxon {taxon}, {species}, is among the {domain}; fuseloc is for eukaryotes")
    return proteome, int(own_taxon)


def _proteome(reference: str | None) -> RemoteFile:
    address = f"{_UNIPROT}/Eukaryota/{reference.partition('_')[0]}/{reference}.fasta.gz" if reference else _SGD
    return RemoteFile("proteome", "proteome.fasta.gz", address, _proteome_release)


def model_organism_files(organism: Organism) -> list[RemoteFile]:
    reference, annotations = MODEL_ORGANISMS[organism.name]
    gaf = f"https://current.geneontology.org/annotations/gaf/{annotations}.gaf.gz"
    biogrid_release = partial(_biogrid_release, organism.species.replace(" ", "_"))
    return [
        _proteome(reference),
        RemoteFile("annotations", "annotations.gaf.gz", gaf, _annotations_release),
        RemoteFile("network", "biogrid.tab3.zip", _BIOGRID, biogrid_release),
        RemoteFile("ontology", "go.obo", "https://purl.obolibrary.org/obo/go.obo", lambda path: read_obo(path).version),
    ]


def other_eukaryote_files(proteome: str, taxon: int) -> list[RemoteFile]:
    """A reference proteome, with STRING's physical network and the aliases that link its ids to UniProt's."""

    def string(kind: str, table: str, first_title: str) -> RemoteFile:
        name = f"protein.{table}.{_STRING_RELEASE}"
        address = f"https://stringdb-downloads.org/download/{name}/{taxon}.{name}.txt.gz"
        return RemoteFile(kind, f"string.{table}.txt.gz", address, partial(_string_release, first_title), optional=True)

    network, aliases = string("network", "physical.links", "protein1"), string("aliases", "aliases", "#string_protein")
    return [_proteome(f"{proteome}_{taxon}"), network, aliases]
