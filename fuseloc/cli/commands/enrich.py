import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fuseloc.cli import options


def enrich(
    genes: Annotated[Path, Argument(metavar="LIST", help="A file of gene names or ids, or - for standard input.")],
    results: Annotated[Path, Argument(metavar="RESULTS", help="The folder that `fuseloc annotate` wrote.")],
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FOLDER", help="Also write tables, figures and a page there.")
    ] = None,
    background: Annotated[
        Path | None, Option(metavar="FILE", help="The genes that could have been on the list. [default: all]")
    ] = None,
    blind: Annotated[
        bool, Option("--blind", help="Count the blind calls, if the list and the annotations share experiments.")
    ] = False,
    use_column: Annotated[
        list[str] | None, Option(metavar="TITLE", help="The column of LIST to read, or sheet=NAME. Repeatable.")
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Show where a list of genes lives, and what is enriched in it."""
    import fuseloc
    from fuseloc.data.storage.outputs import check_output
    from fuseloc.report.enrich.saving import FILES

    inputs = [genes, results / "locations.tsv", *filter(None, [background])]
    if output:
        check_output(output, FILES, inputs, command="enrich")
    enrichment = fuseloc.enrich(genes, results, background=background, blind=blind, use_column=use_column or ())
    for remark in enrichment.run["remarks"]:
        print(remark, file=sys.stderr)
    if output:
        fuseloc.save_enrichment(enrichment, output, inputs)
    if not quiet:
        print(f"{enrichment}\nReport: {output / 'report.html'}" if output else enrichment)
