"""The one place where results are written: whole or not at all, and never over someone else's file."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fuseloc.data.errors import FuselocError, some
from fuseloc.data.files import FilePath

MANIFEST = ".fuseloc-files"
_STAGING_PREFIX = ".fuseloc-partial-"
_FORMULA_START = re.compile(r"[=+\-@\t\r]")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FuselocError(f"cannot write to {path}: {error.strerror or error}") from error


@contextmanager
def atomic_file(path: FilePath) -> Iterator[Path]:
    """A temporary path, with the same extension, that takes the place of `path` if the block succeeds."""
    target = Path(path)
    partial = target.with_name(f"{_STAGING_PREFIX}{secrets.token_hex(6)}-{target.name}")
    with _writing(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _written_before(folder: Path) -> set[str]:
    manifest = folder / MANIFEST
    listed = manifest.read_text(encoding="utf-8").splitlines() if manifest.is_file() else []
    return {name for name in listed if name and Path(name).name == name and name != ".."}


def _record(folder: Path, names: Iterable[str]) -> None:
    with atomic_file(folder / MANIFEST) as partial:
        partial.write_text("".join(f"{name}\n" for name in sorted(names)), encoding="utf-8")


def check_output(folder: FilePath, names: Iterable[str], inputs: Iterable[FilePath] = ()) -> None:
    """Refuses, before the work starts, a folder in which `names` could not safely be written."""
    folder = Path(folder)
    with _writing(folder):
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        tempfile.TemporaryFile(dir=nearest).close()
        taken = [name for name in names if os.path.lexists(folder / name)]
        ours = _written_before(folder)
    read = {Path(path).resolve() for path in inputs}
    if both := [name for name in taken if (folder / name).resolve() in read]:
        raise FuselocError(f"{folder / both[0]} is an input of this run; choose another output with -o")
    if foreign := [name for name in taken if name not in ours]:
        raise FuselocError(
            f"{folder} already has {some(foreign)}, which fuseloc did not write; choose another output with -o"
        )


@contextmanager
def output_folder(folder: FilePath) -> Iterator[Path]:
    """An empty place to write files, which move into `folder` together if the block succeeds.

    The folder's manifest lists what fuseloc wrote there, which is all that it will ever replace.
    """
    folder = Path(folder)
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=_STAGING_PREFIX, dir=folder))
        try:
            yield staging
            names = sorted(path.name for path in staging.iterdir())
            check_output(folder, names)
            _record(folder, _written_before(folder).union(names))
            # All old files go before any new one comes, so that a kill cannot leave a mix of two runs.
            for name in names:
                (folder / name).unlink(missing_ok=True)
            for name in names:
                (staging / name).replace(folder / name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def spreadsheet_text(text: str) -> str:
    """The text, quoted if a spreadsheet would take it for a formula.

    >>> spreadsheet_text("=1+1"), spreadsheet_text("YAL001C")
    ("'=1+1", 'YAL001C')
    """
    return f"'{text}" if _FORMULA_START.match(text) else text
