"""The base for localizers that run on this machine."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from filelock import FileLock

from fuseloc.connectors.external.runner import Down, Rejected, Runner
from fuseloc.errors import FuselocError


@dataclass(frozen=True)
class Job:
    fasta: Path  # the same sequences come on standard input
    output: Path  # where to write the results, for a program that does not print them
    kingdom: str


@dataclass(frozen=True, kw_only=True)
class LocalProgram(Runner):
    program: str  # its file's name
    arguments: Callable[[Job], list[str]]
    parallel: bool = False  # whether copies can safely run side by side
    python2: bool = False
    spaces_in_path: bool = True
    environment: Mapping[str, str] = field(default_factory=dict)
    seconds_per_protein: float = 120  # a run that takes longer has hung

    def find(self, given: str | None) -> Path | None:
        """The program at a given file or in a given folder, or else on PATH; with links resolved."""
        if given:
            start = Path(given).expanduser()
            choices = [start, *(start / folder / self.program for folder in ("", "bin", "src"))]
        else:
            choices = [Path(folder, self.program) for folder in os.get_exec_path() if folder]
        return next((path.resolve() for path in choices if os.path.isfile(path)), None)  # noqa: PTH113 (never raises)

    def command(self, program: Path) -> list[str]:
        """How to start the program, or an error that says why it would not start."""
        if " " in str(program) and not self.spaces_in_path:
            raise FuselocError(f"{program} fails when its path has a space; move it")
        if self.python2 and program.suffix == ".py":
            if not (python := shutil.which(os.environ.get("FUSELOC_PYTHON2") or "python2")):
                raise FuselocError(f"{program} needs Python 2; put python2 on PATH, or set FUSELOC_PYTHON2")
            return [str(Path(python).absolute()), str(program)]
        if not os.access(program, os.X_OK):
            raise FuselocError(f"{program} is not executable")
        return [str(program)]

    def ask(self, program: Path, kingdom: str, stop: Event, fasta: str) -> str:
        with tempfile.TemporaryDirectory(prefix="fuseloc-") as folder, self._turn():
            job = Job(Path(folder, "proteins.fasta"), Path(folder, "results.txt"), kingdom)
            printed, errors = Path(folder, "stdout"), Path(folder, "stderr")
            job.fasta.write_bytes(fasta.encode())
            with job.fasta.open("rb") as stdin, printed.open("wb") as stdout, errors.open("wb") as stderr:
                try:
                    process = subprocess.Popen(
                        [*self.command(program), *self.arguments(job)],
                        stdin=stdin,
                        stdout=stdout,
                        stderr=stderr,
                        cwd=program.parent,
                        env={**os.environ, **self.environment},
                        start_new_session=True,
                    )
                except OSError as error:
                    raise Down(f"{program} cannot be started: {error.strerror}") from error
                _wait(process, self.seconds_per_protein * (fasta.count(">") + 2), stop)
            results = (job.output if job.output.exists() else printed).read_text("utf-8", "replace")
            if process.returncode or not results.strip():
                last = errors.read_text("utf-8", "replace").strip().rpartition("\n")[2][:200]
                raise Rejected(f"{program.name} gave no results (exit status {process.returncode}) {last}".strip())
            return results

    def _turn(self) -> AbstractContextManager[object]:
        """A lock for programs whose copies share temporary files. It holds across fuseloc runs."""
        if self.parallel:
            return nullcontext()
        return FileLock(Path(tempfile.gettempdir(), f"fuseloc-{self.program}.lock"), mode=0o666)


def _wait(process: subprocess.Popen[bytes], seconds: float, stop: Event) -> None:
    """Waits for a program. If it hangs or the run is stopped, it ends, with all that it started."""
    deadline = time.monotonic() + seconds
    try:
        while process.poll() is None:
            if stop.wait(0.02):
                raise Down("it was stopped")
            if time.monotonic() > deadline:
                raise Down(f"it was still running after {seconds:,.0f} seconds")
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
            process.wait()
