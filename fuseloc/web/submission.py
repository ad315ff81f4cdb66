"""Turns a request into the arguments of `annotate`. A request gives contents and choices, never a path or a tool."""

import io
import shutil
from pathlib import Path, PurePosixPath
from typing import IO, Any

from flask import Request
from werkzeug.utils import secure_filename

from fuseloc.data.locations import SCHEMES
from fuseloc.data.organisms import ORGANISMS
from fuseloc.errors import FuselocError, some

_FILES = ("sequences", "predictions", "network", "known", "ids")
_CHOICES = {"organism": list(ORGANISMS), "locations": list(SCHEMES)}
_FIELDS = (*_FILES, *_CHOICES, "columns")


def _texts(request: Request) -> list[tuple[str, str]]:
    if not request.is_json:
        return list(request.form.items(multi=True))
    body = request.get_json(silent=True)
    if not isinstance(body, dict):
        raise FuselocError('the body must be a JSON object, such as {"sequences": ">p1\\nMSKAV"}')
    pairs = [(name, item) for name, value in body.items() for item in (value if isinstance(value, list) else [value])]
    if odd := [name for name, item in pairs if not isinstance(item, str | None)]:
        raise FuselocError(f"{odd[0]} must be text")
    return [(name, item or "") for name, item in pairs]


def _file_name(given: str) -> str:
    """A safe name with the same extension, which tells the readers about zip and xlsx."""
    path = PurePosixPath(given)
    return f"{secure_filename(path.stem)[-80:] or 'upload'}.{secure_filename(path.suffix)[:10] or 'txt'}"


def _pasted(field: str, text: str) -> tuple[str, str, IO[bytes]]:
    if field == "sequences" and ">" not in text:
        text = ">protein\n" + text
    return field, f"pasted-{field}.txt", io.BytesIO(text.encode(errors="replace"))


def receive(request: Request, folder: Path, most_files: int) -> dict[str, Any]:
    """Saves the request's files in `folder`, and gives the arguments."""
    texts = _texts(request)
    if unknown := sorted({name for name, _ in texts}.difference(_FIELDS) | set(request.files).difference(_FILES)):
        raise FuselocError(f"unknown field {some(unknown)}; the fields are {', '.join(_FIELDS)}")
    texts = [(name, text) for name, text in texts if text.strip()]
    arguments: dict[str, Any] = {name: text.strip() for name, text in texts if name not in _FILES}
    for name, choices in _CHOICES.items():
        if name in arguments and arguments[name].lower() not in choices:
            raise FuselocError(f"{name} must be one of {', '.join(choices)}")

    files = [_pasted(name, text) for name, text in texts if name in _FILES]
    files += [(name, file.filename, file.stream) for name, file in request.files.items(multi=True) if file.filename]
    if len(files) > most_files:
        raise FuselocError(f"a job can have at most {most_files} files")
    if (count := sum(field == "sequences" for field, _, _ in files)) != 1:
        raise FuselocError("give the sequences once, pasted or as a file" if count else "give some sequences")
    for number, (field, name, content) in enumerate(files):
        path = folder / str(number) / _file_name(name)
        path.parent.mkdir(parents=True)
        with path.open("wb") as saved:
            shutil.copyfileobj(content, saved)
        arguments.setdefault(field, []).append(path)
    return arguments
