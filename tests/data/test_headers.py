import pytest

from fuseloc.data.ids.headers import header_names, is_decoy
from fuseloc.data.ids.matching import Identifiers, Names
from fuseloc.data.proteins import Protein, Proteins
from tests.input_files import NUCLEUS, UNIPROT, gaf, gaf_row, load

# A header in each source's layout, its gene and description, and the names by which its annotation files know it.
HEADERS = {
    "sp|P1|A_HUMAN Toy kinase [NAD(+)] OS=Homo sapiens OX=9606 GN=TOY1 PE=1": ("TOY1", "Toy kinase [NAD(+)]", "P1"),
    'YA1 TOY1 SGDID:S1, Chr I from 9-1, Verified ORF, "Toy kinase; binds toys"': ("TOY1", "Toy kinase", "S1"),
    "YA1 YA1 SGDID:S1, Chr I from 9-1, Uncharacterized ORF": ("", "", "S1"),
    "ENSP01.4 pep gene:ENSG02.7 gene_symbol:TOY1 description:toy kinase [Source:HGNC]": (
        "TOY1",
        "toy kinase",
        "ENSG02",
    ),
    "ENSP01.4 pep chromosome:X:1:9:1 gene:ENSG02.7": ("", "", "ENSG02"),
    "NP_1.3 toy kinase [Homo sapiens]": ("", "toy kinase", "NP_1"),
    "lcl|NC_1_prot_1 [gene=TOY1] [protein=toy kinase] [protein_id=NP_1.3]": ("TOY1", "toy kinase", "NP_1"),
    "FBpp1 type=polypeptide; ID=FBpp1; name=toy-PA; parent=FBgn2,FBtr3; dbxref=UniProt/Swiss-Prot:Q9,X:1;": (
        "toy",
        "",
        "FBgn2 FBtr3 Q9",
    ),
    "SPAC1.01.1:pep toy1|toy kinase Toy1": ("toy1", "toy kinase Toy1", "SPAC1.01 SPAC1.01.1"),
    "SPAC1.01:pep |conserved protein": ("", "conserved protein", "SPAC1.01"),
    "ENSP01.2|ENST03.2|ENSG02.7|OTTHUMG1.4|-|TOY1-201|TOY1|326": ("TOY1", "", "ENSP01 ENST03.1 ENSG02"),
    "AT1G01010.1 | Symbols: TOY1, TY | toy kinase | chr1:1-9 FORWARD LENGTH=9": ("TOY1", "toy kinase", "AT1G01010 TY"),
    "AT1G01010.1 | toy kinase | Chr1:1-9 FORWARD LENGTH=9 | 201606": ("", "toy kinase", "AT1G01010"),
    "Toy.1.1.p pacid=991 transcript=Toy.1.1 locus=Toy.1 ID=Toy.1.1.v2 annot-version=v2": ("", "", "991 Toy.1.1 Toy.1"),
    "T_1-t1-p1 | transcript=T_1-t1 | gene=T_1 | gene_product=toy kinase | SO=gene": ("T_1", "toy kinase", "T_1 T_1-t1"),
    "jgi|Toyfi1|7001|gm1.1_g": ("", "", "7001 gm1.1_g"),
    "g12.t1": ("", "", "g12"),
    "T_DN1_c0_g1_i1.p1 GENE.T_DN1_c0_g1~~T_DN1_c0_g1_i1.p1  ORF type:complete": ("", "", "T_DN1_c0_g1_i1 T_DN1_c0_g1"),
    "rna-1 gene=toy1": ("toy1", "", "toy1"),
    "p1 my favourite protein": ("", "my favourite protein", "P1"),
}


def protein(header):
    name, _, description = header.partition(" ")
    return Protein(name, "MKV", description)


@pytest.mark.parametrize("header", HEADERS, ids=range(len(HEADERS)))
def test_names_in_headers(header):
    gene, description, known_as = HEADERS[header]
    assert header_names(protein(header))[:2] == (gene, description)
    identifiers = Identifiers(Proteins([protein("other"), protein(header)]))
    assert set(identifiers.rows(Names((name,)) for name in known_as.split())) == {1}


@pytest.mark.parametrize("name", ["rev_sp|P1|A", "REV__P1", "DECOY_P1", "XXX_P1", "sp|rev_P1|A", "P1_REVERSED", "##P1"])
def test_decoys_lend_no_names(name):
    decoy = Protein(name, "VKM", "Toy GN=TOY1")
    assert is_decoy(decoy) and not any(header_names(decoy))
    identifiers = Identifiers(Proteins([protein("sp|P1|A Toy GN=TOY1"), decoy]))
    assert identifiers.rows([Names(("TOY1",)), Names(("P1",))]) == [0, 0]


def test_files_add_names_that_follow_their_proteins(tmp_path):
    bare = Proteins([Protein("YA1", "MKV"), *UNIPROT.records[1:]])
    inputs = load(tmp_path, bare, known=gaf(gaf_row(1, NUCLEUS), gaf_row(2, NUCLEUS)))
    assert inputs.names[0] == ("GEN1", "A protein", ("S1", "P1", "OLD1"))
    assert inputs.names[1].aliases == ("P2", "E2_YEAST", "S2", "YA2", "OLD2")
    assert inputs.take([2, 0]).names == [header_names(UNIPROT.records[2]), inputs.names[0]]
