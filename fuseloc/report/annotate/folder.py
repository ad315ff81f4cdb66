"""Writes the result folder of `annotate`, and its summary for the terminal."""

import datetime
import json
from collections.abc import Iterable
from typing import Any

from fuseloc.data.proteins import Protein, Proteins
from fuseloc.data.readers.tables import write_table
from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import output_folder
from fuseloc.ensemble.result import Annotation
from fuseloc.report.annotate.gaf import gaf_header, gaf_rows
from fuseloc.report.annotate.overview import FIGURES, ProteomeReport
from fuseloc.report.annotate.signal_files import GFF3_HEADER, gff3_rows, mature_fasta

_TABLES = ("locations", "go_terms", "boundary_terms", "reasons", "support", "signals", "proteins", "blind_calls")
_TEXTS = ("annotations.gaf", "signals.gff3", "mature.fasta")
FILES = (*(f"{name}.tsv" for name in _TABLES), *_TEXTS, "graph.json", "run.json", "report.html", *FIGURES)


def _texts(piece: Annotation, day: datetime.date, is_first: bool) -> tuple[str, str, str]:
    """A piece's part of each of `_TEXTS`."""
    precursors = Proteins([Protein(*row) for row in piece.precursors.itertuples(index=False)])
    gaf = gaf_header(piece, day) * is_first + gaf_rows(piece, day)
    return gaf, GFF3_HEADER * is_first + gff3_rows(piece.signals), mature_fasta(piece.signals, precursors)


def save_annotation(annotation: Annotation | Iterable[Annotation], folder: FilePath, back: str = "") -> dict[str, Any]:
    """Writes the files of `fuseloc annotate`.

    Args:
        annotation: The result of `annotate`, or the pieces of `annotate_in_pieces`, which are written as they come.
        folder: Where to write.
        back: For a report that is served, the address of the form. The report links to it.

    Returns:
        The content of run.json.
    """
    day, report = datetime.date.today(), ProteomeReport()
    with output_folder(folder, FILES, command="annotate") as staging:
        for number, piece in enumerate([annotation] if isinstance(annotation, Annotation) else annotation):
            for name in _TABLES:
                write_table(getattr(piece, name), staging / f"{name}.tsv", append=number > 0)
            for name, text in zip(_TEXTS, _texts(piece, day, number == 0), strict=True):
                with (staging / name).open("a", encoding="utf-8", newline="\n") as file:
                    file.write(text)
            report.add(piece)
        (staging / "graph.json").write_text(json.dumps(piece.graph), encoding="utf-8")
        (staging / "run.json").write_text(json.dumps(piece.run, indent=2) + "\n", encoding="utf-8")
        report.write(staging, back)
    return piece.run


def summary(run: dict[str, Any], folder: FilePath) -> str:
    width = max(map(len, run["locations"]))
    lines = [f"{run['proteins']:,} proteins, by likeliest location:"]
    lines += [f"  {name:<{width}} {count:>7,}" for name, count in run["counts"].items() if count]
    if run["unusable"]:
        lines.append(f"  {run['unusable']:,} have no prediction; the column `note` says why.")
    if run["sources"]:
        lines.append(
            "Sources: " + ", ".join(f"{source['name']} ({source['calls']:,} calls)" for source in run["sources"])
        )
    if checked := run["validation"]:
        lines.append(
            f"Blind, on {checked['proteins']:,} known proteins: the likeliest location is a known one for "
            f"{checked['accuracy']:.1%} (always guessing the commonest: {checked['baseline']:.1%}), "
            f"with a calibration error of {checked['calibration_error']:.3f}."
        )
    lines += [f"Missing: {tool}: {why}" for tool, why in run["failures"].items()]
    return "\n".join([*lines, f"Results are in {folder}; start with report.html."])
