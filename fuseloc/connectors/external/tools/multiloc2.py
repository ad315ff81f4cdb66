"""MultiLoc2 (Blum et al. 2009), and SherLoc2 (Briesemeister et al. 2009), which is built on it."""

import re
from collections.abc import Iterator
from pathlib import Path

from fuseloc.connectors.external.answers import Answer, distribution, labelled_scores, text_lines
from fuseloc.connectors.external.local import Job, LocalProgram
from fuseloc.connectors.external.runner import STANDARD_LETTERS
from fuseloc.connectors.external.tool import Tool
from fuseloc.data.location_names import common_classes

_CLASSES = common_classes(
    "cytoplasmic, nuclear, mitochondrial, chloroplast, secretory pathway, extracellular, plasma membrane, "
    "peroxisomal, ER, Golgi apparatus, lysosomal, vacuolar"
)
_PREAMBLE = re.compile(r"\W*(\w+ Prediction Result|predictor =|origin =|$)", re.IGNORECASE)


def read(path: Path) -> Iterator[Answer]:
    started = False
    for line, text in text_lines(path):
        if _PREAMBLE.match(text):
            started = True
        elif started:
            name, scores = labelled_scores(text)
            yield Answer(line, name, distribution(scores))


def _arguments(job: Job) -> list[str]:
    origin = "fungal" if job.kingdom == "fungi" else job.kingdom
    return [f"-fasta={job.fasta}", f"-origin={origin}", "-predictor=HighRes", f"-result={job.output}"]


MULTILOC2 = Tool(
    title="MultiLoc2",
    classes=_CLASSES,
    signature="MultiLoc2 Prediction Result",
    read=read,
    local=LocalProgram(
        program="multiloc2_prediction.py",
        arguments=_arguments,
        python2=True,
        parallel=False,  # copies share temporary files, and one then gives wrong scores with no error
        environment={"BLAST_USAGE_REPORT": "false"},
        batch_size=20,
        shortest=20,
        letters=STANDARD_LETTERS + "X",
    ),
)
SHERLOC2 = Tool(title="SherLoc2", classes=_CLASSES, signature="SherLoc2 Prediction Result", read=read)
