import pytest

from benchmarks.build_ontology import format_obo
from fuseloc.data.locations import HIGHRES, load_scheme
from fuseloc.data.ontology import COMPONENT_ROOT, CYTOPLASM, Ontology, Term
from fuseloc.data.ontology.obo import load_ontology, read_obo
from fuseloc.errors import FuselocError, InputError
from fuseloc.fgga.graph import TermGraph
from tests.input_files import DATA, MITOCHONDRION, NUCLEOLUS, NUCLEUS


def test_alternative_and_replaced_ids_resolve():
    ontology = read_obo(DATA / "obsolete.obo")
    assert [ontology.resolve(f"GO:990000{n}") for n in (2, 3, 4, 5)] == ["GO:9900001", "GO:9900001", None, None]


def test_a_missing_parent_is_named():
    with pytest.raises(InputError, match=r"missing_parent.obo, line 8: GO:9900001 has the parent GO:9900099"):
        read_obo(DATA / "missing_parent.obo")


def test_a_cycle_or_another_kind_of_file_is_refused(tmp_path):
    (tmp_path / "cycle.obo").write_text((DATA / "missing_parent.obo").read_text().replace("9900099", "9900001"))
    with pytest.raises(InputError, match="GO:9900001 is its own ancestor"):
        read_obo(tmp_path / "cycle.obo")
    with pytest.raises(InputError, match="not a Gene Ontology"):
        read_obo(DATA / "gaf22.gaf")


def test_a_deep_ontology_is_walked(tmp_path):
    ids = [COMPONENT_ROOT, *(f"GO:99{n:05}" for n in range(3000))]
    links = [(), *((("is_a", parent),) for parent in ids[:-1])]
    deep = Ontology({node: Term(node, node, links=own) for node, own in zip(ids, links, strict=True)})
    (tmp_path / "deep.obo").write_text(format_obo(deep, ids))
    assert TermGraph.from_ontology(read_obo(tmp_path / "deep.obo"), ids[-1:]).nodes == ids


def test_round_trip(tmp_path):
    ontology = load_ontology()
    (tmp_path / "go.obo").write_text(format_obo(ontology, ontology.terms), encoding="utf-8")
    again = read_obo(tmp_path / "go.obo")
    assert (again.terms, again.version) == (ontology.terms, ontology.version)


def test_an_organelle_is_in_gos_cytoplasm_but_not_in_a_localizers():
    ontology = load_ontology()
    assert ontology.within(MITOCHONDRION, "GO:0005737")
    assert not ontology.within(MITOCHONDRION, CYTOPLASM)


def test_schemes(tmp_path):
    ontology = load_ontology()
    (tmp_path / "mine.csv").write_text(f"name,terms\nInside,{NUCLEUS} {NUCLEOLUS} {MITOCHONDRION}\nSol,cytosol\n")
    scheme = load_scheme(tmp_path / "mine.csv", ontology)
    assert scheme.places == {"Inside": f"{NUCLEUS}|{MITOCHONDRION}", "Sol": CYTOPLASM}
    assert scheme.containing(NUCLEOLUS, ontology) == ["Inside"]
    assert load_scheme("HighRes", ontology) is HIGHRES
    with pytest.raises(FuselocError, match="the ontology has no term"):
        load_scheme(None, read_obo(DATA / "obsolete.obo"))
    with pytest.raises(FuselocError, match="lowres, highres or a file"):
        load_scheme("midres", ontology)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("A,nucleus\nB,GO:9999999\n", "line 2: B covers"),
        ("Nuclear,nucleous\nA,ER\nB,Golgi\n", "line 1: Nuclear covers 'nucleous'"),
        ("p1,ER\np2,Golgi\np3,ER\n", "p1 and p3 cover the same place"),
        ("A,nucleus\n", "two or more"),
        ("A,ER\nnote,Golgi\n", "'note'"),
    ],
)
def test_bad_schemes(tmp_path, text, problem):
    (tmp_path / "mine.csv").write_text(text)
    with pytest.raises(InputError, match=problem):
        load_scheme(tmp_path / "mine.csv", load_ontology())
