import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuseloc import read_fasta
from fuseloc.data.organisms import organism_named
from fuseloc.errors import FuselocError
from fuseloc.web.pasted import as_fasta
from tests.support import EXAMPLES

EXAMPLE = {protein.id.split("|")[1]: protein.sequence for protein in read_fasta(EXAMPLES / "proteins.fasta")}
SOD2, INSULIN = EXAMPLE["P04179"], EXAMPLE["P01308"]


def pasted(text, organism=None):
    fasta, _ = as_fasta(text, organism_named(organism), 10)
    lines = fasta.splitlines()
    return {header[1:].split()[0]: sequence for header, sequence in zip(lines[::2], lines[1::2], strict=True)}


def wrapped(sequence, width=60):
    return textwrap.fill(sequence, width)


def in_blocks(line):
    return " ".join(textwrap.wrap(line, 10))


GENBANK = "\n".join(f"{60 * row + 1:9} {in_blocks(line)}" for row, line in enumerate(textwrap.wrap(SOD2.lower(), 60)))
UNIPROT = "\n\n".join(f"        10         20\n{in_blocks(line)}" for line in textwrap.wrap(SOD2, 50))


@pytest.mark.parametrize(
    "text",
    [SOD2, f"\ufeff\n {SOD2}*\n\n", wrapped(SOD2).replace("\n", " \r\n"), wrapped(SOD2, 75), GENBANK, UNIPROT],
    ids=["one line", "stop", "wrapped", "odd width", "GenBank", "UniProt"],
)
def test_one_sequence_in_the_layouts_that_people_copy(text):
    assert pasted(text)["protein"].upper() == SOD2


NOT_ONE = {
    "title": (f"My superoxide dismutase\n{SOD2}", "line 1 has several words"),
    "name": (f"SOD2\n{wrapped(SOD2)}", "line 1 has “2”"),
    "word": (f"CATALASE\n{SOD2}", "line 1 could be a title"),
    "word, wrapped": (f"CATALASE\n{wrapped(SOD2)}", "lines 1 and 2 differ"),
    "two lines": (f"{SOD2}\n{INSULIN}", "sequence by itself"),
    "two, wrapped": (f"{wrapped(SOD2)}\n{wrapped(INSULIN)}", "lines 1 and 4 differ"),
    "blank line": (f"{SOD2[:60]}\n\n{INSULIN[1:50]}", "line 2 is blank"),
    "variants": ("\n".join([SOD2[:60]] * 3), "sequence by itself"),
    "stop": (f"{SOD2}*{INSULIN}", "has “*”"),
    "spaces": (f"{SOD2} {INSULIN}", "several words"),
    "row": (f"p1,{SOD2}", "has “1”"),
    "prose": ("where does my protein live", "no UniProt accession or gene name"),
    "long word": ("acetylcholinesterase", "could be a protein's name"),
    "peptide": ("MSKAV", "under 20 residues"),
    "punctuation": (",;", "no sequence and no name"),
    "long list": (" ".join(f"g{number}" for number in range(11)), "limit of 10 proteins"),
}


@pytest.mark.parametrize("case", NOT_ONE)
def test_anything_else_is_refused_with_the_reason(case):
    text, reason = NOT_ONE[case]
    with pytest.raises(FuselocError) as refusal:
        pasted(text, "human")
    assert reason in str(refusal.value)


@given(st.integers(20, 110), st.integers(20, 200), st.sampled_from([60, 70, 80, 1000]), st.sampled_from(["\n", "\n\n"]))
def test_two_proteins_are_never_glued(first, second, width, between):
    text = wrapped(INSULIN[:first], width) + between + wrapped(SOD2[:second], width)
    with pytest.raises(FuselocError, match="not plainly one sequence"):
        pasted(text)


def test_accessions_and_gene_names_are_looked_up():
    assert pasted("p04179") == pasted("sp|P04179|SODM_HUMAN") == pasted("sod2", "human") == {"P04179": SOD2}
    assert list(pasted("Sod2", "mouse")) == ["P09671"]
    assert list(pasted("INS, SOD2\nP04179;TP53", "9606")) == ["P01308", "P04179", "P04637"]


@pytest.mark.parametrize("organism", [None, "animal"])
def test_a_gene_name_needs_a_species(organism):
    with pytest.raises(FuselocError, match=r"which species SOD2 is from; the library has it for .*mouse"):
        pasted("SOD2", organism)


def test_names_that_the_library_lacks_are_named():
    with pytest.raises(FuselocError, match="“TP53”, “P04637-2” for yeast"):
        pasted("KAR2 TP53 P04637-2", "yeast")
