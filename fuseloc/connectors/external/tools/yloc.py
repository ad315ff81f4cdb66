"""YLoc (Briesemeister et al. 2010): naive Bayes on sorting signals and sequence properties.

It is run at high resolution and without GO terms, which would bring in the annotations of the protein itself.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from fuseloc.connectors.external.answers import NUMBER, Answer, text_lines
from fuseloc.connectors.external.local import LocalProgram
from fuseloc.connectors.external.tool import Tool
from fuseloc.connectors.external.web import Client, Page, WebService, page_text
from fuseloc.data.location_names import common_classes

_CLASSES = common_classes(
    "cytoplasm, nucleus, mitochondrion, chloroplast, secreted pathway, extracellular space, plasma membrane, "
    "peroxisome, ER, Golgi apparatus, lysosome, vacuole"
)
_ORIGINS = {"animal": "Animals", "fungi": "Fungi", "plant": "Plants"}
_HEADING = re.compile(r"=== Prediction for sequence: *\d+\s+\((.*)\) ===")
_PERCENTAGE = re.compile(rf"([A-Za-z][A-Za-z ]*)\t\s*({NUMBER}) *%")
_END_OF_SCORES = "Trust value"


def read(path: Path) -> Iterator[Answer]:
    unfinished = None
    scores: dict[str, float] = {}
    for line, text in text_lines(path):
        if heading := _HEADING.match(text):
            if unfinished:
                yield unfinished
            unfinished, scores = Answer(line, heading[1].strip().lstrip(">")), {}
        elif unfinished and (found := _PERCENTAGE.fullmatch(text)):
            scores[found[1].strip()] = float(found[2]) / 100
        elif unfinished and text.startswith(_END_OF_SCORES):
            yield unfinished._replace(scores=scores or None)
            unfinished = None
    if unfinished:
        yield unfinished


def _form(fasta: str, kingdom: str) -> dict[str, str]:
    settings = {"model": "YLoc-HighRes", "origin": _ORIGINS[kingdom], "goterms": "No"}
    return {"page": "predict", "plain_sequence": fasta, **settings}


def _results(client: Client, summary: Page, kingdom: str) -> str:
    """What the program would print. The summary has the best class alone, so each protein's page is read."""
    if "Prediction Summary" not in summary.text:
        return "".join(re.findall(r"An error occured:.*", page_text(summary.text))) or summary.text
    names: dict[str, str] = {}
    for row, cell in re.findall(r"detailed=(\d+)['\"]?>([^<]*)", summary.text):
        names.setdefault(row, cell.strip())  # the first of a row's cells
    lines = []
    for row, name in names.items():
        details = client.request(summary.link(rf"detailed={row}$") or summary.address).text
        table, end, _ = details.partition("Probability of Location")[2].partition("</table>")
        if end:
            lines += [f"=== Prediction for sequence: {row}\t( {name} ) ===", page_text(table), _END_OF_SCORES]
    return "\n".join(lines)


YLOC = Tool(
    title="YLoc",
    classes=_CLASSES,
    signature="=== Prediction for sequence:",
    read=read,
    altered_ids=lambda name: [re.sub("[ -]", "", name)],
    local=LocalProgram(
        program="yloc.py",
        arguments=lambda job: [str(job.fasta), f"YLoc-HighRes* {_ORIGINS[job.kingdom]}"],
        python2=True,
        batch_size=50,
        shortest=20,
    ),
    web=WebService(
        address="https://abi-services.informatik.uni-tuebingen.de/yloc/webloc.cgi",
        form=_form,
        results=_results,
        poll_seconds=10,
        batch_size=20,
        shortest=20,
    ),
)
