"""WoLF PSORT (Horton et al. 2007): votes of the nearest neighbours by sorting signals and composition."""

import re
from collections.abc import Iterator
from pathlib import Path

from fuseloc.connectors.external.answers import NUMBER, Answer, Scores, number, text_lines
from fuseloc.connectors.external.local import LocalProgram
from fuseloc.connectors.external.runner import STANDARD_LETTERS
from fuseloc.connectors.external.tool import Tool
from fuseloc.connectors.external.web import Client, Page, WebService, page_text
from fuseloc.data.location_names import common_classes
from fuseloc.data.readers.rows import read_rows
from fuseloc.data.readers.tables import plain

CLASSES = common_classes("cyto, cysk, e.r., extr, golg, mito, nucl, pero, plas, vacu, lyso, chlo")
_NEIGHBOURS = {"plant": 14, "fungi": 27, "animal": 32}
_ONE = f"(?:{'|'.join(map(re.escape, CLASSES))})"
_CLASS = f"{_ONE}(?:_{_ONE})?"
_VOTES = re.compile(rf"({_CLASS}):?\s+({NUMBER})")
_PRINTED = re.compile(rf"(\S+)\s+((?:{_CLASS}:?\s+{NUMBER}(?:[\s,;]+|$))+)(?<!,)", re.IGNORECASE)
# On the page, a result can follow warnings on its line, and a remark on a similar sequence can follow it.
_ON_PAGE = re.compile(
    rf"(?<!\S)(\S+)\s+details\s+({_CLASS}:\s+{NUMBER}(?:\s*,\s+{_CLASS}:\s+{NUMBER})*)(?!\S|\s*,)", re.IGNORECASE
)
_K = re.compile(r"# k used for kNN is: *([1-9]\d*)", re.IGNORECASE)
_GALAXY_HEADER = r"^\W*ID\W+Compartment\W+Score\W+Rank"
_SIGNATURES = (
    _K.pattern,
    rf"\bdetails(</a>)?\s+{_CLASS}: ",
    rf"^\S+ {_CLASS}:? \d[\d.]*, {_CLASS}",
    _GALAXY_HEADER,
)
_Votes = tuple[Answer, int | None]  # with the number of neighbours, if the file gives it


def _listed_votes(lines: Iterator[tuple[int, str]]) -> Iterator[_Votes]:
    """The program's output, and the web page as HTML or as pasted text."""
    neighbours, started = None, False
    for line, raw in lines:
        for text in page_text(raw).splitlines() if "<" in raw else [raw]:
            if stated := _K.search(text):
                neighbours, started = int(stated[1]), True
            if found := _PRINTED.fullmatch(text) or _ON_PAGE.search(text):
                votes = {name: float(score) for name, score in _VOTES.findall(found[2].lower())}
                started = True
                yield Answer(line, found[1], votes), neighbours
            elif started and "<" not in raw and not text.startswith("#") and ": treating " not in text:
                yield Answer(line), neighbours


def _galaxy_votes(path: Path) -> Iterator[_Votes]:
    """The long table of the Galaxy wrapper, whose ranks start again for each protein."""
    protein, started = None, False
    votes: dict[str, float] = {}
    for line, cells in read_rows(path):
        name, compartment, score, rank, *_ = [*cells, "", "", ""]
        if plain(compartment) == "compartment":
            started = True
        elif started and not name.startswith("#"):
            if name != protein or rank == "1":
                protein, votes = name, {}
                yield Answer(line, name, votes), None
            votes[compartment.lower()] = number(score if compartment else "")


def _shares(votes: Scores, neighbours: int, unlisted: Scores) -> Scores:
    """Each single class's share of the neighbours.

    A neighbour with two locations gives half a vote to each, so the single classes hold every vote once, and a
    pair's score is about their mean. All that a pair adds is the votes of a part that was too weak to be listed.
    """
    shares = {name: count for name, count in votes.items() if "_" not in name}
    spare = neighbours - sum(shares.values())
    for pair in [name for name in votes if "_" in name]:
        absent = [part for part in pair.split("_") if part not in shares]
        listed = sum(shares.get(part, 0) for part in pair.split("_"))
        recovered = max(0, min(spare, 2 * votes[pair] - listed if len(absent) == 1 else votes[pair]))
        shares |= {part: min(recovered / len(absent), *votes.values()) for part in absent}
        spare -= sum(shares[part] for part in absent)
    return {**unlisted, **{name: count / neighbours for name, count in shares.items()}}


def read(path: Path) -> Iterator[Answer]:
    lines = list(text_lines(path))
    galaxy = any(re.match(_GALAXY_HEADER, text, re.IGNORECASE) for _, text in lines[:200])
    found = list(_galaxy_votes(path) if galaxy else _listed_votes(iter(lines)))
    rows = [answer.scores for answer, stated in found if answer.scores and not stated]
    most = max((sum(count for name, count in row.items() if "_" not in name) for row in rows), default=0)
    guess = _NEIGHBOURS["animal"]
    if not any("lyso" in row for row in rows):
        guess = next((count for count in _NEIGHBOURS.values() if most <= count + 0.01), guess)
    unlisted = dict.fromkeys(CLASSES, 0.0)
    for answer, stated in found:
        yield answer._replace(scores=answer.scores and _shares(answer.scores, stated or guess, unlisted))


def _pending(page: Page) -> str | None:
    if _ON_PAGE.search(page_text(page.text)):
        return None
    waiting = page.address if "Processing" in page.text and "id=" in page.address else None
    return page.refresh() or waiting or (None if "/results/" in page.address else page.link(r"/results/.+\.html"))


def _results(client: Client, page: Page, kingdom: str) -> str:
    whole = page.text[: max(map(page.text.rfind, ">\n")) + 1]  # a reply that broke off may end within a score
    return f"# k used for kNN is: {_NEIGHBOURS[kingdom]}\n{page_text(whole)}"


_LETTERS = STANDARD_LETTERS + "XBUJ"
WOLFPSORT = Tool(
    title="WoLF PSORT",
    classes=CLASSES,
    signature="|".join(_SIGNATURES),
    read=read,
    local=LocalProgram(
        program="runWolfPsortSummary",
        arguments=lambda job: [job.kingdom],
        parallel=True,
        spaces_in_path=False,
        seconds_per_protein=5,
        batch_size=500,
        shortest=30,
        longest=10_000,
        letters=_LETTERS,
    ),
    web=WebService(
        address="https://wolfpsort.hgc.jp/?submitted=1",
        form=lambda fasta, kingdom: {"organism_type": kingdom, "input_type": "fasta", "fasta_input": fasta},
        pending=_pending,
        results=_results,
        batch_size=100,
        shortest=30,
        longest=10_000,
        letters=_LETTERS,
    ),
)
