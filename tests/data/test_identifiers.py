import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc.connectors.external.tool import all_tools
from fuseloc.data.ids.matching import AMBIGUOUS, UNMATCHED, Identifiers, Names
from fuseloc.data.proteins import Protein, Proteins


def identifiers(headers, *files):
    parts = (header.partition(" ") for header in headers)
    return Identifiers(Proteins([Protein(name, "MKV", description) for name, _, description in parts]), files)


def rows(found, *names):
    return found.rows(Names((name,)) for name in names)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("YAL068C PAU8 SGDID:S000002142, Chr I", ["yal068c", "PAU8", "SGD:S000002142", "4932.YAL068C"]),
        ("sp|P04637|P53_HUMAN Antigen OX=9606 GN=TP53 PE=1", ["P04637", "P53_HUMAN", "tp53", "UniProtKB:P04637"]),
        ("P04637", ["sp|P04637|P53_HUMAN", ">P04637 Antigen"]),
        ("ENSP0001.4 pep gene:ENSG0002.17 gene_symbol:TP53", ["ENSP0001.3", "9606.ENSP0001", "ENSG0002", "TP53"]),
        ("NP_000537.3 cellular tumor antigen p53 [Homo sapiens]", ["NP_000537", "ref|NP_000537.3|"]),
        ("lcl|NC_1_prot_1 [gene=TP53] [db_xref=GeneID:7157] [protein_id=NP_5.3]", ["TP53", "7157", "NP_5"]),
        ("=p1", ["'=p1"]),
    ],
)
def test_names_in_headers(header, names):
    assert rows(identifiers(["other", header]), *names) == [1] * len(names)


def test_near_names_are_other_proteins():
    found = identifiers(["AT1G01010.1", "YAL001C-A", "p10", "001", "sp|P1|A_HUMAN Actin"])
    names = ["AT1G01010.2", "YAL001C", "p1", "1", "P1-2", "Actin", "sp", ""]
    assert rows(found, *names) == [UNMATCHED] * 2 + [4] + [UNMATCHED] * 5


def test_a_name_of_two_proteins_matches_neither_unless_it_is_an_exact_id():
    found = identifiers(["ab", "AB", "c GN=TWIN", "d GN=TWIN", "e GN=c"])
    assert rows(found, "ab", "AB", "Ab", "TWIN", "c") == [0, 1, AMBIGUOUS, AMBIGUOUS, 2]


def test_aliases_chain_through_files():
    first, second = [Names(("P1", "ORF1"))], [Names(("ORF1", "7157"))]
    assert rows(identifiers(["P0", "P1"], second, first), "7157") == [1]


def test_a_symbol_beats_a_synonym_even_when_its_own_protein_is_absent():
    file = [Names(("P1",), ("NEW",), ("TAKEN", "ABSENT", "OLD", "SHARED")), Names(("P2",), ("TAKEN",))]
    file += [Names(("P3",), ("ABSENT",), ("SHARED",))]
    assert rows(identifiers(["P1", "P2"], file), "TAKEN", "ABSENT", "OLD", "SHARED") == [1, UNMATCHED, 0, AMBIGUOUS]


def test_a_synonym_does_not_claim_the_protein_whose_symbol_it_is():
    stranger = Names(("P9",), ("NINE",), ("ONE",))
    assert identifiers(["P1 GN=ONE"], [stranger]).rows([stranger]) == [UNMATCHED]


def test_a_reused_symbol_does_not_move_a_label():
    old = [Names(("ORF1",), ("TWO",)), Names(("ORF9",), ("THREE",))]
    current = [Names((f"P{n}", f"ORF{n}")) for n in (1, 2, 3, 9)]
    assert identifiers(["P1 GN=ONE", "P2 GN=TWO", "P3 GN=THREE"], old, current).rows(old) == [0, UNMATCHED]


def test_a_shared_gene_does_not_make_an_absent_protein_an_alias():
    table = [Names(("P1", "gene5")), Names(("P2", "gene5"))]
    assert rows(identifiers(["P1"], table), "gene5", "P2") == [0, UNMATCHED]


def test_an_altered_id_matches_only_for_a_tool_that_alters_it_so():
    found = identifiers(["sp|P1|A_HUMAN", "my-gene a kinase", "ctg1.12", "long_name_of_a_gene_number_1"])
    names = ["MYGENEAKINASE", "sp_P1_A_HUMAN", "long_name_of_a_gene_", "ctg11.2", "ctg1_12", "ctg1.1"]

    def matched(tool):
        altered = all_tools()[tool].altered_ids
        return [name for name in names if found.result_rows([name], altered) != [UNMATCHED]]

    assert (matched("yloc"), matched("signalp"), matched("targetp")) == (names[:1], names[1:2], names[1:3])
    assert matched("cello") == []


def test_results_never_give_a_protein_two_rows_or_a_guess():
    found = identifiers(["long_name_of_a_gene_1", "long_name_of_a_gene_2", "p1 GN=ONE"])
    rows = found.result_rows(["long_name_of_a_gene_", "ONE", "p1"], all_tools()["targetp"].altered_ids)
    assert rows == [AMBIGUOUS, AMBIGUOUS, 2]


_some_names = st.lists(st.sampled_from("ABCDEFGH"), min_size=1, max_size=2, unique=True).map(tuple)
_files = st.lists(st.lists(st.builds(Names, _some_names, _some_names, _some_names), max_size=4), max_size=3)


@given(_files)
def test_order_changes_nothing(files):
    headers = ["A GN=C", "B GN=D", "X GN=D"]
    asked = [names for file in files for names in file] + [Names((name,)) for name in "ABCDEFGH"]
    forward = identifiers(headers, *files).rows(asked)
    backward = identifiers(headers[::-1], *(file[::-1] for file in files[::-1])).rows(asked)
    assert forward == [row if row < 0 else 2 - row for row in backward]
