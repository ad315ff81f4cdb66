"""Downloads one file, resuming where an earlier try stopped."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import requests

from fuseloc.data.download import http
from fuseloc.data.limits import MAX_UNPACKED_BYTES
from fuseloc.errors import FuselocError

STALL_SECONDS = 120.0
_BLOCK = 2**16


class NotPublishedError(FuselocError):
    """The server says that there is no such file."""


def download(address: str, part: Path, progress: Callable[[int, int], None]) -> str:
    """Completes the file `part`, and returns the date that the server gives for it, if any."""
    stamp = part.with_name(f"{part.name}.version")  # the address and ETag of the partial download

    def size() -> int:
        return part.stat().st_size if part.exists() else 0

    def version() -> str:
        source, _, value = (stamp.read_text("utf-8", "replace") if stamp.exists() else "").partition("\n")
        return value if source == address and value.isascii() and value.isprintable() else ""

    def attempt() -> str:
        headers = {"Accept-Encoding": "identity"}
        if size() and version():
            headers |= {"Range": f"bytes={size()}-", "If-Range": version()}
        timeout = (http.CONNECT_SECONDS, STALL_SECONDS)
        with session.get(address, headers=headers, stream=True, timeout=timeout) as response:
            resumed = response.status_code == 206
            follows = response.headers.get("Content-Range", "").startswith(f"bytes {size()}-")
            same_file = _version_of(response) in ("", version())
            if "Range" in headers and (response.status_code == 416 or (resumed and not (follows and same_file))):
                part.unlink()
                return attempt()
            response.raise_for_status()
            with part.open("ab" if resumed else "wb") as file:
                if not resumed:
                    stamp.write_text(f"{address}\n{_version_of(response)}", "utf-8")
                _copy(response, file, progress)
            return response.headers.get("Last-Modified", "")

    with http.new_session() as session:
        while True:
            before = size()
            try:
                return http.with_retries(attempt)
            except requests.RequestException as error:
                # A connection that breaks is tried again for as long as the file grows.
                if http.status_of(error) or size() <= before or not version():
                    kind = NotPublishedError if http.status_of(error) == 404 else FuselocError
                    raise kind(f"{address} {http.describe(error)}") from error


def _version_of(response: requests.Response) -> str:
    """The ETag or date for `If-Range`. Empty for a reply that was compressed in transit, which cannot be resumed."""
    tag = response.headers.get("ETag", "")
    version = tag if tag.startswith('"') else response.headers.get("Last-Modified", "")
    return version if response.headers.get("Content-Encoding", "identity") == "identity" else ""


def _copy(response: requests.Response, file: BinaryIO, progress: Callable[[int, int], None]) -> None:
    length = response.headers.get("Content-Length", "")
    total = file.tell() + int(length) if length.isdecimal() else 0
    for block in response.iter_content(_BLOCK):
        file.write(block)
        if file.tell() > MAX_UNPACKED_BYTES:
            raise FuselocError(f"{response.url} is over the limit of {MAX_UNPACKED_BYTES >> 30} GB")
        progress(file.tell(), max(total, file.tell()))
