"""The one place where results are written: atomically, and never over a file that fuseloc did not write."""

import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.manifest import Manifest
from fuseloc.errors import FuselocError, some

_STAGING_PREFIX = ".fuseloc-partial-"
_SECONDS_TO_LOCK = 60
_FORMULA_START = re.compile(r"[=+\-@\t\r]")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the failures of writing to `path` into a `FuselocError`."""
    try:
        yield
    except OSError as error:
        raise FuselocError(f"cannot write to {path}: {error.strerror or error}") from error


def _took_lock(stack: ExitStack, path: Path) -> bool:
    try:
        stack.enter_context(FileLock(path, timeout=0))
    except (OSError, NotImplementedError):
        return False
    return True


@contextmanager
def locked(folder: Path) -> Iterator[bool | None]:
    """Whether this process got the folder's lock, which ends even if it is killed. None where there are no locks."""
    with ExitStack() as stack:
        # A lock that nobody else can hold tells a taken lock from a file system without any.
        held = _took_lock(stack, folder / "lock")
        yield held if held or _took_lock(stack, folder / f"lock-{secrets.token_hex(4)}") else None


def _remove_leftovers(folder: Path) -> None:
    """Removes the staging folders of killed runs. Those of live runs are locked, and stay."""
    for staging in folder.glob(f"{_STAGING_PREFIX}*"):
        with suppress(OSError):
            if (staging / "files").exists() or time.time() - staging.stat().st_mtime > _SECONDS_TO_LOCK:
                with locked(staging) as abandoned:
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
        with locked(staging):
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
    with writing(target), _staging(target.parent) as staging:
        yield staging / target.name
        (staging / target.name).replace(target)


def _files_in(folder: Path, name: str) -> list[str]:
    """The files under `name` if it is a folder that has some, or else `name` itself."""
    inside = (path for path in (folder / name).rglob("*") if not path.is_dir()) if (folder / name).is_dir() else ()
    return sorted(path.relative_to(folder).as_posix() for path in inside) or [name]


def _refuse_dash(path: Path) -> None:
    if path.parts[:1] == ("-",):
        raise FuselocError("the results are files, and cannot go to standard output; give -o a name in place of -")


def check_output(folder: FilePath, names: Iterable[str], inputs: Iterable[FilePath] = (), *, command: str) -> None:
    """Refuses, before the work starts, a folder in which `command` could not safely write `names`."""
    folder = Path(folder)
    _refuse_dash(folder)
    with writing(folder):
        nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
        tempfile.TemporaryFile(dir=nearest).close()
        taken = [file for name in names if os.path.lexists(folder / name) for file in _files_in(folder, name)]
        files = [name for name in taken if (folder / name).is_file()]
        read = [path for path in map(Path, inputs) if path.exists()]
        if both := [name for name in files if any(map((folder / name).samefile, read))]:
            raise FuselocError(f"{folder / both[0]} is an input of this run; choose another output with -o")
        manifest = Manifest(folder)
        writers = {name: manifest.writers(name) for name in taken}
    if foreign := [name for name in taken if not writers[name]]:
        problem = f"{folder} already has {some(foreign)}, which fuseloc did not write or which was changed since"
        raise FuselocError(f"{problem}; move it, or choose another output with -o")
    if others := [name for name in taken if command not in writers[name]]:
        writer = f"fuseloc {min(writers[others[0]])}" if len(writers[others[0]]) == 1 else "another command"
        problem = f"{folder} holds the results of {writer}, and this would replace its {some(others)}"
        raise FuselocError(f"{problem}; choose another output with -o")


@contextmanager
def output_folder(folder: FilePath, outdated: Iterable[str] = (), *, command: str) -> Iterator[Path]:
    """An empty place to write files, which move into `folder` together if the block succeeds.

    Only files that the same `command` wrote are replaced. `outdated` names files to delete if an earlier run of it
    wrote them and this one does not.
    """
    folder = Path(folder)
    _refuse_dash(folder)
    with writing(folder), _staging(folder) as staging:
        yield staging
        names = sorted(path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file())
        check_output(folder, names, command=command)
        manifest = Manifest(folder)
        left = [name for name in set(outdated) - set(names) if command in manifest.writers(name)]
        manifest.add(staging, names, command)
        # All old files go before any new one comes, so that a kill cannot leave a mix of two runs.
        for name in (*names[1:], *left):
            (folder / name).unlink(missing_ok=True)
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(folder / name)


def check_output_file(path: FilePath, inputs: Iterable[FilePath] = (), *, command: str) -> None:
    """`check_output` for a result that is one file."""
    _refuse_dash(Path(path))
    if Path(path).is_dir():
        raise FuselocError(f"{path} is a folder; give the name of a file with -o")
    check_output(Path(path).parent, [Path(path).name], inputs, command=command)


@contextmanager
def output_file(path: FilePath, *, command: str) -> Iterator[Path]:
    """`output_folder` for a result that is one file: a temporary path of the same name."""
    check_output_file(path, command=command)
    with output_folder(Path(path).parent, command=command) as staging:
        yield staging / Path(path).name


def spreadsheet_text(text: str) -> str:
    """The text, quoted if a spreadsheet would take it for a formula.

    >>> spreadsheet_text("=1+1"), spreadsheet_text("YAL001C")
    ("'=1+1", 'YAL001C')
    """
    return f"'{text}" if _FORMULA_START.match(text) else text
