"""A real server on loopback with small limits, whose jobs only copy their input. test_serve.py runs real jobs."""

import threading
from contextlib import ExitStack

import pytest

from fuseloc.errors import FuselocError
from fuseloc.web import server
from fuseloc.web.app import create_app
from fuseloc.web.jobs import Jobs
from fuseloc.web.limits import Limits


class Copier:
    """A job waits for `gate` if its sequences say "wait"."""

    def __init__(self):
        self.gate, self.requests = threading.Event(), []

    def check(self, job):
        self.requests.append(job.request)
        lines = job.request["sequences"].read_text().splitlines()
        job.proteins = [line[1:] for line in lines if line.startswith(">")]
        job.count, job.seconds = len(job.proteins), 180

    def run(self, job):
        text = job.request["sequences"].read_text()
        while "wait" in text and not self.gate.wait(0.01):
            job.stop_if_cancelled()
        if "crash" in text:
            raise ValueError("a secret")
        if "fail" in text:
            raise FuselocError("no id matched; give aliases with --ids")
        job.results.mkdir()
        (job.results / "copy.txt").write_text(text)
        (job.results / "report.html").write_text("<h1>Report</h1>")


def stop(waitress, thread):
    """Closes the sockets from the server's own thread, once the call that wakes it is done with them."""
    woken = threading.Event()
    waitress.trigger.pull_trigger(lambda: woken.wait() and waitress.asyncore.close_all(waitress._map))
    woken.set()
    thread.join()
    waitress.task_dispatcher.set_thread_count(0)


@pytest.fixture
def work():
    copier = Copier()
    yield copier
    copier.gate.set()


@pytest.fixture
def start(tmp_path, work):
    """Starts a server with these limits, and gives its address."""

    def started(**limits):
        limits = Limits(**limits)
        app = create_app(Jobs(tmp_path, work, limits), ["lab.example"])
        waitress, address = stack.enter_context(server.listening(app, "127.0.0.1", 0, limits))
        thread = threading.Thread(target=waitress.run, daemon=True)
        thread.start()
        stack.callback(stop, waitress, thread)
        return address.rstrip("/")

    with ExitStack() as stack:
        yield started
