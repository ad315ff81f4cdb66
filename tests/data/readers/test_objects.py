import io
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Seq import Seq

from fuseloc.data.evidence import Evidence
from fuseloc.data.readers.fasta import as_proteins
from fuseloc.errors import FuselocError
from tests.input_files import NUCLEUS, load, locations, pairs

FASTA = ">a a kinase\nMKVLE\n>b\nMSKLE\n"
PAIRS = [("a a kinase", "MKVLE"), ("b", "MSKLE")]
WAYS = {
    "text": lambda: FASTA,
    "open text": lambda: io.StringIO(FASTA),
    "open bytes": lambda: io.BytesIO(FASTA.encode()),
    "pairs": lambda: iter(PAIRS),
    "frame": lambda: pd.DataFrame(PAIRS, columns=["Entry", "Sequence"]).assign(length=5),
    "indexed frame": lambda: pd.Series(dict(PAIRS)).to_frame("seq"),
    "records": lambda: SeqIO.parse(io.StringIO(FASTA), "fasta"),
    "records by id": lambda: SeqIO.to_dict(SeqIO.parse(io.StringIO(FASTA), "fasta")),
    "proteins": lambda: list(as_proteins(FASTA)),
}


@pytest.mark.parametrize("way", WAYS)
def test_proteins_as_a_notebook_has_them(way):
    assert [protein[:3] for protein in as_proteins(WAYS[way]())] == [("a", "MKVLE", "a kinase"), ("b", "MSKLE", "")]


@pytest.mark.parametrize("given", ["MKVLE" * 99, "mkvle\n" * 99, ["MKVLE" * 99], Seq("MKVLE" * 99)], ids=range(4))
def test_one_sequence(given):
    assert [protein[:2] for protein in as_proteins(given)] == [("seq1", "MKVLE" * 99)]


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        (None, "must be a FASTA file or sequences"),
        ([], "no proteins"),
        ({"a": 7}, "the sequence of a must be text"),
        (["a.fasta", "b.fasta"], "one FASTA file"),
        ([Path("a")], "one FASTA file"),
        (pd.DataFrame({"id": ["a"], "length": [3]}), "needs one column `sequence`"),
        ("proteome", "cannot be read"),
        ("P04637", "cannot be read"),
    ],
)
def test_what_is_not_proteins(given, problem):
    with pytest.raises(FuselocError, match=problem):
        as_proteins(given)


@pytest.mark.parametrize(
    "known",
    [
        {"YA1": ["nucleus", "cytosol"]},
        [("YA1", "nucleus;cytosol")],
        pd.DataFrame({"location": [["nucleus", "cytosol"]]}, index=["YA1"]),
        pd.DataFrame({"gene": ["ABC1"], "location": ["nucleus;cytosol"]}, index=["YA1"]),
        pd.Series({"YA1": "nucleus;cytosol", "YA2": None, "YA3": None}),
        io.StringIO("YA1\tnucleus\nYA1\tcytosol\n"),
    ],
    ids=range(6),
)
def test_tables_as_a_notebook_has_them(known):
    assert locations(load(None, known=known)) == {1: ["Cytoplasm", "Nucleus"]}


def test_graphs_pairs_and_ids():
    graph = nx.Graph([("YA1", "YA2", {"weight": 0.5}), ("YA2", "YA3")])
    assert pairs(load(None, network=graph)) == {(1, 2): 0.5, (2, 3): 1}
    inputs = load(None, network=(("YA1", "YA2"), ("YA2", "YA3")), exclude={"YA2", "YA5"})
    assert (pairs(inputs), inputs.excluded.nonzero()[0].tolist()) == ({(1, 2): 1, (2, 3): 1}, [1, 4])
    with pytest.raises(FuselocError, match="known table 1 must be a path"):
        load(None, known=7)


def test_evidence_may_name_its_locations():
    inputs = load(None, predictions=Evidence("mine", pd.DataFrame({"Nucleus": [1]}, index=["YA1"])))
    assert inputs.external[0].scores.to_dict() == {NUCLEUS: {"YA1": 1}}


@pytest.mark.parametrize(
    ("name", "scores", "problem"),
    [
        ("mine", pd.DataFrame({NUCLEUS: [95]}), "from 0 to 1, not 95"),
        ("mine", pd.DataFrame({NUCLEUS: ["high"]}), "a data frame of numbers"),
        ("mine", {NUCLEUS: 1}, "a data frame of numbers"),
        ("mine", pd.DataFrame({"blob": [1]}), "no location or GO id: blob"),
        ("mine", pd.DataFrame({NUCLEUS: [1, 0]}, index=["YA1", "YA1"]), "the id YA1 twice"),
        ("a:b", pd.DataFrame({NUCLEUS: [1]}), "cannot name a predictor"),
        ("sequence", pd.DataFrame({NUCLEUS: [1]}), "its own use for the name"),
    ],
)
def test_evidence_is_checked(name, scores, problem):
    with pytest.raises(FuselocError, match=problem):
        load(None, predictions=Evidence(name, scores))


def test_a_series_names_its_predictor():
    calls = pd.Series({"YA1": "nucleus", "YA2": "ER"}, name="My Tool")
    for given in (calls, calls.to_frame(), io.StringIO(calls.to_csv())):
        (evidence,) = load(None, predictions=given, predictors="My Tool").external
        assert (evidence.predictor, list(evidence.scores.index)) == ("my-tool", ["YA1", "YA2"])
