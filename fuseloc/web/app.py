"""The form and the JSON API."""

from collections.abc import Collection
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request, send_from_directory, url_for
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from fuseloc.data.locations import SCHEMES
from fuseloc.data.organisms import ORGANISMS
from fuseloc.errors import FuselocError
from fuseloc.report.annotate.reading import location_records
from fuseloc.report.rendering import REPORT, environment
from fuseloc.web.jobs import BusyError, Job, Jobs
from fuseloc.web.limits import Limits
from fuseloc.web.submission import receive

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def _guard(app: Flask, hosts: Collection[str]) -> None:
    """Refuses cross-site requests (by `Origin`) and DNS rebinding (by `Host`)."""
    allowed = {host.strip("[]").lower() for host in (*LOOPBACK, *hosts)}

    @app.before_request
    def refuse_other_sites() -> None:
        if urlsplit(f"//{request.host}").hostname not in allowed:
            abort(403, "this server does not answer to that host name; its owner can add it with --allow-host")
        if request.origin not in (None, f"http://{request.host}", f"https://{request.host}"):
            abort(403, "requests from other sites' pages are refused")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _errors_as_json(app: Flask, limits: Limits) -> None:
    too_large = (
        f"a job is limited to {limits.upload_bytes / 1e6:g} MB in {limits.files} files, "
        f"and pasted text or JSON to {limits.pasted_bytes / 1e6:g} MB"
    )
    app.register_error_handler(RequestEntityTooLarge, lambda error: ({"error": too_large}, 413))
    app.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))
    app.register_error_handler(BusyError, lambda error: ({"error": str(error)}, 503, {"Retry-After": "10"}))
    app.register_error_handler(FuselocError, lambda error: ({"error": str(error)}, 400))


def _form_page(limits: Limits) -> str:
    loaders = [PackageLoader("fuseloc.web"), PackageLoader("fuseloc.report")]
    form = environment().overlay(loader=ChoiceLoader(loaders)).get_template("form.html")
    example = (files("fuseloc.web") / "example.fasta").read_text(encoding="utf-8")
    return form.render(title="Annotate proteins", organisms=ORGANISMS, schemes=SCHEMES, limits=limits, example=example)


def _status(job: Job, jobs: Jobs) -> dict[str, Any]:
    state = job.state  # read once: the job runs in another thread
    status: dict[str, Any] = {"id": job.id, "url": url_for("status", name=job.id), "state": state}
    if state == "queued":
        return status | {"ahead": jobs.ahead_of(job)}
    status["messages"] = list(job.messages)
    if state == "running":
        return status | {"progress": job.progress}
    expires = datetime.fromtimestamp((job.ended or 0) + 3600 * jobs.limits.hours, UTC)
    status["expires"] = expires.isoformat(timespec="seconds")
    if state == "failed":
        return status | {"error": job.error}
    names = sorted(path.name for path in job.results.glob("[!.]*"))
    return status | {"files": {name: url_for("result_file", name=job.id, file=name) for name in names}}


def create_app(jobs: Jobs, hosts: Collection[str] = ()) -> Flask:
    """The WSGI app. `hosts` are the host names that it accepts, besides loopback's."""
    app, limits = Flask(__name__, static_folder=None), jobs.limits
    app.config.update(MAX_CONTENT_LENGTH=limits.upload_bytes, MAX_FORM_MEMORY_SIZE=limits.pasted_bytes)
    _guard(app, hosts)
    _errors_as_json(app, limits)
    page = _form_page(limits)

    def job_named(name: str, *states: str) -> Job:
        job = jobs.get(name) or abort(404, "there is no such job; it may have expired")
        if states and job.state not in states:
            abort(409, f"the job's state is {job.state}, not {' or '.join(states)}")
        return job

    @app.get("/")
    def form() -> ResponseReturnValue:
        return page

    @app.post("/api/jobs")
    def submit() -> ResponseReturnValue:
        if request.mimetype != "multipart/form-data":  # any other body is read into memory whole
            request.max_content_length = limits.pasted_bytes
        submitted = _status(jobs.submit(lambda folder: receive(request, folder, limits.files)), jobs)
        return submitted, 202, {"Location": submitted["url"]}

    @app.get("/api/jobs/<name>")
    def status(name: str) -> ResponseReturnValue:
        return _status(job_named(name), jobs)

    @app.get("/api/jobs/<name>/locations")
    def locations(name: str) -> ResponseReturnValue:
        return location_records(job_named(name, "done").results)

    @app.get("/api/jobs/<name>/files/<file>")
    def result_file(name: str, file: str) -> ResponseReturnValue:
        return send_from_directory(job_named(name, "done").results, file, as_attachment=file != REPORT)

    @app.delete("/api/jobs/<name>")
    def delete(name: str) -> ResponseReturnValue:
        jobs.delete(job_named(name, "done", "failed"))
        return "", 204

    return app
