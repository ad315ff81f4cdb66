"""Writes the shipped ontology: every component, the boundary terms, and the processes below those.

python -m benchmarks.build_ontology
"""

import gzip
from collections.abc import Iterable

from benchmarks.datasets import DATA
from fuseloc.data.ontology import DO_NOT_ANNOTATE, Ontology
from fuseloc.data.ontology.obo import SHIPPED_ONTOLOGY, read_obo


def format_obo(ontology: Ontology, nodes: Iterable[str]) -> str:
    """OBO text for the GO terms among `nodes`, with the links between them."""
    kept = {node for node in nodes if node.startswith("GO:")}
    lines = ["format-version: 1.2", f"data-version: {ontology.version}"]
    lines.append("remark: An excerpt of the Gene Ontology (GO Consortium, CC BY 4.0)")
    for term in (ontology.terms[node] for node in sorted(kept)):
        lines += ["", "[Term]", f"id: {term.id}", f"name: {term.name}", f"namespace: {term.namespace}"]
        lines += [f"alt_id: {alt}" for alt in term.alt_ids]
        lines += [
            f"is_a: {parent}" if relation == "is_a" else f"relationship: {relation} {parent}"
            for relation, parent in term.links
            if parent in kept
        ]
        lines += [f"subset: {DO_NOT_ANNOTATE}"] * (DO_NOT_ANNOTATE in term.subsets)
        lines += ["is_obsolete: true"] * term.obsolete
        lines += [f"replaced_by: {other}" for other in term.replaced_by]
        lines += [f"consider: {other}" for other in term.consider]
    return "\n".join(lines) + "\n"


def main() -> None:
    ontology = read_obo(DATA / "ontology" / "go.obo.gz")
    processes = [term.id for term in ontology.terms.values() if term.namespace == "biological_process"]
    boundary = {node for node in processes if ontology.occurs_in(node)}
    kept = {node for node in ontology.terms if ontology.is_component(node)}
    kept |= {node for node in processes if boundary & ontology.ancestors(node)}
    kept |= {node for node in processes if ontology.resolve(node) in kept}
    SHIPPED_ONTOLOGY.write_bytes(gzip.compress(format_obo(ontology, kept).encode(), mtime=0))
    print(f"{len(kept):,} terms, of which {len(boundary)} are boundary terms")


if __name__ == "__main__":
    main()
