"""Writes the shipped ontology: every component, the boundary terms, and the processes below those.

python -m benchmarks.build_ontology
"""

import gzip

from benchmarks.datasets import DATA
from fuseloc.data.ontology.obo import SHIPPED_ONTOLOGY, format_obo, read_obo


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
