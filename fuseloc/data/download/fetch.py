"""`fuseloc fetch`: the inputs for a run on one organism, from their publishers."""

import datetime
import json
import logging
import os
import shlex
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from fuseloc.data.download import publishers
from fuseloc.data.download.publishers import CATALOGUE, MODEL_ORGANISMS, OPTIONS, RemoteFile, address_setting
from fuseloc.data.download.resume import NotPublishedError, download
from fuseloc.data.organisms import Organism, organism_named
from fuseloc.data.storage.files import FilePath, checksum
from fuseloc.data.storage.outputs import check_output, locked, output_folder, writing
from fuseloc.errors import FuselocError, InputError
from fuseloc.runtime import Progress, silent

log = logging.getLogger(__name__)
RECORD = "sources.json"
_UNFINISHED = ".fuseloc-downloads"
_Entry = dict[str, str]


@dataclass(frozen=True)
class Fetched:
    files: pd.DataFrame  # by kind: file, address, release, sha256, fetched
    command: str


def fetch(organism: str | int, output: FilePath, *, progress: Progress = silent) -> Fetched:
    """Downloads the inputs of `annotate` for one organism. Files from an earlier call are kept.

    A model organism gets its proteome, GO annotations, BioGRID and GO. Any other eukaryote gets UniProt's reference
    proteome and STRING's physical network.

    Args:
        organism: A name or an NCBI taxon id, as for `annotate`.
        output: The folder for the files.
        progress: Called with a file's name, the bytes done and the total.

    Returns:
        `.files`, with each file's address, release and checksum, and `.command`, which annotates them.
    """
    species, folder = organism_named(organism), Path(output)
    if species.is_group:
        raise FuselocError(f"fetch needs one species: {', '.join(MODEL_ORGANISMS)}, or an NCBI taxon id")
    check_output(folder, [RECORD], command="fetch")
    record = _earlier_record(species.name if species.name in MODEL_ORGANISMS else str(species.taxa[0]), folder)
    unfinished = folder / _UNFINISHED
    with writing(folder):
        unfinished.mkdir(parents=True, exist_ok=True)
        with locked(unfinished) as held:
            if held is False:
                raise FuselocError(f"another fetch is writing to {folder}")
            remotes = _remote_files(species, record, unfinished, progress)
            check_output(folder, [remote.name for remote in remotes], command="fetch")
            entries = _fetch_missing(remotes, record, folder, progress)
    shutil.rmtree(unfinished, ignore_errors=True)
    paths = {kind: (folder / entry["file"]).as_posix() for kind, entry in entries.items()}
    # The proteome may be a strain's, and then its headers have that taxon id.
    name = str(record["reference"][1]) if "reference" in record else record["organism"]
    options = [word for kind, option in OPTIONS.items() if kind in paths for word in (option, paths[kind])]
    command = shlex.join(["fuseloc", "annotate", paths["proteome"], "--organism", name, *options, "-o", "results"])
    return Fetched(pd.DataFrame.from_dict(entries, orient="index").rename_axis("kind"), command)


def _earlier_record(organism: str, folder: Path) -> dict[str, Any]:
    """What sources.json holds, or an empty record. `check_output` has shown that fuseloc wrote it."""
    record: dict[str, Any] = {"organism": organism, "files": {}}
    with suppress(FileNotFoundError):
        record = json.loads((folder / RECORD).read_bytes())
    if record["organism"] != organism:
        raise FuselocError(f"{folder} holds the files for {record['organism']}; choose another output with -o")
    return record


def _remote_files(species: Organism, record: dict[str, Any], unfinished: Path, progress: Progress) -> list[RemoteFile]:
    """The files to fetch. Another eukaryote's reference proteome is looked up once, and noted in `record`."""
    if species.name in MODEL_ORGANISMS:
        return publishers.model_organism_files(species)
    if "reference" not in record:
        if os.environ.get(address_setting("proteome")):
            return publishers.other_eukaryote_files("", species.taxa[0])
        _fetch_one(CATALOGUE, unfinished / CATALOGUE.name, progress)
        record["reference"] = publishers.reference_proteome(species, unfinished / CATALOGUE.name)
    return publishers.other_eukaryote_files(*record["reference"])


def _fetch_missing(
    remotes: list[RemoteFile], record: dict[str, Any], folder: Path, progress: Progress
) -> dict[str, _Entry]:
    entries, faults = record["files"], []
    for remote in remotes:
        path, part, entry = folder / remote.name, folder / _UNFINISHED / remote.name, entries.get(remote.kind)
        if not (entry and entry["address"] == remote.address and path.is_file() and entry["sha256"] == checksum(path)):
            entries.pop(remote.kind, None)
            try:
                entries[remote.kind] = _fetch_one(remote, part, progress)
            except FuselocError as error:
                if remote.optional and isinstance(error, NotPublishedError):
                    log.warning("STRING has no network for this taxon, so the run goes without one: %s", error)
                    entries.pop("network", None)  # its ids match nothing without the aliases
                    break
                faults.append(str(error))
                continue
            with output_folder(folder, command="fetch") as staging:
                (staging / RECORD).write_text(json.dumps(record, indent=2, sort_keys=True) + "\n", encoding="utf-8")
                part.replace(staging / remote.name)
        log.info("%s: release %s", path, entries[remote.kind]["release"])
    if faults:
        raise FuselocError(f"{'; '.join(faults)}. The same command fetches what is missing")
    return {remote.kind: entries[remote.kind] for remote in remotes if remote.kind in entries}


def _fetch_one(remote: RemoteFile, part: Path, progress: Progress) -> _Entry:
    log.info("Downloading %s", remote.address)
    advice = f"(to use another address, set {address_setting(remote.kind)})"
    try:
        modified = download(remote.address, part, partial(progress, remote.name))
        release = remote.release(part) or modified or "not stated"
    except InputError as error:
        part.unlink()
        problem = f"{remote.address} did not send the {remote.kind}: the reply {error.problem}"
        raise FuselocError(f"{problem} {advice}") from error
    except FuselocError as error:
        raise type(error)(f"{error} {advice}") from error
    entry = {"file": remote.name, "address": remote.address, "release": release}
    return entry | {"sha256": checksum(part), "fetched": datetime.date.today().isoformat()}
