"""`fuseloc fetch`: the inputs for a yeast or human run, from their publishers."""

import datetime
import json
import logging
import os
import re
import shlex
import shutil
import zipfile
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from fuseloc.data.download.resume import download
from fuseloc.data.ontology.obo import read_obo
from fuseloc.data.readers.fasta import read_fasta
from fuseloc.data.storage.files import FilePath, checksum, read_lines, reading
from fuseloc.data.storage.outputs import check_output, output_folder
from fuseloc.errors import FuselocError, InputError
from fuseloc.runtime import Progress, silent

log = logging.getLogger(__name__)
RECORD = "sources.json"
_UNFINISHED = ".fuseloc-downloads"
_Entry = dict[str, str]


@dataclass(frozen=True)
class Source:
    kind: str
    name: str
    default_address: str
    release: Callable[[Path], str]  # checks the whole file, and gives the release that it names, if any

    @property
    def setting(self) -> str:
        return f"FUSELOC_{self.kind.upper()}_URL"

    @property
    def address(self) -> str:
        return os.environ.get(self.setting) or self.default_address


@dataclass(frozen=True)
class Fetched:
    files: pd.DataFrame  # by kind: file, address, release, sha256, fetched
    command: str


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


def _sources(proteome: str, annotations: str, species: str) -> list[Source]:
    biogrid = "https://downloads.thebiogrid.org/Download/BioGRID/Latest-Release/BIOGRID-ORGANISM-LATEST.tab3.zip"
    gaf = f"https://current.geneontology.org/annotations/gaf/{annotations}"
    return [
        Source("proteome", "proteome.fasta.gz", proteome, _proteome_release),
        Source("annotations", "annotations.gaf.gz", gaf, _annotations_release),
        Source("network", "biogrid.tab3.zip", biogrid, partial(_biogrid_release, species)),
        Source("ontology", "go.obo", "https://purl.obolibrary.org/obo/go.obo", lambda path: read_obo(path).version),
    ]


SOURCES = {
    "yeast": _sources(
        "https://downloads.yeastgenome.org/sequence/S288C_reference/orf_protein/orf_trans.fasta.gz",
        "YEAST-mod.gaf.gz",
        "Saccharomyces_cerevisiae",
    ),
    "human": _sources(
        "https://ftp.uniprot.org/pub/databases/uniprot/current_release/knowledgebase/reference_proteomes/"
        "Eukaryota/UP000005640/UP000005640_9606.fasta.gz",
        "HUMAN-uniprot.gaf.gz",
        "Homo_sapiens",
    ),
}


def fetch(organism: str, output: FilePath, *, progress: Progress = silent) -> Fetched:
    """Downloads an organism's proteome, annotations, network and GO. Files from an earlier call are kept.

    Args:
        organism: `yeast` or `human`.
        output: The folder for the files.
        progress: Called with a file's name, the bytes done and the total.

    Returns:
        `.files`, with each file's address, release and checksum, and `.command`, which annotates them.
    """
    organism, folder = organism.lower(), Path(output)
    if organism not in SOURCES:
        raise FuselocError(f"fetch has {' and '.join(SOURCES)}, not {organism!r}")
    sources = SOURCES[organism]
    check_output(folder, [RECORD, *(source.name for source in sources)])
    try:
        (folder / _UNFINISHED).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _UNFINISHED / "lock", timeout=0):
            entries = _fetch_missing(organism, folder, progress)
    except Timeout as error:
        raise FuselocError(f"another fetch is writing to {folder}") from error
    except OSError as error:
        raise FuselocError(f"cannot write to {folder}: {error.strerror or error}") from error
    shutil.rmtree(folder / _UNFINISHED, ignore_errors=True)
    proteome, known, network, ontology = ((folder / source.name).as_posix() for source in sources)
    options = ["--organism", organism, "--known", known, "--network", network, "--ontology", ontology]
    command = shlex.join(["fuseloc", "annotate", proteome, *options, "-o", "results"])
    return Fetched(pd.DataFrame.from_dict(entries, orient="index").rename_axis("kind"), command)


def _recorded(organism: str, folder: Path) -> dict[str, _Entry]:
    """The entries of an earlier call whose files are unchanged."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        if record["organism"] != organism:
            raise FuselocError(f"{folder} holds the files for {record['organism']}; choose another output with -o")
        return {
            source.kind: entry
            for source in SOURCES[organism]
            if (entry := record["files"].get(source.kind))
            and entry["address"] == source.address
            and (folder / source.name).is_file()
            and entry["sha256"] == checksum(folder / source.name)
        }
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def _fetch_missing(organism: str, folder: Path, progress: Progress) -> dict[str, _Entry]:
    entries, faults = _recorded(organism, folder), []
    for source in SOURCES[organism]:
        if source.kind not in entries:
            part = folder / _UNFINISHED / source.name
            try:
                entries[source.kind] = _fetch_one(source, part, progress)
            except FuselocError as error:
                faults.append(f"{error} (to use another address, set {source.setting})")
                continue
            with output_folder(folder) as staging:
                record = json.dumps({"organism": organism, "files": entries}, indent=2, sort_keys=True)
                (staging / RECORD).write_text(f"{record}\n", encoding="utf-8")
                part.replace(staging / source.name)
        log.info("%s: release %s", folder / source.name, entries[source.kind]["release"])
    if faults:
        raise FuselocError(f"{'; '.join(faults)}. The same command fetches what is missing")
    return {source.kind: entries[source.kind] for source in SOURCES[organism]}


def _fetch_one(source: Source, part: Path, progress: Progress) -> _Entry:
    log.info("Downloading %s", source.address)
    modified = download(source.address, part, partial(progress, source.name))
    try:
        release = source.release(part) or modified or "not stated"
    except InputError as error:
        part.unlink()
        raise FuselocError(f"{source.address} did not send the {source.kind}: the reply {error.problem}") from error
    entry = {"file": source.name, "address": source.address, "release": release}
    return entry | {"sha256": checksum(part), "fetched": datetime.date.today().isoformat()}
