"""The form and the JSON API."""

import math
from collections.abc import Collection
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request, send_from_directory, url_for
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, PackageLoader, Template
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.middleware.proxy_fix import ProxyFix

from fuseloc.data.locations import SCHEMES
from fuseloc.data.organisms import ORGANISMS, organism_named
from fuseloc.errors import FuselocError
from fuseloc.report.rendering import REPORT, environment
from fuseloc.web.fields import FIELDS, in_form_words
from fuseloc.web.jobs import BusyError, Job, Jobs
from fuseloc.web.limits import Limits
from fuseloc.web.records import location_records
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


def _template(name: str) -> Template:
    loaders = [PackageLoader("fuseloc.web"), PackageLoader("fuseloc.report")]
    return environment().overlay(loader=ChoiceLoader(loaders)).get_template(name)


def _explain_errors(app: Flask, limits: Limits) -> None:
    """A refusal is JSON, or a page where a person has followed a link."""
    page = _template("refusal.html")

    def refusal(reason: str, code: int, **headers: str) -> ResponseReturnValue:
        wanted = request.accept_mimetypes.best_match(["application/json", "text/html"])
        if wanted != "text/html" and not request.path.endswith(REPORT):
            return {"error": reason}, code, headers
        title = "Nothing is here" if code == 404 else "Not done"
        home = "../" * (request.path.count("/") - 1) or "."
        return page.render(title=title, reason=reason, home=home), code, headers

    too_large = (
        f"a job is limited to {limits.upload_bytes / 1e6:g} MB in {limits.files} files, "
        f"and pasted text or JSON to {limits.pasted_bytes / 1e6:g} MB"
    )
    app.register_error_handler(RequestEntityTooLarge, lambda error: refusal(too_large, 413))
    app.register_error_handler(HTTPException, lambda error: refusal(error.description.rstrip("."), error.code))
    app.register_error_handler(BusyError, lambda error: refusal(str(error), 503, **{"Retry-After": "10"}))
    app.register_error_handler(FuselocError, lambda error: refusal(in_form_words(str(error)), 400))


def _form_page(limits: Limits) -> str:
    example = (files("fuseloc.web") / "example.fasta").read_text(encoding="utf-8")
    choices = {"fields": FIELDS, "organisms": ORGANISMS, "schemes": SCHEMES}
    return _template("form.html").render(title="Annotate proteins", limits=limits, example=example, **choices)


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _status(job: Job, jobs: Jobs) -> dict[str, Any]:
    state = job.state  # read once: the job runs in another thread
    status: dict[str, Any] = {
        "id": job.id,
        "url": url_for("status", name=job.id),
        "state": state,
        "submitted": _moment(job.submitted),
        "proteins": job.count,
        "first_ids": job.proteins,
        "inputs": [path.name for path in job.files],
        "organism": organism_named(job.request["organism"]).name if "organism" in job.request else None,
        "messages": list(job.messages),
    }
    if state in ("queued", "running"):
        ahead = jobs.ahead_of(job)
        status["seconds_left"] = math.ceil(sum(one.seconds_left for one in (*ahead, job)))
        return status | ({"ahead": len(ahead)} if state == "queued" else {"progress": job.progress})
    status["expires"] = _moment((job.ended or 0) + 3600 * jobs.limits.hours)
    if state == "failed":
        return status | {"error": in_form_words(job.error or "")}
    names = sorted(path.name for path in job.results.glob("[!.]*"))
    return status | {"files": {name: url_for("result_file", name=job.id, file=name) for name in names}}


def create_app(jobs: Jobs, hosts: Collection[str] = ()) -> Flask:
    """The WSGI app. `hosts` are the host names that it accepts, besides loopback's."""
    app, limits = Flask(__name__, static_folder=None), jobs.limits
    app.config.update(MAX_CONTENT_LENGTH=limits.upload_bytes, MAX_FORM_MEMORY_SIZE=limits.pasted_bytes)
    app.wsgi_app = ProxyFix(app.wsgi_app, x_for=0, x_proto=0, x_prefix=1)  # type: ignore[method-assign]
    _guard(app, hosts)
    _explain_errors(app, limits)
    page = _form_page(limits)

    def job_named(name: str, *states: str) -> Job:
        kept = f"results are kept for {limits.hours:g} hours, or until the server stops"
        job = jobs.get(name) or abort(404, f"there is no such job; it may have expired, as {kept}")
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
        submitted = _status(jobs.submit(lambda job: receive(request, job, limits)), jobs)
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
        jobs.delete(job_named(name))
        return "", 204

    return app
