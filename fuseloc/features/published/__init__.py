"""The feature sets of Spetale et al. 2018."""

DEFAULT_FEATURES = "physicochemical+"
