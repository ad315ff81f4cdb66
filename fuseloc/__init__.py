"""Where each protein of a proteome lives in the cell."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Public names load on first use, so that `fuseloc --help` does not wait for pandas.
_HOMES = {
    "Localizer": "ensemble.localizer",
    "annotate": "api.annotate",
    "train": "api.annotate",
    "collect": "api.collect",
    "compare": "api.compare",
    "select": "api.select",
    "apply": "api.apply",
    "evaluate": "api.evaluate",
    "explain": "report.annotate.explain",
    "enrich": "report.enrich.enrichment",
    "fetch": "data.download.fetch",
    "predictors": "api.predictors",
    "annotate_in_pieces": "api.annotate",
    "save_annotation": "report.annotate.folder",
    "save_enrichment": "report.enrich.saving",
    "save_model": "ensemble.model.files",
    "save_calls": "report.collection",
    "save_comparison": "report.comparison",
    "save_selection": "report.selection",
    "save_evaluation": "report.evaluation",
    "PredictorSelector": "selection",
    **dict.fromkeys(
        ("Voting", "LinearDiscriminant", "NaiveBayes", "DecisionTree", "Cascade", "Logistic", "FactorGraph"),
        "ensemble.schemes",
    ),
    "FuselocError": "errors",
    "Evidence": "data.evidence",
    "read_fasta": "data.readers.fasta",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fuseloc' has no attribute {name!r}")
    return getattr(import_module(f"fuseloc.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
