import json
from contextlib import suppress
from dataclasses import asdict

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuseloc.data.evidence import Evidence
from fuseloc.data.ontology.obo import read_obo
from fuseloc.data.proteins import accession
from fuseloc.data.readers.fasta import read_fasta
from fuseloc.data.readers.tables import read_table
from fuseloc.ensemble.inputs import load_inputs
from fuseloc.ensemble.sources import Sources
from fuseloc.errors import FuselocError, InputError
from tests.input_files import (
    DATA,
    NUCLEUS,
    TAB3_HEADER,
    UNIPROT,
    biogrid_row,
    gaf,
    gaf_row,
    load,
    locations,
    mitab_row,
    pairs,
    tsv,
)
from tests.support import SHARED, needs_shared

GAF = gaf(*(gaf_row(n, NUCLEUS) for n in (1, 2, 3)))
WOLF = "# k used for kNN is: 27\nYA2 mito 20, nucl 7\nYA1 nucl 27\nYA9 nucl 27\n"


def test_one_files_aliases_serve_all_the_others(tmp_path):
    inputs = load(tmp_path, UNIPROT, known=GAF, network="YA1 OLD2\nYA1 YA9\n", predictions=WOLF, exclude="YA3\n")
    assert pairs(inputs) == {(1, 2): 1}
    assert inputs.excluded.tolist() == [False, False, True, False, False]
    assert list(locations(inputs)) == [1, 2, 3]
    (wolf,) = inputs.external
    assert wolf.scores.index.tolist() == UNIPROT.ids[:2]
    assert wolf.scores[NUCLEUS].iloc[0] == 1
    counts = {match.kind: (match.matched, match.found, match.unmatched) for match in inputs.matches}
    assert counts == {
        "known": (3, 3, []),
        "network": (2, 3, ["YA9"]),
        "exclude": (1, 1, []),
        "predictions": (2, 3, ["YA9"]),
    }
    assert json.loads(json.dumps(asdict(inputs.matches[0])))["path"] == str(tmp_path / "known")


@pytest.mark.parametrize(
    "table",
    ["uniprot,entrez\nP1,11.0\nP2,22\nP2,33\n", "11\tP1\n22;33\tP2\n", ",GeneID,gene\n33,11,GEN1\n11,33,GEN2\n"],
)
def test_alias_tables(tmp_path, table):
    assert pairs(load(tmp_path, UNIPROT, network="11 33\n", ids=table)) == {(1, 2): 1}


@pytest.mark.parametrize("text", ["YA1\ngen3\n", "YA1, YA3\n", "n,id\n7,YA1\n8,YA3\n", ">YA1 a, b\nMKV\n>YA3\nMKV\n"])
def test_exclude(tmp_path, text):
    assert load(tmp_path, exclude=text).excluded.tolist() == [True, False, True, False, False]


def test_pandas_objects_serve_as_files():
    sequences = pd.Series({"NA": "MKV", "001": "mkl*", "c": None})
    network = pd.DataFrame([("NA", "001"), ("c", "c")])
    given_calls = Evidence("mine", pd.DataFrame({NUCLEUS: [0.5]}, index=["na"]), reasons={"C": "too short"})
    sources = Sources(
        known=pd.Series({"001": "nucleus"}), network=network, exclude=pd.Series(["c"]), predictions=given_calls
    )
    inputs = load_inputs(sequences, sources)
    assert inputs.proteins.sequences == ["MKV", "MKL", ""]
    assert (locations(inputs), pairs(inputs), inputs.excluded[2]) == ({2: ["Nucleus"]}, {(1, 2): 1}, True)
    assert (inputs.external[0].reason("NA"), inputs.external[0].reason("c")) == (None, "too short")
    assert sources.files == []
    with pytest.raises(InputError, match=r"^known table 1: has no column"):
        load_inputs(sequences, Sources(known=network))


def test_predictors_are_checked_and_filter_the_results(tmp_path):
    assert load(tmp_path, predictions=WOLF, predictors="WoLF PSORT,Netloc").predictors == {"wolfpsort", "netloc"}
    assert load(tmp_path, predictions=WOLF, predictors="sequence").external == []
    with pytest.raises(FuselocError, match=r"names cello; this run has .*wolfpsort"):
        load(tmp_path, predictions=WOLF, predictors="cello")


def test_results_for_other_proteins_are_refused(tmp_path):
    with pytest.raises(InputError, match="none of its ids"):
        load(tmp_path, UNIPROT, predictions=WOLF)


_SAMPLES = [
    ("known", GAF),
    ("known", "id,location,evidence\nYA1,nucleus,IDA\nYA2,GO:0005739,IDA\n"),
    ("known", "YA1 nucleus\nYA2 plasma membrane\n"),
    ("network", tsv(TAB3_HEADER, biogrid_row(1, 2), biogrid_row(2, 3))),
    ("network", tsv(mitab_row(1, 2), mitab_row(2, 3))),
    ("network", "protein1 protein2 combined_score\n4932.YA1 4932.YA2 900\n"),
    ("ids", "#string_protein_id\talias\tsource\n4932.YA1\tP1\tUniProt_AC\n"),
    ("ids", "orf,symbol\nYA1,A\nYA2,B\n"),
    ("exclude", "id\nYA1\n"),
    ("locations", "In\tnucleus\nOut\tGO:0005576\n"),
    (read_fasta, (DATA / "stops.fasta").read_text()),
    (read_obo, (DATA / "obsolete.obo").read_text()),
    (read_table, "title\nid,a,b\np1,1,2\np2,3,4\n"),
    (read_table, "@relation r\n@attribute id string\n@attribute a {x,y}\n@data\np1,x\n"),
]
_JUNK = st.sampled_from([b"", b"\t", b"\n", b",", b" ", b'"', b"|", b"#", b">", b":", b"-", b"\xff", b"\0", b"nan"])
_EDITS = st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 5, 30, 999]), _JUNK), min_size=1, max_size=3)


@pytest.mark.parametrize(("reader", "text"), _SAMPLES, ids=range(len(_SAMPLES)))
@settings(max_examples=25)
@given(edits=_EDITS)
def test_mangled_input_gives_a_value_or_our_own_error(tmp_path_factory, reader, text, edits):
    data = text.encode()
    for where, length, junk in edits:
        start = int(where * len(data))
        data = data[:start] + junk + data[start + length :]
    path = tmp_path_factory.getbasetemp() / "mangled"
    path.write_bytes(data)
    with suppress(FuselocError):
        assert (reader(path) if callable(reader) else load(path.parent, **{reader: path})) is not None


@needs_shared
def test_uniprot_headers_with_sgd_files():
    yeast = SHARED / "data" / "yeast"
    sources = Sources(known=yeast / "sgd.2025.gaf.gz", predictions=yeast / "wolfpsort.txt")
    inputs = load_inputs(yeast / "uniprot_proteome.fasta.gz", sources)
    assert inputs.known.labelled.sum() > 4400
    assert len(inputs.external[0].scores) > 5000
    ssa1 = next(name for name in inputs.proteins.ids if accession(name) == "P10591")
    assert inputs.external[0].by_location(inputs.scheme, inputs.ontology).loc[ssa1].idxmax() == "Cytoplasm"


@needs_shared
@pytest.mark.parametrize("scheme", ["lowres", "highres"])
def test_huh_gives_the_benchmarks_labels(scheme):
    yeast = SHARED / "data" / "yeast"
    truth = read_table(yeast / f"{scheme}.tsv")
    inputs = load_inputs(dict.fromkeys(truth["id"], "MKV"), Sources(known=yeast / "allOrfData.txt", locations=scheme))
    assert inputs.known.locations(inputs.scheme, inputs.ontology) == [[name] for name in truth["location"]]
