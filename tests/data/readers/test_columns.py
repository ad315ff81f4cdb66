"""Which column is taken for what: never by a guess between two, and never by the order of rows or columns."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuseloc.data.storage.files import Content
from fuseloc.errors import FuselocError, InputError
from tests.input_files import DATA, NUCLEUS, SGD, UNIPROT, labels, load, locations, pairs, tsv

# By option: tables in which each column has a part to play. The first rows of the long one show nothing of its last.
TABLES = [
    ("known", "id,location,evidence\n" + "YA9,ER,\n" * 220 + "YA1,nucleus,IEA\nYA2,ER,IDA\nYA3,Golgi,\n"),
    ("known", "Gene,location,additional location,present,n\nGEN1,nucleus,ER,Y,1\nGEN2,ER,,N,2\nGEN3,blob,PM,+,3\n"),
    ("known", "Hit,Where,Length,Note\nYA1,nucleus,30,GEN2 partner\nYA2,unknown,31,y\nYA3,ER/Golgi,32,z\n"),
    ("known", "id,GO id,location\nYA1,GO:0005634,\nYA2,,ER\nYA3,GO:0005739,mitochondrion\n"),
    (
        "network",
        "Bait,Prey,PreyGene,SaintScore,AvgP\nYA1,X2,GEN2,0.5,1\nYA2,YA3,GEN3,0,1\nYA4,YA5,GEN5,high,1\nYA1,YA9,-,1,1\n",
    ),
    ("network", "id,gene_a,gene_b,weight,year\n1,YA1,YA2,4,2001\n2,YA3,YA2,2,2002\n3,YA2,YA1,1,2003\n"),
    ("predictions", "accession,id,location,score\nYA1,r1,nucleus,0.5\nYA1,r2,ER,0.25\nYA2,r3,ER,1\nYA9,r4,ER,1\n"),
    ("predictions", "id,CELLO,YLoc,truth\nYA1,nuclear,ER,ER\nYA2,None,nucleus,ER\n"),
    ("ids", "orf,Length,GeneID,Symbol\nYA1,11,22,A\nYA2,22,11,B\n"),
    ("exclude", "n,id,Gene\n1,YA1,GEN1\n2,YA3,\n"),
]


def outcome(option, rows):
    inputs = load(None, **{option: Content("table", tsv(*rows).encode())})
    (match,) = inputs.matches
    counts = [match.rows_used, match.rows_skipped, match.rows_unmatched]
    assert min(counts) >= 0 and sum(counts) == len(rows) - 1
    scores = {evidence.predictor: evidence.scores.to_dict() for evidence in inputs.external}
    network = inputs.network is not None and pairs(inputs)
    roles = {role: sorted(titles) for role, titles in match.columns.items()}
    return inputs.facts, network, scores, inputs.excluded.tolist(), inputs.names, counts, match.matched, roles


@pytest.mark.parametrize(("option", "text"), TABLES, ids=range(len(TABLES)))
@settings(max_examples=12)
@given(random=st.randoms(use_true_random=True))
def test_shuffling_rows_and_columns_changes_nothing(option, text, random):
    header, *rows = [line.split(",") for line in text.splitlines()]
    order = random.sample(range(len(header)), len(header))
    shuffled = [[row[column] for column in order] for row in (header, *random.sample(rows, len(rows)))]
    assert outcome(option, shuffled) == outcome(option, [header, *rows])


@pytest.mark.parametrize(
    ("option", "text", "choice"),
    [
        ("known", "id,location,compartment\nYA1,nucleus,ER\n", "location=location"),
        ("known", "id,svm.pred\nYA1,nucleus\n", "location=svm.pred"),
        ("known", "bait,prey,location\nYA1,YA2,nucleus\n", "id=bait"),
        ("known", "YA1,nucleus,ER\nYA2,ER,ER\n", "location=2"),
        ("network", "from,to,score,confidence\nYA1,YA2,1,0.5\n", "weight=score"),
        ("network", "YA1,YA2,YA3\nYA2,YA1,YA3\n", "partner=1,partner=2"),
        ("network", "from,to,bait,prey\nYA1,YA2,YA3,YA4\n", "partner=from,partner=to"),
        ("predictions", "id,location,prediction\nYA1,nucleus,ER\n", "location=location"),
        ("predictions", "id,location,score,probability\nYA1,nucleus,1,0.5\n", "score=score"),
        ("predictions", "id,accession,location\nYA1,YA2,nucleus\n", "id=id"),
    ],
)
def test_it_stops_between_two_columns_until_one_is_named(tmp_path, option, text, choice):
    with pytest.raises(InputError, match=f"--use-column {choice.partition('=')[0]}="):
        load(tmp_path, **{option: text})
    inputs = load(tmp_path, **{option: text}, use_column=choice)
    if option == "network":
        assert pairs(inputs) == {(1, 2): 1}
    elif option == "known":
        assert locations(inputs)[1] == ["Nucleus"]
    else:
        assert inputs.external[0].scores.to_dict() == {NUCLEUS: {"YA1": 1}}


def test_bare_numbers_are_ids_only_if_their_title_or_the_user_says_so(tmp_path):
    numbered = {"1": "MKV", "2": "MKL", "3": "MKA"}
    with pytest.raises(InputError, match="--use-column id=Rank"):
        load(tmp_path, numbered, known="Rank,location\n2,ER\n")
    assert list(locations(load(tmp_path, numbered, known="Rank,location\n2,ER\n", use_column={"id": "Rank"}))) == [2]
    with pytest.raises(InputError, match="could have its partners in column 1, column 2, column 3"):
        load(tmp_path, numbered, network="1 2 3\n2 1 3\n")


def test_a_choice_that_fits_no_table_is_refused(tmp_path):
    with pytest.raises(FuselocError, match="location=marker: no table has such a column"):
        load(tmp_path, known="id,location\nYA1,ER\n", use_column="location=marker")
    with pytest.raises(FuselocError, match="takes ROLE=TITLE"):
        load(tmp_path, use_column="markers")


def test_weights_can_be_left_out(tmp_path):
    assert pairs(load(tmp_path, network="YA1 YA2 0.5\n", use_column="weight=none")) == {(1, 2): 1}


def test_the_line_says_what_was_read(tmp_path):
    (match,) = load(tmp_path, known="id,note,location\nYA1,a,ER\nYA2,b,blob\nYA9,c,ER\nYA3,d,\n").matches
    assert str(match).startswith(
        f"{tmp_path / 'known'} (known): 1 of 2 ids matched (not YA9); format: table of locations; "
        "location: 'location'; id: 'id'; not used: 'note'; 4 rows: 1 used, 2 skipped, 1 unmatched; "
        "1 bad row skipped (line 3: 'blob'"
    )


@pytest.mark.parametrize(
    "text",
    [
        '"location"\n"YA1" "cell membrane"\n"YA2" "ER"\n',
        '"id" "location"\n"7" "YA1" "cell membrane"\n"9" "YA2" "ER"\n',
        "YA1 plasma membrane\nYA2 endoplasmic reticulum\n",
        "YA1\tcell membrane\nid\tlocation\nYA2\tER\n",
        "id,location,Location\nYA1,cell membrane,chr1:5-9\nYA2,ER,chr2:1-7\n",
    ],
)
def test_tables_from_r_and_the_shell(tmp_path, text):
    assert locations(load(tmp_path, known=text)) == {1: ["Cell membrane"], 2: ["Endoplasmic reticulum"]}


def test_a_list_of_every_ancestor_does_not_put_organelles_in_the_cytoplasm(tmp_path):
    text = "id\tGOs\nYA1\tGO:0005575,GO:0005737,GO:0005739\nYA2\tGO:0005575,GO:0005737\n"
    assert locations(load(tmp_path, known=text)) == {1: ["Mitochondrion"], 2: ["Cytoplasm"]}
    inputs = load(tmp_path, predictions=text)
    assert inputs.external[0].calls(inputs.scheme, inputs.ontology).tolist() == ["Mitochondrion", "Cytoplasm"]


def test_mitocartas_workbook(tmp_path):
    inputs = load(tmp_path, known=DATA / "mitocarta.xls", locations="detailed")
    inner = ["Mitochondrial intermembrane space", "Mitochondrial inner membrane"]
    assert locations(inputs) == {1: ["Mitochondrion", *inner], 2: ["Mitochondrion"]}
    assert labels(inputs)[2] == {"Mitochondrion": 1}
    assert inputs.names[0].aliases == ("S1", "801")


def test_uniprots_comment(tmp_path):
    cells = [
        "Cytoplasm, cytoskeleton, spindle {ECO:0000269|Ref.4}. Note=Not in the ER.; {0} [Isoform 2]: Secreted.",
        "[Soluble form]: Secreted {ECO:0000250}.",
        "Secreted, extracellular exosome. Nucleus speckle.",
    ]
    start = "SUBCELLULAR LOCATION:"
    rows = [(f"P{n}", f"{start} {cell.replace('{0}', start)}") for n, cell in enumerate(cells, 1)]
    inputs = load(tmp_path, UNIPROT, known=pd.DataFrame(rows, columns=["Entry", "Subcellular location [CC]"]))
    assert locations(inputs) == {1: ["Cytoplasm"], 2: ["Extracellular"], 3: ["Nucleus"]}
    assert [{fact.evidence for fact in facts} for facts in inputs.facts[:2]] == [{"curated"}, {"uniprot"}]


def test_bioplex_and_sif(tmp_path):
    proteins = {"P10001": "MKV", "P10002": "MKL", "P10002-2": "MK", **{p.id: p.sequence for p in SGD}}
    header = ("GeneA", "GeneB", "UniprotA", "UniprotB", "SymbolA", "SymbolB", "pW", "pNI", "pInt")
    rows = [(1, 2, "P10001-3", "P10002-2", "A", "B", 0, 0.1, 0.9), (1, 3, "P10001", "UNKNOWN", "A", "YA1", 0, 0.2, 0.8)]
    assert pairs(load(tmp_path, proteins, network=tsv(header, *rows))) == {(1, 3): 0.9, (1, 4): 0.8}
    inputs = load(tmp_path, network="YA1 pp YA2 YA3 YA9\nYA4\nYA5 pd YA9\n")
    assert pairs(inputs) == {(1, 2): 1, (1, 3): 1}
    assert "3 rows: 1 used, 1 skipped, 1 unmatched" in str(inputs.matches[0])


def test_a_refused_workbook_names_its_other_sheets(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["this screen"]}).to_excel(book, sheet_name="Notes", index=False)
        pd.DataFrame({"id": ["YA1"], "location": ["ER"]}).to_excel(book, sheet_name="Hits", index=False)
    with pytest.raises(InputError, match="for one of 'Hits', add --use-column sheet=NAME"):
        load(tmp_path, known=path)


def test_fractions_under_a_title_in_percent(tmp_path):
    inputs = load(tmp_path, predictions="id,location,Confidence (%)\nYA1,nucleus,0.95\n")
    assert inputs.external[0].scores.at["YA1", NUCLEUS] == 0.95 and "1 is read as 100%" in str(inputs.matches[0])


def test_numbers_and_words_in_a_first_row_are_no_titles(tmp_path):
    inputs = load(tmp_path, UNIPROT, network="1 2\n2 3\n", ids="From\tTo\nP1\t1\nP2\t2\nP3\t3\n")
    assert pairs(inputs) == {(1, 2): 1, (2, 3): 1}
    assert list(locations(load(tmp_path, UNIPROT, known="P1,protein,nucleus\nP2,protein,ER\n"))) == [1, 2]


@pytest.mark.parametrize(
    ("header", "text", "kind"),
    [
        (
            "jgi|Toy1|7001|gm1",
            "#proteinId\tgotermId\tgoName\tgotermType\tgoAcc\n7001\t4\tnucleus\tcellular_component\t{}\n",
            "uniprot",
        ),
        ("T.1.p pacid=99 locus=T", "#pacId\tlocusName\tGO\tarabi-symbol\n99\tT\t{},GO:0003677\tABC1\n", "uniprot"),
        (
            "AT1G01010.1 | Symbols: TY |",
            "AT1G01010\tlocated in\t{}\tIDA\nAT1G01010\tNOT located in\tGO:0005739\tIDA\n",
            "experiment",
        ),
    ],
    ids=["JGI", "Phytozome", "TAIR"],
)
def test_a_databases_own_table_matches_its_headers(tmp_path, header, text, kind):
    inputs = load(tmp_path, {header: "MKV"}, known=text.format(NUCLEUS))
    assert [(fact.place, fact.evidence) for fact in inputs.facts[0]] == [(NUCLEUS, kind)]
    assert inputs.names[0].gene != "ABC1"
