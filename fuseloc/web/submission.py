"""Turns a request into the arguments of `annotate`. A request gives contents and choices, never a path or a tool."""

import io
import shutil
from pathlib import PurePosixPath
from typing import IO, Any

from flask import Request
from werkzeug.utils import secure_filename

from fuseloc.data.locations import SCHEMES
from fuseloc.data.organisms import organism_named
from fuseloc.errors import FuselocError, some
from fuseloc.web.fields import FIELDS, FILE, SWITCH, WORDS
from fuseloc.web.jobs import Job
from fuseloc.web.limits import Limits
from fuseloc.web.pasted import as_fasta

_SWITCH_VALUES = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)


def _texts(request: Request) -> list[tuple[str, str]]:
    if not request.is_json:
        return list(request.form.items(multi=True))
    body = request.get_json(silent=True)
    if not isinstance(body, dict):
        raise FuselocError('the body must be a JSON object, such as {"sequences": ">p1\\nMSKAV"}')
    pairs = [(name, item) for name, value in body.items() for item in (value if isinstance(value, list) else [value])]
    for name, item in pairs:
        if not (isinstance(item, str | None) or (isinstance(item, int) and name in ("organism", "blind"))):
            raise FuselocError(f"{name} must be text")
    return [(name, "" if item is None else str(item)) for name, item in pairs]


def _option(name: str, values: list[str]) -> Any:
    """The argument for a field that is not a file."""
    kind, value = FIELDS[name].kind, values[0]
    if kind == WORDS:
        return ",".join(values)
    if len(set(values)) > 1:
        raise FuselocError(f"{name} takes one value, not {some(values)}")
    if name == "locations" and value.lower() not in SCHEMES:  # any other value would be taken for a path
        raise FuselocError(f"{name} must be one of {', '.join(SCHEMES)}")
    if kind == SWITCH and value.lower() not in _SWITCH_VALUES:
        raise FuselocError(f"{name} must be true or false")
    return _SWITCH_VALUES[value.lower()] if kind == SWITCH else value


def _file_name(given: str) -> str:
    """A safe name with the same extension, which tells the readers about zip and xlsx."""
    path = PurePosixPath(given)
    return f"{secure_filename(path.stem)[-80:] or 'upload'}.{secure_filename(path.suffix)[:10] or 'txt'}"


def receive(request: Request, job: Job, limits: Limits) -> None:
    """Saves the request's files among the job's uploads, and sets the job's `request`."""
    texts, file_fields = _texts(request), {name for name, field in FIELDS.items() if field.kind == FILE}
    if unknown := sorted({name for name, _ in texts}.difference(FIELDS) | set(request.files).difference(file_fields)):
        raise FuselocError(f"unknown field {some(unknown)}; the fields are {', '.join(FIELDS)}")
    texts = [(name, text) for name, text in texts if text.strip()]
    for name in FIELDS.keys() - file_fields:
        if values := [text.strip() for field, text in texts if field == name]:
            job.request[name] = _option(name, values)
    organism = organism_named(job.request.get("organism"))

    pasted = [(name, text) for name, text in texts if name in file_fields]
    files: list[tuple[str, str, IO[bytes]]]
    files = [(name, file.filename, file.stream) for name, file in request.files.items(multi=True) if file.filename]
    given = [entry[0] for entry in (*pasted, *files)]
    if len(given) > limits.files:
        raise FuselocError(f"a job can have at most {limits.files} files")
    if (count := given.count("sequences")) != 1:
        raise FuselocError("give the sequences once, pasted or as a file" if count else "give some sequences")
    if given.count("class_map") > 1:
        raise FuselocError("--class-map takes one file")
    for name, text in pasted:
        if name == "sequences":
            text, job.messages = as_fasta(text, organism, limits.proteins)
        files.append((name, f"pasted-{name}.txt", io.BytesIO(text.encode(errors="replace"))))
    for number, (field, name, content) in enumerate(files):
        path = job.uploads / str(number) / _file_name(name)
        path.parent.mkdir(parents=True)
        with path.open("wb") as saved:
            shutil.copyfileobj(content, saved)
        job.files.append(path)
        job.request[field] = path if field in ("sequences", "class_map") else [*job.request.get(field, ()), path]
