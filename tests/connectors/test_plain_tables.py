from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.connectors.external import read_predictions
from fuseloc.data.location_names import ER, MITOCHONDRION, NUCLEUS, SECRETORY
from fuseloc.data.locations import COMPARTMENTS, LOWRES
from fuseloc.data.ontology import CYTOPLASM
from fuseloc.data.ontology.obo import load_ontology
from fuseloc.data.readers.call_table import write_call_table
from fuseloc.data.storage.files import Content
from fuseloc.errors import FuselocError, InputError
from tests.support import SHARED, needs_shared

GO = load_ontology()
MIXED = "ID,GOLDEN,CELLO2.5,WoLF PSORT,Majority vote\na,NUC,NUC,cyto_nucl,NUC\nb,MIT,None,E.R.,ERE\n"
CALLS = [
    "id\tlocation\nNA\tnucleus\n001\tMitochondria\n",
    "NA\tnucleus\n001\tmito\n",
    "My calls\n\nProtein;Description;Predicted location\nNA;a kinase;NUCLEUS\n001;;mitochondrial\n",
    "accession,GO id\nNA,GO:0005634\nNA,GO:0008150\n001,mitochondrion [GO:0005739]\n",
    "@relation x\n@attribute id string\n@attribute class {NUC,MIT}\n@data\nNA,NUC\n001,MIT\n",
]
SCORES = [
    "id,Nucleus,Mitochondrion,length\na,0.8,0.2,300\nb,0,0.6,99\nc,,,5\n",
    "id;call;nucl %;mito %\na;nucl;80;20\nb;mito;0,0;60\n",
    "id\tterm\tprobability\na\tGO:0005634\t0.8\nb\tGO:0005739\t0.6\na\tGO:0005739\t0.2\n",
    "a\tnucleus\t80%\na\tmito\t20%\nb\tmito\t60%\n",
]


def read(path, **options):
    return {evidence.predictor: evidence for _, evidence in read_predictions([path], GO, COMPARTMENTS, **options)}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def table(text, name="My tool.txt", **options):
        (folder / name).write_text(text)
        return read(folder / name, **options)

    return table


@pytest.mark.parametrize("text", CALLS)
def test_calls(table, text):
    evidence = table(text)["my-tool"]
    assert not evidence.scored
    assert evidence.calls(LOWRES, GO).to_dict() == {"NA": "Nucleus", "001": "Mitochondrion"}


@pytest.mark.parametrize("text", SCORES)
def test_scores(table, text):
    evidence = table(text, "ffpred3_yeast.csv")["ffpred3"]
    assert evidence.scored
    assert evidence.scores.to_dict() == {NUCLEUS: {"a": 0.8, "b": 0}, MITOCHONDRION: {"a": 0.2, "b": 0.6}}


def test_a_scored_term_raises_the_terms_above_it(table):
    evidence = table("id,go,score\na,GO:0005730,0.9\nb,GO:0005634,0.4\n")["my-tool"]
    assert evidence.scores[NUCLEUS].tolist() == [0.9, 0.4]


def test_beside_known_tools_other_columns_are_listed_and_not_used(table):
    ((account, _), _) = read_predictions([Content("mixed", MIXED.encode())], GO, COMPARTMENTS)
    assert account.unused == ["'GOLDEN'", "'Majority vote'"]
    found = table(MIXED)
    assert list(found) == ["cello", "wolfpsort"]
    assert found["cello"].reason("b") == "it made no call"
    shares = found["wolfpsort"].at([CYTOPLASM, NUCLEUS, ER, MITOCHONDRION], GO)
    assert shares.to_numpy().tolist() == [[0.5, 0.5, 0, 0], [0, 0, 1, 0]]
    assert list(table(MIXED, columns=["majority vote", "cello"])) == ["cello", "majority-vote"]
    with pytest.raises(InputError, match="no column Majority, which --columns names"):
        table(MIXED, columns=["Majority"])


def test_with_no_known_tool_every_column_of_calls_is_a_predictor_but_the_truth(table):
    found = table("id,gene,truth,fold,A,B\np,ER,nucl,1,nucl; cyto,ER and Golgi\n")
    assert {name: evidence.scores.shape for name, evidence in found.items()} == {"a": (1, 2), "b": (1, 2)}


def test_a_long_table_of_several_tools_uses_each_ones_class_names(table):
    found = table("id,tool,class\np,BaCelLo,Extracellular\np,SubLoc,Extracellular\n")
    assert found["bacello"].scores.at["p", SECRETORY] == 1 and found["bacello"].calls(COMPARTMENTS, GO)["p"] is None
    assert found["subloc"].calls(COMPARTMENTS, GO)["p"] == "Extracellular"


def test_unknown_classes_are_listed_until_a_class_map_explains_them(table, tmp_path):
    text = "id,SubLoc\na,Kern\nb,blob\nc,ER\n"
    with pytest.raises(InputError, match=r"'Kern', 'blob'.*--class-map"):
        table(text)
    (class_map := tmp_path / "map.csv").write_text("class,meaning\nkern,GO:0005634\nBlob,none\n")
    evidence = table(text, class_map=class_map)["subloc"]
    assert evidence.calls(LOWRES, GO).to_dict() == {"a": "Nucleus", "c": "Secretory"}
    class_map.write_text("kern,nucleus\nblob,nowhere\n")
    with pytest.raises(InputError, match="line 2: blob covers 'nowhere'"):
        table(text, class_map=class_map)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,class,score\na,nucl,0.5\nb,mito,7\n", "line 3: 7 in column 'score' is not from 0 to 1"),
        ("id,class,score\na,nucl,0.5\nb,mito,\n", "line 3: the call has no score"),
        ("id,Nucleus,Blob\na,0.5,0.5\n", "unknown class names: 'Blob'"),
        ("id,cello\na,None\n", "holds no predictions"),
    ],
)
def test_refusals(table, text, said):
    with pytest.raises(InputError, match=said):
        table(text)


@pytest.mark.parametrize("extension", ["tsv", "csv", "arff"])
def test_the_table_that_collect_writes(tmp_path, extension):
    columns = [
        "id",
        "truth",
        "fold",
        "wolfpsort",
        "netloc",
        "wolfpsort:Secretory",
        "wolfpsort:Others",
        "netloc:Nucleus",
    ]
    rows = [["a", "Nucleus", 0, "Secretory", "Nucleus", 0.75, 0.25, 0.5], ["b", "Nucleus", 1, *[None] * 5]]
    write_call_table(pd.DataFrame(rows, columns=columns), path := tmp_path / f"calls.{extension}")
    (evidence,) = read(path).values()
    scores = evidence.by_location(LOWRES, GO).to_dict("index")
    assert evidence.predictor == "wolfpsort" and scores == {"a": {"Secretory": 0.75, "Others": 0.25}}
    assert read(path, columns=["netloc"])["imported-netloc"].scores.to_dict() == {NUCLEUS: {"a": 0.5}}


@given(
    st.sampled_from([MIXED, *CALLS, *SCORES]),
    st.integers(0, 70),
    st.integers(0, 9),
    st.text('\t\n,:;"-#0x', max_size=3),
)
def test_mangled_tables_give_scores_or_our_own_error(table, text, start, length, noise):
    with suppress(FuselocError):
        for evidence in table(text[:start] + noise + text[start + length :]).values():
            assert evidence.predictor and ((evidence.scores >= 0) & (evidence.scores <= 1)).all(axis=None)


@needs_shared
def test_subcons_gives_its_six_tools_with_their_accuracies():
    path = SHARED / "data/human/subcons.csv.gz"
    rows = pd.read_csv(path, index_col=0).query("`TRAIN/TEST` == 'TEST'")
    location = {place: name for name, place in COMPARTMENTS.places.items()}
    truth = rows["GOLDEN"].map(lambda code: location[COMPARTMENTS.place_named(code, GO)])
    accuracy = {
        name: (e.calls(COMPARTMENTS, GO).reindex(truth.index) == truth).mean() for name, e in read(path).items()
    }
    published = {
        "cello": 0.71,
        "loctree2": 0.682,
        "yloc": 0.669,
        "wolfpsort": 0.632,
        "sherloc2": 0.62,
        "multiloc2": 0.496,
    }
    assert accuracy == pytest.approx(published, abs=0.001)
