from io import StringIO

import numpy as np
import pandas as pd
from Bio import SeqIO

from fuseloc.data.proteins import Protein, Proteins
from fuseloc.report.annotate.signal_files import gff3_rows, mature_fasta

PROTEINS = Proteins(
    [
        Protein("sp|P1|A;b%#", "M" * 18 + "D" * 70 + "KDEL", "A chaperone"),
        Protein("plain", "MSKL"),
        Protein("matrix", "MLRRAST"),
        Protein("peptide-alone", "MLLLA"),
        Protein("empty", ""),
    ]
)
SIGNALS = pd.DataFrame(
    [
        ("sp|P1|A;b%#", "signal peptide", 1, 18, 0.99),
        ("sp|P1|A;b%#", "ER retention (KDEL)", 89, 92, np.nan),
        ("matrix", "mitochondrial transit peptide", 1, 4, 0.6),
        ("peptide-alone", "signal peptide", 1, 5, 0.7),
    ],
    columns=["id", "signal", "start", "end", "probability"],
)


def test_gff3_has_nine_columns_and_escapes_ids():
    assert gff3_rows(SIGNALS[:2]).splitlines() == [
        "sp|P1|A%3Bb%25%23\tfuseloc\tsignal_peptide\t1\t18\t0.990\t.\t.\tNote=signal peptide",
        "sp|P1|A%3Bb%25%23\tfuseloc\tpolypeptide_motif\t89\t92\t.\t.\t.\tNote=ER retention (KDEL)",
    ]


def test_mature_sequences_start_after_the_peptide_and_only_cleaved_proteins_have_one():
    records = SeqIO.parse(StringIO(mature_fasta(SIGNALS, PROTEINS)), "fasta")
    assert [(record.description, str(record.seq)) for record in records] == [
        ("sp|P1|A;b%# A chaperone [without signal peptide 1-18]", "D" * 70 + "KDEL"),
        ("matrix [without mitochondrial transit peptide 1-4]", "AST"),
    ]


def test_pieces_join_into_the_whole():
    pieces = [
        (SIGNALS[:2], PROTEINS.take([0])),
        (SIGNALS[:0], PROTEINS.take([1])),
        (SIGNALS[2:], PROTEINS.take([2, 3])),
    ]
    assert "".join(mature_fasta(*piece) for piece in pieces) == mature_fasta(SIGNALS, PROTEINS)
    assert "".join(gff3_rows(signals) for signals, _ in pieces) == gff3_rows(SIGNALS)
