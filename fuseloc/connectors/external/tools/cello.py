"""CELLO 2.5 (Yu et al. 2006): five composition SVMs, whose probabilities are added up."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fuseloc.connectors.external.answers import NUMBER, Answer, distribution, number, text_lines
from fuseloc.connectors.external.runner import Down, Rejected
from fuseloc.connectors.external.tool import Tool
from fuseloc.connectors.external.web import Client, Page, WebService, page_text
from fuseloc.data.location_names import CYTOSKELETON, common_classes
from fuseloc.data.ontology import CYTOPLASM
from fuseloc.data.readers.rows import read_rows
from fuseloc.data.readers.tables import plain
from fuseloc.errors import InputError

_ON_PAGE = common_classes(
    "Extracellular, PlasmaMembrane, Cytoplasmic, Cytoskeletal, ER, Golgi, Lysosomal, Mitochondrial, Chloroplast, "
    "Peroxisomal, Vacuole, Nuclear"
)
_IN_TABLE = common_classes("extra, plas, er, golgi, lyso, mito, chlo, pero, vacu, nuc")
_IN_TABLE |= {"cytop": CYTOPLASM, "cytos": CYTOSKELETON}
_SVMS = 5
_HEADER = r"SeqNO\W.*Combined"
_SCORE = re.compile(rf"(?<!\S)([A-Za-z]+)\s+({NUMBER})(?=[\s*]|$)")


def _answer(path: Path, line: int, name: str, sums: dict[str, float]) -> Answer:
    if any(plain(label).startswith(("outer", "peri", "inner", "cellwall")) for label in sums):
        raise InputError(path, "holds CELLO's results for bacteria; fuseloc takes those for eukaryotes only", line)
    whole = len(sums) == len(_ON_PAGE)
    return Answer(line, name, distribution({label: total / _SVMS for label, total in sums.items()}) if whole else None)


def _read_table(path: Path) -> Iterator[Answer]:
    labels: list[str] = []
    for line, padded in read_rows(path):
        cells = [cell for cell in padded if cell]  # short class names are followed by extra tabs
        if plain(cells[0]) == "seqno":
            labels = [cell.lower() for cell in cells[_SVMS + 2 :] if not cell.startswith("#")]
        elif labels:
            sums, names = cells[_SVMS + 2 :][: len(labels)], cells[_SVMS + 3 + len(labels) :]
            yield _answer(path, line, " ".join(names), dict(zip(labels, map(number, sums), strict=False)))


def _read_page(path: Path, lines: list[tuple[int, str]]) -> Iterator[Answer]:
    """Both layouts give a protein's name, five votes, a heading, and then its scores."""
    starts = [line for line, text in lines for _ in range(text.count("SeqID:"))]
    blocks = page_text("\n".join(text for _, text in lines)).split("SeqID:")[1:]
    for line, block in zip(starts, blocks, strict=False):
        name = re.split(r"[\t\n]", block.strip())[0].strip()
        scores = re.split(r"Combined SVM classifier:|CELLO Prediction:", block)[-1].partition("*****")[0]
        yield _answer(path, line, name, {label: float(total) for label, total in _SCORE.findall(scores)})


def read(path: Path) -> Iterator[Answer]:
    lines = list(text_lines(path))
    is_table = any(re.search(_HEADER, text[:200], re.IGNORECASE) for _, text in lines[:200])
    return _read_table(path) if is_table else _read_page(path, lines)


def _results(client: Client, page: Page, kingdom: str) -> str:
    """The table that the reply links to or, if that has gone, the reply itself."""
    with suppress(Rejected, Down):
        if (link := page.link(r"result_save\.txt$")) and re.search(_HEADER, table := client.request(link).text):
            return table
    return page.text


CELLO = Tool(
    title="CELLO",
    classes=_ON_PAGE | _IN_TABLE,
    signature=rf"{_HEADER}|CELLO RESULTS|CELLO prediction:",
    read=read,
    web=WebService(
        address="http://cello.life.nctu.edu.tw/cgi/main.cgi",
        form=lambda fasta, kingdom: {"species": "eu", "seqtype": "prot", "fasta": fasta, "Submit": "Submit"},
        results=_results,
        timeout=1800,  # it answers only when the whole batch is done
        batch_size=60,
        needs_kingdom=False,
    ),
)
