"""The report of `annotate`: the proteome at a glance, a table to search, and a view of each protein."""

from pathlib import Path, PurePath

from fuseloc.connectors.registry import BUILT_IN, NETLOC_PREDICTED
from fuseloc.ensemble.result import Annotation
from fuseloc.report.annotate.charts import bar_chart, calibration_chart
from fuseloc.report.annotate.packing import pack
from fuseloc.report.annotate.subgraph import LEAST_DRAWN
from fuseloc.report.rendering import REPORT, render, write_text

FIGURES = ("compartments.svg", "sources.svg", "calibration.svg")
MOST_PROTEINS = 50_000  # above this, the report is a summary from run.json, and memory stays flat
CONFIDENT = 0.8
_SOURCES = {name: predictor.description for name, predictor in BUILT_IN.items()}
_SOURCES[NETLOC_PREDICTED] = "the predicted locations of interaction partners"


def write_proteome_report(annotation: Annotation, folder: Path) -> None:
    """Writes report.html and its figures. Above `MOST_PROTEINS`, only `annotation.run` is used."""
    run = annotation.run
    influences = {source["name"]: source["influence"] for source in run["sources"] if source["influence"]}
    bins = [point for point in run["validation"]["calibration"] if point["count"]] if run["validation"] else []
    charts = (
        bar_chart(run["counts"], "Proteins", decimals=0),
        bar_chart(influences, "Mean shift of a call (log odds)", decimals=2) if influences else "",
        calibration_chart(bins) if bins else "",
    )
    figures = {name: svg for name, svg in zip(FIGURES, charts, strict=True) if svg}
    for name, svg in figures.items():
        write_text(folder / name, svg)
    page = render(
        "proteome.html",
        title=f"Locations of {run['proteins']:,} protein{'s' * (run['proteins'] != 1)}",
        run=run,
        figures=figures,
        descriptions=_SOURCES,
        file_name=lambda path: PurePath(path).name,  # a report gets mailed; its maker's folders stay private
        confident=CONFIDENT,
        confident_bin=min(bins, key=lambda point: abs(point["predicted"] - CONFIDENT), default=None),
        least_drawn=LEAST_DRAWN,
        most_proteins=MOST_PROTEINS,
        data=pack(annotation) if run["proteins"] <= MOST_PROTEINS else None,
    )
    write_text(folder / REPORT, page)
