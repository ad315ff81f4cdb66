import datetime

import numpy as np
import pytest

from fuseloc.data.locations import COMPARTMENTS, LOWRES
from fuseloc.data.ontology import COMPONENT_ROOT, CYTOPLASM, PROCESS_ROOT
from fuseloc.data.proteins import Protein, Proteins
from fuseloc.errors import FuselocError, InputError
from tests.input_files import DATA, MITOCHONDRION, NUCLEOLUS, NUCLEUS, UNIPROT, gaf, gaf_row, load, locations, tsv

BOUNDARY, ELSEWHERE_PROCESS = "GO:0032543", "GO:0006096"  # mitochondrial translation; glycolysis, which is not shipped
NAN = np.nan


def assert_labels(inputs, places, expected):
    np.testing.assert_array_equal(inputs.known.labels(places, inputs.ontology)[: len(expected)], expected)


def test_gaf_qualifiers(tmp_path):
    proteins = Proteins([Protein(f"p{n}", "MKV") for n in range(1, 5)])
    found = locations(load(tmp_path, proteins, known=DATA / "gaf22.gaf"))
    assert found == {1: ["Nucleus"], 3: ["Mitochondrion"], 4: ["Mitochondrion"]}


def test_what_does_not_count_gives_no_negatives_either(tmp_path):
    rows = [
        gaf_row(1, NUCLEOLUS, "HDA", ""),
        gaf_row(2, NUCLEUS, "IEA"),
        gaf_row(3, NUCLEUS, "IDA", "colocalizes_with"),
    ]
    text = gaf(*rows, gaf_row(4, COMPONENT_ROOT, "ND"), gaf_row(5, COMPONENT_ROOT))
    assert_labels(load(tmp_path, known=text), [NUCLEUS, MITOCHONDRION], [[1, 0]] + [[NAN, NAN]] * 4)
    assert locations(load(tmp_path, known=text, evidence_codes="iea,ND")) == {2: ["Nucleus"]}
    with pytest.raises(FuselocError, match="unknown evidence code 'XYZ'"):
        load(tmp_path, known=text, evidence_codes="XYZ")


def test_processes_speak_for_boundary_terms_alone(tmp_path):
    processes = [(2, BOUNDARY, "IEA"), (3, ELSEWHERE_PROCESS, "IMP"), (4, PROCESS_ROOT, "ND"), (5, BOUNDARY, "TAS")]
    inputs = load(tmp_path, known=gaf(gaf_row(1, NUCLEUS), *(gaf_row(*row, "involved_in", "P") for row in processes)))
    assert_labels(inputs, [NUCLEUS, BOUNDARY], [[1, NAN], [NAN, 1], [NAN, 0], [NAN, NAN], [NAN, NAN]])
    assert list(locations(inputs)) == [1]
    assert inputs.matches[0].skipped == 0


def test_cytoplasm_and_extracellular_mean_what_localizers_mean(tmp_path):
    terms = ["GO:0005737", "GO:0005829", MITOCHONDRION, "GO:0070062", "GO:0005615"]
    inputs = load(tmp_path, known=gaf(*(gaf_row(n, term) for n, term in enumerate(terms, 1))))
    assert locations(inputs) == {1: ["Cytoplasm"], 2: ["Cytoplasm"], 3: ["Mitochondrion"], 4: [], 5: ["Extracellular"]}


def test_a_vague_term_is_not_others(tmp_path):
    membrane, complex_, peroxisome, bud = "GO:0016020", "GO:0032991", "GO:0005777", "GO:0005933"
    rows = [(1, NUCLEUS), (1, membrane), (1, complex_), (2, peroxisome), (3, bud)]
    inputs = load(tmp_path, known=gaf(*(gaf_row(*row) for row in rows)), locations="lowres")
    assert locations(inputs) == {1: ["Nucleus"], 2: ["Others"], 3: ["Others"]}


def test_old_ids_are_mapped_or_reported(tmp_path):
    replaced, obsolete = "GO:0005887", "GO:0005844"
    inputs = load(tmp_path, known=gaf(gaf_row(1, replaced), gaf_row(2, obsolete), gaf_row(3, NUCLEUS)))
    assert locations(inputs) == {1: ["Cell membrane"], 3: ["Nucleus"]}
    assert inputs.matches[0].problems == ["line 3: GO:0005844 is obsolete, consider GO:0005840"]


def test_another_species_does_not_match_by_symbol(tmp_path):
    mouse = ["MGI", "MGI:1", *gaf_row(2, NUCLEUS, taxon=10090)[2:16]]
    inputs = load(tmp_path, UNIPROT, known=gaf(gaf_row(1, NUCLEUS), mouse), organism="yeast")
    assert list(locations(inputs)) == [1]


def test_known_until_uses_dated_annotations_alone(tmp_path):
    rows = [gaf_row(1, NUCLEUS, date="20171231"), gaf_row(1, MITOCHONDRION, date="20180101"), gaf_row(2, NUCLEUS)]
    inputs = load(tmp_path, known=[gaf(*rows), "YA3\tNucleus\n"])
    early = inputs.usable_known(datetime.date(2017, 12, 31))
    assert early.places[0] == {NUCLEUS}
    assert early.labelled.tolist() == [True, False, False, False, False]


def test_huh(tmp_path):
    summaries = ["nucleolus", "punctate composite", "ambiguous", "ambiguous,cytoplasm,ER to Golgi", ""]
    rows = [(900 + n, f"YA{n}", f"GEN{n}", summary, "F") for n, summary in enumerate(summaries, 1)]
    text = tsv(("orfid", "yORF", "gene name", "localization summary", "nucleus"), *rows)
    lowres = load(tmp_path, known=text, locations="lowres")
    assert locations(lowres) == {1: ["Nucleus"], 2: ["Others"], 4: ["Cytosol", "Secretory"]}
    assert_labels(lowres, [LOWRES.places["Secretory"]], [[0], [0], [NAN], [1], [NAN]])
    inputs = load(tmp_path, known=text)
    assert locations(inputs) == {1: ["Nucleus"], 2: [], 4: ["Cytoplasm", "Golgi apparatus"]}
    never_named = [MITOCHONDRION, "GO:0005654"]
    assert_labels(inputs, [NUCLEUS, NUCLEOLUS, CYTOPLASM, *never_named], [[1, 1, 0, NAN, NAN], [0, 0, 0, NAN, NAN]])


def test_the_atlas(tmp_path):
    text = tsv(
        ("Gene", "Gene name", "Reliability", "Main location", "Additional location", "Uncertain", "GO id"),
        ("ENSG1", "GEN1", "Approved", "Nucleoli;Cytosol", "Mitochondria", "Mitochondria", ""),
        ("ENSG2", "GEN2", "Uncertain", "Cytosol", "", "", ""),
        ("ENSG3", "GEN3", "Enhanced", "Vesicles", "A newer name", "", "A newer name (GO:0005794)"),
    )
    assert locations(load(tmp_path, UNIPROT, known=text)) == {1: ["Cytoplasm", "Nucleus"], 3: ["Golgi apparatus"]}


@pytest.mark.parametrize("title", ["Gene Ontology (cellular component)", "Gene Ontology (GO)", "Gene Ontology IDs"])
def test_uniprot_export(tmp_path, title):
    cell = f"nucleus [{NUCLEUS}]; ATP binding [GO:0005524]; mitochondrion [{MITOCHONDRION}]"
    text = tsv(("Entry", "Gene Names", title), ("P1", "GEN1 GEN2 YA1", cell), ("P3", "GEN3", ""))
    assert locations(load(tmp_path, known=text)) == {1: ["Nucleus", "Mitochondrion"]}


@pytest.mark.parametrize(
    "text",
    [
        "YA1\tNucleus;Cytosol\nYA2\tplasma membrane\n",
        "YA1 nucleus\nYA1 cyto\nYA2 plasma membrane\n",
        "id,location\nYA1,Nucleus,Cytoplasm\nYA2,Cell membrane\n",
        'Our screen;;\n\nNote;Protein;Where\nx;ya1;"NUCLEUS, cytosol"\ny;GEN2; PM \nz;YA3;NA\n',
        "id\ttruth\tcello\nYA1\tnucl|cyto\tmito\nYA2\tplas\tmito\n",
        'id,note,evidence,location\nYA1,"two\nlines",GFP,nucl;cyto\nYA2,"5 end,GFP,plas\n',
        "YA1,GO:0005634,IDA\nYA1,GO:0005829,HDA\nYA2,go:0005886,IDA\nYA3,GO:0005886,IEA\n",
        "symbol,go_id,evidence\nGEN1,GO:0005634|GO:0005829,IDA\nGEN2,GO:0005886,ida\nGEN3,GO:0005886,IBA\n",
    ],
)
def test_plain_tables(tmp_path, text):
    inputs = load(tmp_path, known=text)
    assert locations(inputs) == {1: ["Cytoplasm", "Nucleus"], 2: ["Cell membrane"]}
    assert inputs.matches[0].skipped == 0


def test_coarse_names(tmp_path):
    text = "YA1\tOthers\nYA2\tSecretory\nYA3\tNucleus\n"
    inputs = load(tmp_path, known=text, locations="lowres")
    assert locations(inputs) == {1: ["Others"], 2: ["Secretory"], 3: ["Nucleus"]}
    assert_labels(inputs, [LOWRES.places["Others"], LOWRES.places["Secretory"]], [[1, 0], [0, 1], [0, 0]])
    inputs = load(tmp_path, known=text)
    assert locations(inputs) == {1: [], 2: [], 3: ["Nucleus"]}
    assert_labels(inputs, [NUCLEUS, COMPARTMENTS.places["Golgi apparatus"]], [[0, NAN], [0, NAN], [1, NAN]])


def test_an_unknown_evidence_code_is_reported(tmp_path):
    inputs = load(tmp_path, known=gaf(gaf_row(1, NUCLEUS), gaf_row(2, NUCLEUS, "IDX")))
    assert inputs.matches[0].problems == ["line 3: 'IDX' is not a GO evidence code, such as IDA"]


def test_an_unknown_name_is_reported(tmp_path):
    inputs = load(tmp_path, known="id,location\nYA1,nucleus\nYA2,nukleus\nYA3,ER\n")
    assert list(locations(inputs)) == [1, 3]
    assert "line 3: 'nukleus' is not a location" in str(inputs.matches[0])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (gaf(gaf_row(1, NUCLEUS), gaf_row(2, NUCLEUS), gaf_row(3, NUCLEUS))[:-50], "line 4: is cut short"),
        (gaf(gaf_row(1, NUCLEUS), gaf_row(2, "?"), gaf_row(3, "?")), "2 of 3 rows are bad"),
        (gaf(gaf_row(1, NUCLEUS, "IEA")), "no location that counts"),
        (gaf(gaf_row(9, NUCLEUS)), "none of its ids"),
        ("YA1\tYA2\nYA2\tYA3\n", "no column of location"),
        (">YA1\nMKV\n", "no column of location"),
        ("nucleus\ncytosol\n", "no column of location"),
        ("\n", "no column of location"),
        ("id,cello,yloc\nYA1,NUC,CYT\n", "locations in 'cello', 'yloc'"),
        ("id,location,locations,known,note\nYA1,Nucleus,Nucleus,,\n", "holds predictions"),
    ],
)
def test_refusals(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        load(tmp_path, known=text)
