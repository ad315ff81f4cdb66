"""The GAF that annotate writes, against the GO Consortium's description of GAF 2.2."""

import datetime
import io
import re
from types import SimpleNamespace

import pandas as pd
import pytest
from Bio.UniProt.GOA import gafiterator
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.data.ontology.obo import load_ontology, read_obo
from fuseloc.report.annotate.gaf import gaf_header, gaf_rows
from tests.support import SHARED, needs_shared

ONTOLOGY, DAY, NUCLEUS = load_ontology(), datetime.date(2025, 3, 4), "GO:0005634"
COMPONENTS = sorted(term for term in ONTOLOGY.components_by_name.values() if term.startswith("GO:"))
ONE, CURIE = r"[^|\s]+", r"[^|\s:]+:[^|\s]+"
COLUMNS = (
    *(ONE, ONE, ONE, "located_in|part_of", r"GO:\d{7}", CURIE, "IEA"),
    CURIE,  # With/From, which IEA requires
    *("C", r"[^|\t]*", r"[^\t]*", "protein", r"taxon:\d+", r"\d{8}", ONE, "", f"({CURIE})?"),
)


def written(calls, graph=None):
    """The file's rows, once each has passed the specification."""
    annotation = SimpleNamespace(
        most_specific=pd.DataFrame(calls, columns=["id", "description", "go_id"]),
        graph=graph or {},
        run={"taxon": 2759, "versions": {"ontology": "releases/2024-09-08"}},
    )
    header, body = gaf_header(annotation, DAY), gaf_rows(annotation, DAY)
    assert header.splitlines() == [
        "!gaf-version: 2.2",
        "!generated-by: fuseloc",
        "!date-generated: 2025-03-04",
        "!go-version: http://purl.obolibrary.org/obo/go/releases/2024-09-08/go.owl",
    ]
    rows = [line.split("\t") for line in body.split("\n")[:-1]]
    for row in rows:
        assert all(re.fullmatch(pattern, cell) for pattern, cell in zip(COLUMNS, row, strict=True)), row
    assert [record["GO_ID"] for record in gafiterator(io.StringIO(header + body))] == [row[4] for row in rows]
    return rows


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("sp|P04637|P53_HUMAN p53 OX=9606 GN=TP53", ["UniProtKB", "P04637", "TP53", "", "taxon:9606", ""]),
        ("sp|P04637-2|P53_HUMAN GN=TP53", ["UniProtKB", "P04637", "TP53", "", "taxon:2759", "UniProtKB:P04637-2"]),
        ("A0A024R161-3 ", ["UniProtKB", "A0A024R161", "A0A024R161", "", "taxon:2759", "UniProtKB:A0A024R161-3"]),
        ("YAL001C TFC3 SGDID:S000000001, Chr I", ["SGD", "S000000001", "TFC3", "YAL001C", "taxon:2759", ""]),
        ("gi|120407068|ref|NP_000537.3| p53", ["RefSeq", "NP_000537.3", "NP_000537.3", "", "taxon:2759", ""]),
        ("contig|7-2 GN=a|b", ["fuseloc", "contig%7C7-2", "a%7Cb", "", "taxon:2759", ""]),
    ],
)
def test_ids(header, expected):
    [row] = written([(*header.split(" ", 1), NUCLEUS)])
    assert [row[column - 1] for column in (1, 2, 3, 11, 13, 17)] == expected


@given(st.text("ab|:-=2P", min_size=1), st.text("ab|GN= \t"))
def test_any_header_gives_a_valid_row(name, description):
    assert len(written([(name, description, NUCLEUS)])) == 1


@pytest.mark.parametrize(
    ("called", "expected"),
    [
        (["GO:0005615"], [("located_in", "GO:0005576")]),  # retired since the shipped release
        (["GO:0062023", "GO:0031012"], [("located_in", "GO:0031012")]),
        (["GO:0140513"], [("located_in", NUCLEUS)]),  # nuclear protein-containing complex
        (["GO:0140513", "GO:0005730"], [("located_in", "GO:0005730")]),  # and the nucleolus, which says more
        (["GO:0098590", "GO:0000786"], [("located_in", "GO:0005886"), ("part_of", "GO:0000786")]),
        (["GO:0043229", "GO:0005622", "GO:0110165"], []),  # intracellular organelle, and vaguer still
    ],
)
def test_a_term_that_may_not_be_written_gives_way(called, expected):
    assert [tuple(row[3:5]) for row in written([("p", "", term) for term in called])] == expected


def test_the_runs_own_ontology_can_rule_a_term_out_or_add_one():
    graph = {"GO:9900001": {"parents": ["GO:0005743"], "annotatable": False}, "GO:9900002": {"parents": ["GO:0005743"]}}
    rows = written([("p", "", "GO:9900001"), ("q", "", "GO:9900002")], graph)
    assert [row[4] for row in rows] == ["GO:0005743", "GO:9900002"]


@needs_shared
def test_no_component_is_written_as_one_that_go_forbids():
    release = read_obo(SHARED / "data" / "ontology" / "go.obo.gz")
    terms = {row[4] for row in written([(term, "", term) for term in COMPONENTS])}
    assert len(terms) > 3900 and terms.isdisjoint({"GO:0005615", "GO:0062023"})
    assert all(term in release and "gocheck_do_not_annotate" not in release.terms[term].subsets for term in terms)
