from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def explain(
    protein_id: Annotated[str, Argument(metavar="ID", help="The protein's id, UniProt accession or entry name.")],
    folder: Annotated[Path, Argument(metavar="RESULTS", help="The folder that `fuseloc annotate` wrote.")],
    svg: Annotated[Path | None, Option("--svg", metavar="FILE", help="Also save the protein's GO subgraph.")] = None,
) -> None:
    """Show why a protein got its calls."""
    import fuseloc

    explanation = fuseloc.explain(protein_id, folder)
    if svg:
        explanation.save_subgraph(svg)
    print(explanation)
