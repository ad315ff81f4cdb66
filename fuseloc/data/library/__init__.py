"""The library of proteins with known locations that ships in the package. README.md here has its format and credits."""

import json
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from xopen import xopen

from fuseloc.data.library.annotations import CURATED, AnnotationTable
from fuseloc.data.locations import COMPARTMENTS
from fuseloc.errors import InputError

FOLDER = Path(__file__).parent
FORMAT_VERSION = 1
FOLDS = 10  # a family's fold is its number modulo this


@dataclass(frozen=True, eq=False)
class Library:
    """Proteins of known location, one for each row of `table`.

    Attributes:
        name: Changes whenever the sequences or their families do.
        table: `accession`, `gene`, `taxon`, `species`, `kingdom`, `compartments`, `membrane` and `family`.
        components: The direct GO annotations: `row`, `go_id` and the kind of `evidence`.
        residues: All sequences end to end, as ASCII.
        starts: Where each sequence starts in `residues`, and where the last one ends.
        hidden: The rows that count as absent: no homologue, no annotation and no training protein.
    """

    name: str
    table: pd.DataFrame
    components: pd.DataFrame
    residues: NDArray[np.uint8]
    starts: NDArray[np.int64]
    hidden: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.table)

    def sequence(self, row: int) -> str:
        return self.residues[self.starts[row] : self.starts[row + 1]].tobytes().decode()

    @cached_property
    def sequences(self) -> list[str]:
        return [self.sequence(row) for row in range(len(self))]

    @cached_property
    def families(self) -> NDArray[np.int64]:
        return self.table["family"].to_numpy(np.int64)

    def without(self, rows: NDArray[np.bool_]) -> "Library":
        return replace(self, hidden=self.hidden | rows)

    @cached_property
    def annotations(self) -> AnnotationTable:
        """The curated compartments and the GO annotations of the proteins that are not hidden."""
        sets = pd.Categorical(self.table["compartments"])
        marks = np.array([[name in own.split(";") for name in COMPARTMENTS.locations] for own in sets.categories])
        rows, columns = np.nonzero(marks[sets.codes])
        curated = AnnotationTable.of(
            len(self), rows, pd.Categorical.from_codes(columns, _PLACES), [CURATED] * len(rows)
        )
        by_go = AnnotationTable.of(len(self), *(self.components[name] for name in ("row", "go_id", "evidence")))
        return (curated | by_go).without(self.hidden)


_PLACES = list(COMPARTMENTS.places.values())


def _table(name: str, **options: object) -> pd.DataFrame:
    with xopen(FOLDER / name, "rb", threads=0) as file:
        return pd.read_csv(file, sep="\t", keep_default_na=False, **options)


@cache
def load_library() -> Library:
    """The shipped library."""
    about = json.loads((FOLDER / "library.json").read_text(encoding="utf-8"))
    if about["format"] != FORMAT_VERSION:
        raise InputError(FOLDER, f"has format {about['format']}, not {FORMAT_VERSION}; install fuseloc again")
    table = _table("proteins.tsv.zst", dtype={"taxon": "category", "kingdom": "category", "compartments": "category"})
    species = _table("taxa.tsv", dtype=str, index_col="taxon")["species"].to_dict()
    table["species"] = table["taxon"].map(lambda taxon: species.get(taxon, ""))
    components = _table("components.tsv.zst", dtype={"go_id": "category", "evidence": "category"})
    with xopen(FOLDER / "sequences.zst", "rb", threads=0) as file:
        residues = np.frombuffer(file.read(), np.uint8)
    starts = np.r_[0, table["length"].cumsum()]
    return Library(about["name"], table, components, residues, starts, np.zeros(len(table), bool))
