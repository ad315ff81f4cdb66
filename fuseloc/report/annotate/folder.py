"""Writes the result folder of `annotate`, and its summary for the terminal."""

import datetime
import json
from collections.abc import Iterable
from typing import Any

from fuseloc.data.readers.tables import write_table
from fuseloc.data.storage.files import FilePath
from fuseloc.data.storage.outputs import output_folder
from fuseloc.ensemble.result import Annotation
from fuseloc.report.annotate.gaf import gaf_header, gaf_rows
from fuseloc.report.annotate.overview import FIGURES, MOST_PROTEINS, write_proteome_report

_TABLES = ("locations", "go_terms", "boundary_terms", "reasons", "support", "signals")
FILES = (*(f"{name}.tsv" for name in _TABLES), "annotations.gaf", "graph.json", "run.json", "report.html", *FIGURES)


def save_annotation(annotation: Annotation | Iterable[Annotation], folder: FilePath) -> dict[str, Any]:
    """Writes an annotation, or its pieces as they come, and gives the content of run.json."""
    day, kept = datetime.date.today(), list[Annotation]()
    with output_folder(folder, FILES, command="annotate") as staging:
        with (staging / "annotations.gaf").open("w", encoding="utf-8", newline="\n") as gaf:
            for number, piece in enumerate([annotation] if isinstance(annotation, Annotation) else annotation):
                for name in _TABLES:
                    write_table(getattr(piece, name), staging / f"{name}.tsv", append=number > 0)
                gaf.write(gaf_header(piece, day) * (number == 0) + gaf_rows(piece, day))
                kept = [*kept, piece] if piece.run["proteins"] <= MOST_PROTEINS else [piece]
        (staging / "graph.json").write_text(json.dumps(piece.graph), encoding="utf-8")
        (staging / "run.json").write_text(json.dumps(piece.run, indent=2) + "\n", encoding="utf-8")
        write_proteome_report(Annotation.joined(kept), staging)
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
            f"Cross-validated on {checked['proteins']:,} known proteins: the likeliest location is a known one for "
            f"{checked['accuracy']:.1%}, with a calibration error of {checked['calibration_error']:.3f}."
        )
    lines += [f"Missing: {tool}: {why}" for tool, why in run["failures"].items()]
    return "\n".join([*lines, f"Results are in {folder}; start with report.html."])
