"""The one place where input files are opened."""

import hashlib
import io
import json
import os
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import IO

from xopen import xopen

from fuseloc.data.limits import MAX_LINE_LENGTH, MAX_LINES, MAX_UNPACKED_BYTES
from fuseloc.errors import FuselocError, InputError, some

FilePath = str | PathLike[str]


@dataclass(frozen=True)
class Content:
    """A file that is in memory."""

    name: str  # what messages call it
    data: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.name


File = FilePath | Content
MemberChoice = Callable[[str], bool]
STANDARD_INPUT = "-"
_DAMAGED = "is damaged or cut short; download or copy it again"
_BLOCK = 2**18
_UNDECODED = re.compile("[\udc80-\udcff]")
ZIP_START, XLS_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def check_size(path: File, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        raise InputError(path, f"is over the limit of {MAX_UNPACKED_BYTES >> 30} GB, unpacked")


def _only_member(archive: zipfile.ZipFile, path: File, wanted: MemberChoice | None) -> zipfile.ZipInfo:
    members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")]
    if len(members) > 1 and wanted:
        members = [member for member in members if wanted(member.filename)] or members
    if len(members) != 1:
        names = some((member.filename for member in members), 3)
        raise InputError(path, f"holds {len(members)} files ({names}); unpack it and name the one to read")
    check_size(path, members[0].file_size)
    return members[0]


@contextmanager
def reading(path: File) -> Iterator[None]:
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


@contextmanager
def open_stored(path: File) -> Iterator[IO[bytes]]:
    """A file's bytes as they are stored. The stream has no name, since xopen would trust that over the content."""
    if isinstance(path, Content):
        yield io.BytesIO(path.data)
    elif str(path) == STANDARD_INPUT:
        yield sys.stdin.buffer
    else:
        with Path(path).open("rb") as file, open(file.fileno(), "rb", closefd=False) as nameless:
            yield nameless


def first_bytes(path: File) -> bytes:
    """The four bytes that tell a zip or a workbook. Empty for a pipe, which can be read only once."""
    if not (isinstance(path, Content) or os.path.isfile(path)):  # noqa: PTH113 (never raises)
        return b""
    with reading(path), open_stored(path) as file:
        return file.read(4)


def _open_bytes(stack: ExitStack, path: File, member: MemberChoice | None) -> IO[bytes]:
    is_zip, stored = first_bytes(path) == ZIP_START, stack.enter_context(open_stored(path))
    if is_zip:
        archive = stack.enter_context(zipfile.ZipFile(stored))
        return stack.enter_context(archive.open(_only_member(archive, path, member)))
    return stack.enter_context(xopen(stored, "rb", threads=0))


def read_lines(path: File, member: MemberChoice | None = None) -> Iterator[tuple[int, str]]:
    """Each line's number and text, without its ending, from a plain, compressed or zipped file.

    `member` picks by name in a zip of several files.
    """
    with reading(path), ExitStack() as stack:
        text = io.TextIOWrapper(_open_bytes(stack, path, member), encoding="utf-8-sig", errors="surrogateescape")
        size, number, rest = 0, 1, ""
        while block := text.read(_BLOCK):
            size += len(block)
            if "\0" in block:
                line = number + block.partition("\0")[0].count("\n")
                raise InputError(path, "is binary or UTF-16; save it as plain (UTF-8) text", line)
            if not block.isascii() and (undecoded := _UNDECODED.search(block)):
                line = number + block[: undecoded.start()].count("\n")
                raise InputError(path, 'is not UTF-8 text; save it as UTF-8, which Excel calls "CSV UTF-8"', line)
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
        with reading(name), open_stored(path) as source, copy.open("wb") as file:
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


def json_checksum(content: object) -> str:
    """The SHA-256 of a JSON file's values, so that other line ends or spacing change nothing."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
