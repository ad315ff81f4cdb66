"""Starts the server."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fuseloc.errors import FuselocError
from fuseloc.web.limits import Limits

log = logging.getLogger(__name__)
_SPARE_THREADS = 8  # for other requests, while every place in the queue is being checked


@contextmanager
def listening(app: Any, host: str, port: int, limits: Limits) -> Iterator[tuple[Any, str]]:
    """A production server for the app, ready to `run`, and its address."""
    from waitress import create_server

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        # Waitress buffers a body before the app sees it. Its limit is higher, so that users get the app's message.
        threads, largest = limits.waiting + _SPARE_THREADS, 2 * limits.upload_bytes
        server = create_server(app, host=host, port=port, threads=threads, max_request_body_size=largest)
    except (OSError, ValueError) as error:
        raise FuselocError(f"cannot listen on {host}, port {port}: {error}; choose another --host or --port") from error
    port = server.effective_port if hasattr(server, "effective_port") else server.effective_listen[0][1]
    try:
        yield server, f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    finally:
        server.close()


def serve(host: str = "127.0.0.1", port: int = 8000, allowed_hosts: Sequence[str] = (), **options: Any) -> None:
    """Serves until interrupted. `options` are `Localizer`'s `model`, `preset`, `esm_dir` and `jobs`."""
    if not (find_spec("flask") and find_spec("waitress")):
        raise FuselocError("the server needs the web extra; in fuseloc's folder, run: pip install '.[web]'")
    from fuseloc.ensemble.model.files import read_model
    from fuseloc.web.app import LOOPBACK, create_app
    from fuseloc.web.jobs import Jobs
    from fuseloc.web.worker import Worker

    if options.get("model"):
        options["model"] = read_model(options["model"])  # once, and not for each job
    limits = Limits()
    worker = Worker(options, limits.proteins)
    with tempfile.TemporaryDirectory(prefix="fuseloc-jobs-", ignore_cleanup_errors=True) as folder:
        app = create_app(Jobs(Path(folder), worker, limits), [host, *allowed_hosts])
        with listening(app, host, port, limits) as (server, address):
            worker.warm_up()
            if host not in LOOPBACK:
                log.warning("There is no login: anyone who can reach this address can submit jobs.")
            print(f"Serving on {address} (Ctrl-C stops it, and deletes all jobs)", flush=True)
            server.run()
