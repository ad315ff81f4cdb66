"""The options that choose a method, in `train`, `evaluate` and `annotate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

_METHODS = "fused, or as published: flat, flat-propagated, fgga-cc, fgga-cc+"
_FEATURES = "What the published SVMs see: signal+, prosite, signal++, physicochemical+ or language-model."

Method = Annotated[str, Option("--method", metavar="NAME", help=f"{_METHODS}.")]
Methods = Annotated[
    list[str] | None,
    Option("--method", metavar="NAME", help=f"{_METHODS}; or homology. Repeatable. [default: flat, fgga-cc+, fused]"),
]
Features = Annotated[str, Option("--features", metavar="NAME", help=_FEATURES)]
FeatureSets = Annotated[
    list[str] | None,
    Option("--features", metavar="NAME", help=f"{_FEATURES} Repeatable. [default: physicochemical+]"),
]
Prosite = Annotated[
    Path | None,
    Option("--prosite", metavar="FILE", help="prosite.dat, or ScanProsite or InterProScan results for these proteins."),
]
MinCount = Annotated[
    int, Option("--min-count", metavar="N", min=1, help="The fewest known proteins with which a term is learned.")
]
