"""MitoFates (Fukasawa et al. 2015): the probability of a mitochondrial presequence."""

from fuseloc.connectors.external.answers import column_answers
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.ontology import MITOCHONDRION

_SCORE = "Probability of presequence"

MITOFATES = Tool(
    title="MitoFates",
    classes={
        _SCORE: MITOCHONDRION,
        "Possessing mitochondrial presequence": MITOCHONDRION,
        "No mitochondrial presequence": "",
    },
    signature=r"Probability.of.presequence",
    read=lambda path: column_answers(path, "sequenceid", [_SCORE]),
    partial=True,
)
