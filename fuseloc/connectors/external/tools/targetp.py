"""TargetP 1 and 2 (Almagro Armenteros et al. 2019). It covers only the locations that a presequence leads to."""

from collections.abc import Iterator
from pathlib import Path

from fuseloc.connectors.external.answers import Answer, column_answers, number, text_lines, with_underscores
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.location_names import MITOCHONDRION, PLASTID, SECRETORY

_PEPTIDES = {"SP": SECRETORY, "mTP": MITOCHONDRION, "cTP": PLASTID, "luTP": PLASTID}
_CUT = 20  # the characters of a name that version 1 keeps


def _read_version_1(lines: list[tuple[int, str]]) -> Iterator[Answer]:
    """Its networks' outputs do not add up to 1, so each is taken as a share of their sum."""
    header: list[str] = []
    for line, text in lines:
        words = text.split()
        if words[:2] == ["Name", "Len"]:
            header = words
        elif words[0] == "cutoff":
            header = []
        elif header and not text.startswith("---"):
            cells = dict(zip(header, text.rsplit(maxsplit=len(header) - 1), strict=False))
            outputs = {name: number(cells.get(name, "")) for name in header if name in (*_PEPTIDES, "other")}
            total = sum(outputs.values())
            yield Answer(line, cells["Name"], {name: o / total for name, o in outputs.items()} if total else None)


def read(path: Path) -> Iterator[Answer]:
    lines = list(text_lines(path))
    is_version_1 = any(text.split()[:2] == ["Name", "Len"] for _, text in lines[:200])
    return _read_version_1(lines) if is_version_1 else column_answers(path, "id", _PEPTIDES)


TARGETP = Tool(
    title="TargetP",
    classes={**_PEPTIDES, "other": "", "noTP": ""},
    signature=r"^(?=\W*(Name\s+Len|ID\W+Prediction)\b)(?=.*\bSP\b).*\bmTP\b",
    read=read,
    altered_ids=lambda name: [text[:width] for text in (name, *with_underscores(name)) for width in (None, _CUT)],
    partial=True,
)
