import zipfile

import pytest

from fuseloc.data.proteins import Protein, Proteins
from fuseloc.errors import InputError
from tests.input_files import (
    DATA,
    TAB2_HEADER,
    TAB3_HEADER,
    UNIPROT,
    biogrid_row,
    gaf,
    gaf_row,
    load,
    mitab_row,
    pairs,
    tsv,
)

HUMAN = (9606, 9606)
BIOGRID_ROWS = [
    biogrid_row(1, 2),
    biogrid_row(2, 1, "Affinity Capture-MS"),
    biogrid_row(2, 3),
    biogrid_row(3, 3),
    biogrid_row(1, 3, "Synthetic Lethality", "genetic"),
    biogrid_row(1, 4, "Affinity Capture-RNA"),
    biogrid_row(2, 4, "Protein-RNA"),
    biogrid_row(1, 5, taxa=(559292, 9606)),
    biogrid_row(4, 5, taxa=HUMAN),
]


@pytest.mark.parametrize("header", [TAB2_HEADER, TAB3_HEADER])
@pytest.mark.parametrize("organism", ["yeast", None])
def test_biogrid_gives_the_physical_pairs_of_the_species(tmp_path, header, organism):
    inputs = load(tmp_path, network=tsv(header, *BIOGRID_ROWS), organism=organism)
    assert pairs(inputs) == {(1, 2): 1, (2, 3): 1}
    assert inputs.network.dtype == "float32"
    assert (inputs.network != inputs.network.T).nnz == 0
    assert not inputs.network.diagonal().any()


def test_the_all_organisms_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("BIOGRID-ORGANISM-Homo_sapiens-4.tab3.txt", tsv(TAB3_HEADER, BIOGRID_ROWS[-1]))
        archive.writestr("BIOGRID-ORGANISM-Saccharomyces_cerevisiae_S288c-4.tab3.txt", tsv(TAB3_HEADER, *BIOGRID_ROWS))
    assert pairs(load(tmp_path, network=tmp_path / "all.zip", organism="yeast")) == {(1, 2): 1, (2, 3): 1}
    human = Proteins([protein._replace(description=f"OS=Homo sapiens {protein.description}") for protein in UNIPROT])
    assert pairs(load(tmp_path, human, network=tmp_path / "all.zip")) == {(4, 5): 1}
    with pytest.raises(InputError, match="holds 2 files"):
        load(tmp_path, network=tmp_path / "all.zip")


def test_species_are_not_guessed_or_mixed(tmp_path):
    alike = tsv(TAB3_HEADER, biogrid_row(1, 2, taxa=HUMAN), biogrid_row(3, 4, taxa=(10090, 10090)))
    with pytest.raises(InputError, match="several species"):
        load(tmp_path, UNIPROT, network=alike)
    with pytest.raises(InputError, match="no pair of Saccharomyces cerevisiae"):
        load(tmp_path, UNIPROT, network=alike, organism="yeast")


def test_mitab(tmp_path):
    genetic = mitab_row(1, 3, 'psi-mi:"MI:0794"(synthetic genetic interaction defined by inequality)')
    member = ["complex:x", *mitab_row(5, 4)[1:]]
    text = tsv(["#ID A", "ID B"], mitab_row(1, 2), genetic, member, mitab_row(2, 3, taxon=9606))
    assert pairs(load(tmp_path, UNIPROT, network=text, organism="yeast")) == {(1, 2): 1}


def test_mitab_interactors_without_a_usable_id_are_counted(tmp_path):
    proteins = Proteins([Protein(name, "MKV") for name in ("AAA1", "BBB1", "-", "30")])
    inputs = load(tmp_path, proteins, network=DATA / "biogrid.mitab.txt")
    assert pairs(inputs) == {(1, 2): 1}
    assert inputs.matches[0].unmatched == ["biogrid:30", "biogrid:40"]


@pytest.mark.parametrize("option", ["ids", "network"])
def test_string_with_its_aliases(tmp_path, option):
    links = "protein1 protein2 experimental combined_score\n9606.E1 9606.E2 1 900\n9606.E2 9606.E3 1 150\n"
    aliases = [(f"9606.E{n}", f"P{n}", "UniProt_AC") for n in (1, 2, 3)] + [("9606.E3", "GEN1", "SGD_SYNONYM")]
    options = {"network": [links], "ids": []}
    options[option].append(tsv(("#string_protein_id", "alias", "source"), *aliases))
    assert pairs(load(tmp_path, UNIPROT, **options)) == {(1, 2): 0.9, (2, 3): 0.15}


@pytest.mark.parametrize(
    "text",
    [
        "YA1\tYA2\nYA3\tYA2\n",
        "\ufeffgen1 , gen2\r\n\r\nGEN3,gen2\r\n",
        "YA1   YA2\nYA3 YA2",
        "My screen, 2024;\n;\nBait;Prey\nYA1;YA2\nYA3;YA2\n",
        '"","from","to"\n"1","YA1","YA2"\n"2","YA3","YA2"\n',
        "# a comment\nYA1\tYA2\t16189514\nYA3\tYA2\t10209123\n",
    ],
)
def test_pairs_as_people_save_them(tmp_path, text):
    inputs = load(tmp_path, network=text)
    assert pairs(inputs) == {(1, 2): 1, (2, 3): 1}
    assert (inputs.matches[0].found, inputs.matches[0].skipped) == (3, 0)


def test_ids_stay_text(tmp_path):
    proteins = Proteins([Protein(name, "MKV") for name in ("gene1", "gene2", "NA", "None", "001", "1", "1e5")])
    text = "gene1,gene2\nNA,None\n001,1e5\n"
    assert pairs(load(tmp_path, proteins, network=text)) == {(1, 2): 1, (3, 4): 1, (5, 7): 1}


def test_files_merge_by_the_highest_weight(tmp_path):
    weighted = "from;to;score\nYA1;YA2;0,5\nYA2;YA1;0,25\nYA3;YA4;0,1\nYA4;YA5;0\n"
    assert pairs(load(tmp_path, network=[weighted, "YA4 YA3\n"])) == {(1, 2): 0.5, (3, 4): 1}


def test_a_bad_row_is_skipped_and_reported(tmp_path):
    match = load(tmp_path, network=tsv(TAB3_HEADER, *BIOGRID_ROWS, ["broken", "row"])).matches[0]
    assert (match.skipped, match.problems) == (1, ["line 11: the row has 2 of 18 columns"])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (tsv(TAB3_HEADER, *BIOGRID_ROWS)[:-40], "line 10: is cut short"),
        (tsv(TAB3_HEADER, BIOGRID_ROWS[4]), "no physical pair"),
        (tsv(TAB3_HEADER), "no rows"),
        ("YA1\nYA2\nYA3\n", "3 of 3 rows are bad"),
        ("Q1\tQ2\n", r"none of its ids \(Q1, Q2\) matches a protein \(YA1"),
        ("YA1\tNucleus\nYA2\tNucleus\n", "no pair in which both ids match"),
        (">YA1\nMKV\n", "is not a network"),
        (gaf(gaf_row(1, "GO:0005634")), "is not a network"),
    ],
)
def test_refusals(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        load(tmp_path, network=text)
