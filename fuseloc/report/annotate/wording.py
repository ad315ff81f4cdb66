"""The words in which the report and `explain` describe a call."""

from fuseloc.connectors.registry import BUILT_IN, NETLOC_PREDICTED

SOURCES = {name: predictor.description for name, predictor in BUILT_IN.items()}
SOURCES[NETLOC_PREDICTED] = "the predicted locations of interaction partners"
OTHER_SOURCE = "the calls of another localizer"
BASES = {
    "known": "its own annotations counted",
    "homologue": "the annotations of close homologues counted",
    "predicted": "no annotation of it or of a close homologue counted",
}
MEMBRANES = {
    "transmembrane": "Transmembrane",
    "gpi-anchored": "GPI-anchored",
    "peripheral": "Peripheral",
    "soluble": "Soluble",
}
