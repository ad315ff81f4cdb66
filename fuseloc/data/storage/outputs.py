"""The one place where results are written: atomically, and never over a file that fuseloc did not write."""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from fuseloc.data.storage.files import FilePath, checksum
from fuseloc.errors import FuselocError, some

MANIFEST = ".fuseloc-files"  # a line for each file that fuseloc has written in a folder: its checksum and name
_STAGING_PREFIX = ".fuseloc-partial-"
_SECONDS_TO_LOCK = 60
_FORMULA_START = re.compile(r"[=+\-@\t\r]")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FuselocError(f"cannot write to {path}: {error.strerror or error}") from error


@contextmanager
def _locked(staging: Path) -> Iterator[bool]:
    """Whether this process got the folder's lock. The system releases it even if the process is killed."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(staging / "lock", timeout=0))
            held = True
        except (OSError, NotImplementedError):  # it is taken, or the file system has no locks
            held = False
        yield held


def _remove_leftovers(folder: Path) -> None:
    """Removes the staging folders of killed runs. Those of live runs are locked, and stay."""
    for staging in folder.glob(f"{_STAGING_PREFIX}*"):
        with suppress(OSError):
            if (staging / "files").exists() or time.time() - staging.stat().st_mtime > _SECONDS_TO_LOCK:
                with _locked(staging) as abandoned:
                    pass
                if abandoned:
                    shutil.rmtree(staging)


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """An empty temporary folder inside `folder`, so that a move out of it is atomic."""
    folder.mkdir(parents=True, exist_ok=True)
    _remove_leftovers(folder)
    staging = Path(tempfile.mkdtemp(prefix=_STAGING_PREFIX, dir=folder))
    try:
        with _locked(staging):
            (staging / "files").mkdir()
            yield staging / "files"
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def atomic_file(path: FilePath) -> Iterator[Path]:
    """A temporary path, of the same name, that takes the place of `path` if the block succeeds.

    It replaces whatever is there, so it is for caches. For a path that the user chose, see `output_file`.
    """
    target = Path(path)
    with _writing(target), _staging(target.parent) as staging:
        yield staging / target.name
        (staging / target.name).replace(target)


def _manifest(folder: Path) -> set[str]:
    manifest = folder / MANIFEST
    return set(manifest.read_text(encoding="utf-8", errors="replace").split("\n")) if manifest.is_file() else set()


def _entry(folder: Path, name: str) -> str:
    return f"{checksum(folder / name)} {name!a}"


def _files_in(folder: Path, name: str) -> list[str]:
    """The files under `name` if it is a folder that has some, or else `name` itself."""
    inside = (path for path in (folder / name).rglob("*") if not path.is_dir()) if (folder / name).is_dir() else ()
    return sorted(path.relative_to(folder).as_posix() for path in inside) or [name]


def check_output(folder: FilePath, names: Iterable[str], inputs: Iterable[FilePath] = ()) -> None:
    """Refuses, before the work starts, a folder in which `names` could not safely be written."""
    folder = Path(folder)
    with _writing(folder):
        nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
        tempfile.TemporaryFile(dir=nearest).close()
        taken = [file for name in names if os.path.lexists(folder / name) for file in _files_in(folder, name)]
        files = [name for name in taken if (folder / name).is_file()]
        read = [path for path in map(Path, inputs) if path.exists()]
        if both := [name for name in files if any(map((folder / name).samefile, read))]:
            raise FuselocError(f"{folder / both[0]} is an input of this run; choose another output with -o")
        written = _manifest(folder)
    if foreign := [name for name in taken if name not in files or _entry(folder, name) not in written]:
        problem = f"{folder} already has {some(foreign)}, which fuseloc did not write or which was changed since"
        raise FuselocError(f"{problem}; move it, or choose another output with -o")


@contextmanager
def output_folder(folder: FilePath, outdated: Iterable[str] = ()) -> Iterator[Path]:
    """An empty place to write files, which move into `folder` together if the block succeeds.

    Only files in the folder's manifest are replaced. `outdated` names files to delete if an earlier run wrote them
    and this one does not.
    """
    folder = Path(folder)
    with _writing(folder), _staging(folder) as staging:
        yield staging
        names = sorted(path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file())
        check_output(folder, names)
        # Only ever appended to, so that neither a kill nor a second run can lose an entry.
        if entries := {_entry(staging, name) for name in names} - _manifest(folder):
            with (folder / MANIFEST).open("a", encoding="utf-8") as manifest:
                manifest.write("".join(f"\n{entry}" for entry in sorted(entries)))
        # All old files go before any new one comes, so that a kill cannot leave a mix of two runs.
        written, left = _manifest(folder), (name for name in set(outdated) - set(names) if (folder / name).is_file())
        for name in (*names[1:], *(name for name in left if _entry(folder, name) in written)):
            (folder / name).unlink(missing_ok=True)
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(folder / name)


def check_output_file(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """`check_output` for a result that is one file."""
    if Path(path).is_dir():
        raise FuselocError(f"{path} is a folder; give the name of a file with -o")
    check_output(Path(path).parent, [Path(path).name], inputs)


@contextmanager
def output_file(path: FilePath) -> Iterator[Path]:
    """`output_folder` for a result that is one file: a temporary path of the same name."""
    check_output_file(path)
    with output_folder(Path(path).parent) as staging:
        yield staging / Path(path).name


def spreadsheet_text(text: str) -> str:
    """The text, quoted if a spreadsheet would take it for a formula.

    >>> spreadsheet_text("=1+1"), spreadsheet_text("YAL001C")
    ("'=1+1", 'YAL001C')
    """
    return f"'{text}" if _FORMULA_START.match(text) else text
