"""The one place where input files are opened."""

import hashlib
import io
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import IO

from xopen import xopen

from fuseloc.data.limits import MAX_LINE_LENGTH, MAX_LINES, MAX_UNPACKED_BYTES
from fuseloc.errors import FuselocError, InputError, some

FilePath = str | PathLike[str]
MemberChoice = Callable[[str], bool]
STANDARD_INPUT = "-"
_DAMAGED = "is damaged or cut short; download or copy it again"
_BLOCK = 2**18


def check_size(path: FilePath, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        raise InputError(path, f"is over the limit of {MAX_UNPACKED_BYTES >> 30} GB, unpacked")


def _only_member(archive: zipfile.ZipFile, path: FilePath, wanted: MemberChoice | None) -> zipfile.ZipInfo:
    members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")]
    if len(members) > 1 and wanted:
        members = [member for member in members if wanted(member.filename)] or members
    if len(members) != 1:
        names = some((member.filename for member in members), 3)
        raise InputError(path, f"holds {len(members)} files ({names}); unpack it and name the one to read")
    check_size(path, members[0].file_size)
    return members[0]


@contextmanager
def reading(path: FilePath) -> Iterator[None]:
    """Turns the failures of reading a file into an `InputError`."""
    try:
        yield
    except FuselocError:
        raise
    except OSError as error:
        problem = f"cannot be read: {error.strerror}" if error.strerror else f"{_DAMAGED} ({error})"
        raise InputError(path, problem) from error
    except Exception as error:  # each decompressor has errors of its own, with no common base
        raise InputError(path, f"{_DAMAGED} ({error})") from error


def _open_stored(stack: ExitStack, path: FilePath) -> IO[bytes]:
    return sys.stdin.buffer if str(path) == STANDARD_INPUT else stack.enter_context(Path(path).open("rb"))


def _open_bytes(stack: ExitStack, path: FilePath, member: MemberChoice | None) -> IO[bytes]:
    if Path(path).suffix.lower() == ".zip":
        archive = stack.enter_context(zipfile.ZipFile(path))
        return stack.enter_context(archive.open(_only_member(archive, path, member)))
    # Given an open file, xopen goes by content, so a misnamed .gz still opens.
    return stack.enter_context(xopen(_open_stored(stack, path), "rb", threads=0))


def read_lines(path: FilePath, member: MemberChoice | None = None) -> Iterator[tuple[int, str]]:
    """Each line's number and text, without its ending, from a plain, compressed or zipped file.

    `member` picks by name in a zip of several files.
    """
    with reading(path), ExitStack() as stack:
        text = io.TextIOWrapper(_open_bytes(stack, path, member), encoding="utf-8-sig", errors="replace")
        size, number, rest = 0, 1, ""
        while block := text.read(_BLOCK):
            size += len(block)
            if "\0" in block:
                line = number + block.partition("\0")[0].count("\n")
                raise InputError(path, "is binary or UTF-16; save it as plain (UTF-8) text", line)
            *lines, rest = (rest + block).split("\n")
            if len(lines[0] if lines else rest) > MAX_LINE_LENGTH:
                raise InputError(path, f"the line is over the limit of {MAX_LINE_LENGTH:,} characters", number)
            if number > MAX_LINES:
                raise InputError(path, f"has more than the limit of {MAX_LINES:,} lines")
            check_size(path, size)
            yield from enumerate(lines, number)
            number += len(lines)
        if rest:
            yield number, rest


def ends_in_mid_line(path: FilePath) -> bool:
    """Whether a plain file lacks its last line end. A compressed one that is cut short fails as it is read."""
    if not Path(path).is_file() or Path(path).suffix.lower() in (".gz", ".zip", ".xlsx", ".bz2", ".xz"):
        return False
    with reading(path), Path(path).open("rb") as file:
        file.seek(-1, io.SEEK_END)
        return file.read() not in b"\r\n"


@contextmanager
def spooled(path: FilePath) -> Iterator[Path]:
    """A path that can be read twice: the file itself, or a temporary copy of standard input (`-`) or a pipe."""
    from_stdin = str(path) == STANDARD_INPUT
    if not (from_stdin or Path(path).is_fifo() or Path(path).is_char_device()):
        yield Path(path)
        return
    name = "standard input" if from_stdin else path
    with tempfile.TemporaryDirectory(prefix="fuseloc-") as folder:
        copy = Path(folder, re.sub(r"\W+", "-", str(name))[-50:])  # a table of calls is named after its file
        with reading(name), ExitStack() as stack, copy.open("wb") as file:
            source = _open_stored(stack, path)
            while block := source.read(_BLOCK):
                file.write(block)
                check_size(name, file.tell())
        try:
            yield copy
        except InputError as error:
            error.path = name if str(error.path) == str(copy) else error.path
            raise


def checksum(path: FilePath) -> str:
    """The SHA-256 of a file as it is stored."""
    with reading(path), Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
