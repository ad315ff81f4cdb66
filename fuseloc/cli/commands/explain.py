from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def explain(
    protein: Annotated[str, Argument(metavar="NAME", help="The protein's id, gene, accession or any other name.")],
    folder: Annotated[Path, Argument(metavar="RESULTS", help="The folder that `fuseloc annotate` wrote.")],
    svg: Annotated[Path | None, Option("--svg", metavar="FILE", help="Also save the protein's GO subgraph.")] = None,
) -> None:
    """Show why a protein got its calls."""
    import fuseloc

    explanation = fuseloc.explain(protein, folder)
    if svg:
        explanation.save_subgraph(svg)
    print(explanation)
