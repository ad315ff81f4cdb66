"""Where each FASTA file's results go."""

import re
from collections.abc import Sequence
from pathlib import Path

from fuseloc.errors import FuselocError

_EXTENSIONS = re.compile(r"(\.(fasta|faa|fas|fa|pep|aa|txt))?(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)


def result_folders(fastas: Sequence[Path], output: Path) -> list[Path]:
    """The output folder itself for one file; for several, a folder in it for each.

    >>> [folder.name for folder in result_folders([Path("yeast.fasta.gz"), Path("v2.1.faa")], Path("out"))]
    ['yeast', 'v2.1']
    """
    if len(fastas) == 1:
        return [output]
    named: dict[str, Path] = {}
    for fasta in fastas:
        name = _EXTENSIONS.sub("", fasta.name, count=1).strip(".-") or "stdin"
        if any(name.casefold() == taken.casefold() for taken in named):
            raise FuselocError(f"two FASTA files would both be written to {output / name}; rename {fasta}")
        named[name] = fasta
    return [output / name for name in named]
