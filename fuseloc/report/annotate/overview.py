"""The report of `annotate`: the proteome at a glance, a table to search, and a view of each protein."""

from pathlib import Path, PurePath
from typing import Any

from fuseloc.data.ids.counts import Match
from fuseloc.ensemble.prediction import CONFIDENT
from fuseloc.ensemble.result import Annotation
from fuseloc.report.annotate import places, wording
from fuseloc.report.annotate.charts import bar_chart, calibration_chart
from fuseloc.report.annotate.packing import pack, packed_json
from fuseloc.report.annotate.subgraph import LEAST_DRAWN, Node, Subgraphs, drawing
from fuseloc.report.enrich import MOST_CHARTED, SIGNIFICANT
from fuseloc.report.rendering import REPORT, blanks_of, render, write_text
from fuseloc.report.style import SHADES

FIGURES = ("compartments.svg", "sources.svg", "calibration.svg")
MOST_PROTEINS = 50_000  # above this, the report is a summary from run.json


def _file_name(path: str) -> str:
    """Reports get mailed, so their makers' folders stay private."""
    return PurePath(path).name


def _figures(run: dict[str, Any], bins: list[dict[str, Any]]) -> dict[str, str]:
    influences = {source["name"]: source["influence"] for source in run["sources"] if source["influence"]}
    charts = (
        bar_chart(run["counts"], "Proteins", decimals=0),
        bar_chart(influences, "Mean shift of a call (log odds)", decimals=2) if influences else "",
        calibration_chart(bins) if bins else "",
    )
    return {name: svg for name, svg in zip(FIGURES, charts, strict=True) if svg}


class ProteomeReport:
    """Takes a run's pieces as they come, and keeps them compressed: under a kilobyte for each protein."""

    def __init__(self) -> None:
        self._pieces: list[dict[str, str]] = []
        self._nodes: dict[str, Node] = {}
        self._called: set[str] = set()

    def add(self, piece: Annotation) -> "ProteomeReport":
        """Adds the next piece, or a whole annotation. Returns this report."""
        self._run, self._terms, self._sources = piece.run, piece.graph, piece.reasons.columns[2:].tolist()
        if piece.run["proteins"] > MOST_PROTEINS:
            self._pieces.clear()
        else:
            subgraphs = Subgraphs.of(piece)
            self._pieces.append(pack(piece, subgraphs))
            self._nodes |= subgraphs.nodes
            self._called.update(piece.go_terms["go_id"][piece.go_terms["called"]].unique())
        return self

    def _shared_data(self, descriptions: dict[str, str]) -> dict[str, Any]:
        """What the script needs besides the proteins' tables."""
        run, covered = self._run, places.places_of(self._run["locations"])
        return {
            "locations": run["locations"],
            "thresholds": [run["thresholds"][name] for name in run["locations"]],
            "blind": bool(run["options"].get("blind")),
            "confident": CONFIDENT,
            "sources": [{"name": name, "description": descriptions[name]} for name in self._sources],
            "bases": wording.BASES,
            "membranes": wording.MEMBRANES,
            "parts": places.cell_parts(covered),
            "words": places.location_words(covered, self._terms),
            "terms": {go_id: [term["name"], term["parents"]] for go_id, term in self._terms.items()},
            "calledTerms": sorted(self._called),
            "shades": SHADES,
            "subgraph": drawing() | {"nodes": self._nodes},
            "enrichment": blanks_of("drawings/enrichment.svg") | {"significant": SIGNIFICANT, "most": MOST_CHARTED},
        }

    def write(self, folder: Path, back: str = "") -> None:
        """Writes report.html and its figures into `folder`. The page links to the address `back`, if there is one."""
        run = self._run
        bins = [point for point in run["validation"]["calibration"] if point["count"]] if run["validation"] else []
        figures = _figures(run, bins)
        for name, svg in figures.items():
            write_text(folder / name, svg)
        sources = [*self._sources, *(source["name"] for source in run["sources"])]
        descriptions = {name: wording.SOURCES.get(name, wording.OTHER_SOURCE) for name in sources}
        page = render(
            "proteome.html",
            title=f"Locations of {run['proteins']:,} protein{'s' * (run['proteins'] != 1)}",
            run=run,
            back=back,
            figures=figures,
            descriptions=descriptions,
            inputs=[_file_name(file["path"]) for file in run["inputs"]],
            matches=[str(Match(**match | {"path": _file_name(match["path"])})) for match in run["matches"]],
            confident=CONFIDENT,
            confident_bin=min(bins, key=lambda point: abs(point["predicted"] - CONFIDENT), default=None),
            least_drawn=LEAST_DRAWN,
            most_proteins=MOST_PROTEINS,
            data=self._pieces and {"shared": packed_json(self._shared_data(descriptions)), "pieces": self._pieces},
        )
        write_text(folder / REPORT, page)
