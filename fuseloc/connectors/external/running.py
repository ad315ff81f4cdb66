"""`--run`: gives each distinct sequence to a tool once, in batches, and keeps the answers."""

import json
import logging
import tempfile
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event
from urllib.parse import urlsplit

from fuseloc.connectors.external.answers import Scores, by_class, by_place
from fuseloc.connectors.external.choices import Choice, choose
from fuseloc.connectors.external.local import LocalProgram
from fuseloc.connectors.external.runner import Ask, Down, Rejected
from fuseloc.connectors.external.web import Client, page_text
from fuseloc.data.evidence import Evidence
from fuseloc.data.organisms import Organism
from fuseloc.data.proteins import Proteins
from fuseloc.data.readers.tables import plain
from fuseloc.data.storage.cache import ResultCache
from fuseloc.data.storage.files import checksum
from fuseloc.errors import FuselocError, InputError
from fuseloc.runtime import SERIAL, Runtime

log = logging.getLogger(__name__)
_ANSWER_FORMAT = 1  # raise it when a reader's scores change, so that cached ones are not used


def _choices(names: Iterable[str], organism: Organism) -> list[Choice]:
    choices: dict[str, Choice] = {}
    for choice in map(choose, names):
        if choice.runner.needs_kingdom and not organism.kingdom:
            raise FuselocError(f"{choice.tool.title} has a model for each kingdom; say which with --organism")
        if choices.setdefault(choice.tool.name, choice) != choice:
            raise FuselocError(f"--run names {choice.tool.title} twice, in different places; keep one")
    return list(choices.values())


def check_tools(names: Iterable[str], organism: Organism) -> None:
    """Refuses `--run` values that could not work. It starts nothing and sends nothing."""
    _choices(names, organism)


def run_tools(
    names: Iterable[str], proteins: Proteins, organism: Organism, runtime: Runtime = SERIAL
) -> tuple[list[Evidence], dict[str, str]]:
    """The evidence of the tools that answered, and what is missing from each that failed, in part or whole."""
    found, failures = [], {}
    for choice in _choices(names, organism):
        run = _Run(choice, organism.kingdom or "" if choice.runner.needs_kingdom else "", proteins)
        run.complete(runtime)
        if len((evidence := run.evidence()).scores):
            found.append(evidence)
        if failure := run.failure():
            log.warning("%s: %s.", choice.tool.title, failure)
            failures[choice.tool.name] = failure
    return found, failures


class _Run:
    """One tool on one set of proteins. Sequences are keyed by their digests."""

    def __init__(self, choice: Choice, kingdom: str, proteins: Proteins) -> None:
        self.tool, self.runner, self.where = choice.tool, choice.runner, choice.where
        self.kingdom, self.proteins = kingdom, proteins
        self.places = {plain(name): place for name, place in self.tool.classes.items()}
        distinct = dict(sorted(zip(proteins.digests, proteins.sequences, strict=True)))
        self.unfit = {key: why for key, sequence in distinct.items() if (why := self.runner.objection(sequence))}
        self.sequences = {key: sequence for key, sequence in distinct.items() if key not in self.unfit}
        version = checksum(self.where) if isinstance(self.runner, LocalProgram) else ""
        self.settings = json.dumps([_ANSWER_FORMAT, self.where, version, kingdom])
        self.cache = ResultCache(self.tool.name, self.settings)
        self.answers = {key: json.loads(value) for key, value in self.cache.get(list(self.sequences)).items()}
        self.refused: dict[bytes, str] = {}
        self.stop, self.why_down = Event(), ""

    def complete(self, runtime: Runtime) -> None:
        keys = [key for key in self.sequences if key not in self.answers]
        if not keys:
            return
        batches = [
            keys[start : start + self.runner.batch_size] for start in range(0, len(keys), self.runner.batch_size)
        ]
        work = partial(self._batch, self._connect(len(keys)))
        done, total = len(self.answers), len(self.sequences)
        runtime.progress(self.tool.title, done, total)
        with ThreadPoolExecutor(runtime.jobs) as pool:
            spread = isinstance(self.runner, LocalProgram) and self.runner.parallel
            try:
                for batch, _ in zip(batches, pool.map(work, batches) if spread else map(work, batches), strict=True):
                    done += len(batch)
                    runtime.progress(self.tool.title, done, total)
            finally:
                self.stop.set()  # after Ctrl-C, this ends the programs that still run

    def _connect(self, count: int) -> Ask:
        if isinstance(self.runner, LocalProgram):
            return partial(self.runner.ask, Path(self.where), self.kingdom, self.stop)
        # A warning, so that --quiet cannot hide it.
        log.warning("Sending %d sequences to %s at %s.", count, self.tool.title, urlsplit(self.where).hostname)
        jobs = ResultCache(f"{self.tool.name}-jobs", self.settings)
        return partial(self.runner.ask, Client(self.where, self.runner.timeout), self.where, self.kingdom, jobs)

    def _batch(self, ask: Ask, batch: list[bytes]) -> None:
        """Sends a batch, and retries what goes unanswered in halves, to find the bad sequences or a dead tool."""
        patience = self.runner.batch_size.bit_length() + 4  # enough halvings to get past a few bad sequences
        waiting, fruitless = [batch], 0
        while waiting and not self.stop.is_set():
            keys = waiting.pop()
            try:
                self._send(ask, keys)
                why = "left out of its results"
            except Rejected as error:
                why = str(error)
            except (Down, OSError) as error:
                return self._give_up(str(error))
            left = [key for key in keys if key not in self.answers]
            self.refused |= dict.fromkeys(left, why)
            fruitless = fruitless + 1 if left == keys else 0
            if fruitless == patience:
                return None if any(key in self.answers for key in batch) else self._give_up(why)
            if left and len(keys) > 1:
                waiting += filter(None, [left[: len(left) // 2], left[len(left) // 2 :]])
        return None

    def _give_up(self, why: str) -> None:
        self.why_down = self.why_down or why
        self.stop.set()

    def _send(self, ask: Ask, keys: Sequence[bytes]) -> None:
        # Tools drop, cut or choke on real ids. The last letter shows that an id came back whole.
        stand_ins = {f"S{number}Q": key for number, key in enumerate(keys, 1)}
        start = time.monotonic()
        results = ask("".join(f">{name}\n{self.sequences[key]}\n" for name, key in stand_ins.items()))
        found = {stand_ins[name]: scores for name, scores in self._read(results).items() if name in stand_ins}
        if not found:
            raise Rejected(f"it gave no results, but said: {' '.join(page_text(results).split())[-200:]!r}")
        seconds = (time.monotonic() - start) / len(found)
        answers = {key: {"scores": scores, "seconds": seconds} for key, scores in found.items()}
        self.cache.put({key: json.dumps(answer).encode() for key, answer in answers.items()})
        self.answers |= answers

    def _read(self, results: str) -> dict[str, Scores]:
        assert self.tool.read, "a tool that can be run needs a reader"
        with tempfile.TemporaryDirectory(prefix="fuseloc-") as folder:
            path = Path(folder, "results.txt")
            path.write_text(results, encoding="utf-8")
            try:
                answers = [answer for answer in self.tool.read(path) if answer.readable]
            except InputError as error:
                raise Rejected(f"its reply {error.problem}") from error
        return {a.id: a.scores for a in answers if a.scores and all(plain(name) in self.places for name in a.scores)}

    def _why_missing(self, key: bytes) -> str:
        return self.unfit.get(key) or self.why_down or self.refused[key]

    def evidence(self) -> Evidence:
        keys = dict(zip(self.proteins.ids, self.proteins.digests, strict=True))
        found = {name: self.answers[key]["scores"] for name, key in keys.items() if key in self.answers}
        scores = by_place(by_class(found), lambda names: [self.places[plain(name)] for name in names], self.tool.scored)
        reasons = {name: self._why_missing(key) for name, key in keys.items() if key not in self.answers}
        seconds = sum(self.answers[key]["seconds"] for key in sorted(self.answers))
        return Evidence(self.tool.name, scores, self.tool.scored, reasons, seconds=seconds, partial=self.tool.partial)

    def failure(self) -> str | None:
        """What the tool should have answered and did not."""
        missing = [key for key in self.proteins.digests if key in self.sequences and key not in self.answers]
        if not missing:
            return None
        return f"no answer for {len(missing):,} of {len(self.proteins):,} proteins: {self._why_missing(min(missing))}"
