"""The words in which the report and `explain` describe a call."""

from fuseloc.connectors.registry import BUILT_IN, NETLOC_PREDICTED

SOURCES = {
    "library": "the locations of its homologues in the shipped library",
    "annotations": "its own annotations, from the library and from your files",
    NETLOC_PREDICTED: "the predicted locations of interaction partners",
} | {name: predictor.description for name, predictor in BUILT_IN.items()}
OTHER_SOURCE = "the calls of another localizer"
BASES = {
    "known": "its own annotations counted",
    "homologue": "it has homologues of known location",
    "predicted": "neither it nor a close homologue has a known location",
}
MEMBRANES = {
    "transmembrane": "Transmembrane",
    "gpi-anchored": "GPI-anchored",
    "peripheral": "Peripheral",
    "soluble": "Soluble",
}
