"""The names of all predictors, and the one place that chooses among them. Importing this loads none of them."""

import copy
from collections.abc import Collection, Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from fuseloc.data.evidence import SEQUENCE
from fuseloc.data.readers.tables import plain
from fuseloc.errors import FuselocError, some

if TYPE_CHECKING:
    from fuseloc.connectors.builtin import Material
    from fuseloc.connectors.builtin.predictor import Predictor

NETLOC, NETLOC_PREDICTED = "netloc", "netloc-predicted"
FROM_LIBRARY = LIBRARY, ANNOTATIONS = "library", "annotations"


class BuiltIn(NamedTuple):
    description: str
    trainable: str = ""  # its module and class in `builtin/`, if it learns from known locations
    needs_network: bool = False
    by_default: bool = True  # the others add little, and annotate runs them only when they are named


BUILT_IN = {
    SEQUENCE: BuiltIn("the model's reading of the sequence, with the ESM-2 language model"),
    "embedding": BuiltIn("ridge regression on the language model's vectors", "embedding.EmbeddingProbe"),
    NETLOC: BuiltIn("the known locations of interaction partners, and of their partners", "netloc.NetLoc", True),
    "netloc-diffusion": BuiltIn(
        "a reimplementation of NetLoc, on a diffusion kernel", "diffusion.DiffusionNetLoc", True, by_default=False
    ),
    "homology": BuiltIn("the known locations of homologues, in the manner of KnowPred", "homology.Homology"),
    "residue-svm": BuiltIn(
        "an SVM on residues, reimplemented in the manner of SubLoc", "composition.ResidueSvm", by_default=False
    ),
    "pair-svm": BuiltIn(
        "an SVM on residue pairs, reimplemented in the manner of CELLO", "composition.PairSvm", by_default=False
    ),
    "gapped-svm": BuiltIn(
        "an SVM on gapped pairs, reimplemented in the manner of Subcell", "composition.GappedSvm", by_default=False
    ),
    LIBRARY: BuiltIn("the annotations of homologues in the shipped library"),
    ANNOTATIONS: BuiltIn("the protein's own annotations, from the library and from --known"),
}
TRAINABLE = tuple(name for name, predictor in BUILT_IN.items() if predictor.trainable)
DEFAULT = tuple(name for name, predictor in BUILT_IN.items() if predictor.by_default)


def make_predictor(name: str, material: "Material") -> "Predictor":
    """An unfitted predictor. The set-up that needs no labels is done once for the material, so each fit is cheap."""
    if name not in TRAINABLE:
        raise FuselocError(f"there is no trainable predictor {name!r}; there are {', '.join(TRAINABLE)}")
    if name not in material.prepared:
        module, kind = BUILT_IN[name].trainable.split(".")
        material.prepared[name] = getattr(import_module(f"fuseloc.connectors.builtin.{module}"), kind)(name, material)
    return copy.copy(material.prepared[name])


def resolve_names(named: Sequence[str], external: Iterable[str]) -> frozenset[str]:
    """The predictors that `--predictors` means, among the built-in ones and the run's `external` ones."""
    available = {plain(name): name for name in (*external, *BUILT_IN)} | {plain(NETLOC_PREDICTED): NETLOC}

    def meant(name: str) -> str | None:
        if plain(name) in available:
            return available[plain(name)]
        from fuseloc.connectors.external import tool_named

        return available.get(plain(tool_named(name) or ""))

    found = {name: meant(name) for name in named}
    if not found or None in found.values():
        unknown = some(name for name in found if not found[name]) or "nothing"
        raise FuselocError(f"--predictors names {unknown}; this run has {', '.join(sorted(set(available.values())))}")
    return frozenset(filter(None, found.values()))


def choose_built_in(
    named: Collection[str] | None,
    has_network: bool,
    with_labels: Collection[str],
    default: Collection[str] = DEFAULT,
    predicted_seeds: bool = True,
) -> list[str]:
    """The built-in predictors to run.

    Args:
        named: What `--predictors` names. One of these that cannot run is an error.
        has_network: Whether the run has a network.
        with_labels: The trainable predictors that have known locations to learn from.
        default: Those to run, as far as they can, if none is named.
        predicted_seeds: Whether `netloc` may also run on the partners' predictions, which needs no labels.
    """
    wanted, chosen = named or default, []
    seeded = predicted_seeds and has_network and SEQUENCE in wanted and NETLOC in wanted
    for name, predictor in BUILT_IN.items():
        lacks = "--known to learn from" * (name in TRAINABLE and name not in with_labels)
        lacks = "--network" * (predictor.needs_network and not has_network) or lacks
        if name in wanted and not lacks:
            chosen.append(name)
        elif named and name in named and not (name == NETLOC and seeded):
            raise FuselocError(f"--predictors names {name}, which needs {lacks}")
    return chosen + [NETLOC_PREDICTED] * seeded
